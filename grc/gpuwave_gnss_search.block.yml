id: gpuwave_gnss_search
label: GNSS Search
category: '[gpuwave]'
flags: [python]

parameters:
-   id: type
    label: Type
    dtype: enum
    options: [complex, float]
    option_labels: [Complex, Float]
    hide: part
-   id: signal
    label: Signal
    dtype: enum
    options: [gps_l1ca, gps_l1c, gps_l2c, gps_l5, gal_e1, gal_e5a, gal_e5b, gal_e5, bds_b1i,
        bds_b1c, bds_b2a, glo_l1, glo_l2, qzs_l1ca, qzs_l1c, qzs_l2c, qzs_l5]
-   id: sample_rate
    label: Sample rate (S/s)
    dtype: real
    default: 2.6e6
-   id: center_freq
    label: Center frequency (Hz, 0 for the carrier)
    dtype: real
    default: '0'
    hide: part
-   id: max_doppler
    label: Largest Doppler (Hz)
    dtype: real
    default: '5000'
    hide: part
-   id: duration
    label: Signal in each search (s)
    dtype: real
    default: '0.02'
    hide: part
-   id: interval
    label: Interval (s)
    dtype: real
    default: '1'
-   id: device
    label: Device
    dtype: string
    default: auto
    options: [auto, cpu, cuda]
    option_labels: [Automatic, CPU, GPU]
    hide: part

inputs:
-   dtype: ${ type }

outputs:
-   dtype: float
    vlen: ${ dict(gps=32, gal=36, bds=63, glo=14, qzs=10)[signal[:3]] }
    label: cn0
-   domain: message
    id: acquired
    optional: true

asserts:
- ${ 1e5 <= sample_rate <= 2e9 }
- ${ 0 <= max_doppler <= 1e5 }
- ${ 0.001 <= duration <= 0.2 and interval >= 0 }
- ${ device in ('auto', 'cpu', 'cuda') or device.startswith('cuda:') }

templates:
    imports: from gnuradio import gpuwave
    make: |-
        gpuwave.gnss_search('${signal}', ${sample_rate}, (${center_freq}) or None, ${max_doppler},
            ${duration}, ${interval}, '${type}', ${device})

documentation: |-
    Finds the satellites of one signal by FFT search. For each search the output gets a vector with every satellite's C/N0 in dB-Hz (for GLONASS, every channel's), and 0 where none was found. The message port gets a list with sat, signal, doppler_hz, code_phase_chips and cn0_dbhz.

    A longer search finds weaker signals: 0.02 s reaches about 38 dB-Hz on GPS L1 C/A.

    Device: Automatic takes a GPU if there is one. Between this module's blocks on one GPU, the stream stays there.

file_format: 1
