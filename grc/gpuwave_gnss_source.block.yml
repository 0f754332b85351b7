id: gpuwave_gnss_source
label: GNSS Source
category: '[gpuwave]'
flags: [python]

parameters:
-   id: scenario
    label: Scenario file (optional)
    dtype: file_open
    default: ''
    hide: ${ 'none' if scenario else 'part' }
-   id: signals
    label: Signals
    dtype: string
    default: gps_l1ca
    hide: ${ 'all' if scenario else 'none' }
-   id: nav
    label: Navigation file (optional)
    dtype: file_open
    default: ''
    hide: ${ 'all' if scenario else 'part' }
-   id: start
    label: Start time (optional)
    dtype: string
    default: ''
    hide: ${ 'all' if scenario else 'part' }
-   id: position
    label: Latitude, longitude, height (m)
    dtype: real_vector
    default: '35.681298, 139.766247, 10'
    hide: ${ 'all' if scenario else 'none' }
-   id: sample_rate
    label: Sample rate (S/s)
    dtype: real
    default: '2.6e6'
    hide: ${ 'all' if scenario else 'none' }
-   id: center_freq
    label: Center frequency (Hz, 0 for the carrier)
    dtype: real
    default: '0'
    hide: ${ 'all' if scenario else 'part' }
-   id: duration
    label: Duration (s, 0 for no end)
    dtype: real
    default: '0'
    hide: ${ 'all' if scenario else 'none' }
-   id: cn0
    label: C/N0 (dB-Hz)
    dtype: real
    default: '45'
    hide: ${ 'all' if scenario else 'none' }
-   id: format
    label: Format
    dtype: enum
    options: [fc32, sc16, sc8, sc4, sc2, sc2_msb, sc1]
    option_labels: [Complex float (fc32), 16-bit (sc16), 8-bit (sc8), 4-bit packed (sc4),
        2-bit packed (sc2), 2-bit packed from the top (sc2_msb), 1-bit packed (sc1)]
    option_attributes:
        complex: [complex, sc16, sc8, byte, byte, byte, byte]
        width: [0, 16, 8, 0, 0, 0, 0]
-   id: bits
    label: Bits used (0 for all)
    dtype: int
    default: '0'
    hide: ${ 'part' if format.width else 'all' }
-   id: device
    label: Device
    dtype: string
    default: auto
    options: [auto, cpu, cuda]
    option_labels: [Automatic, CPU, GPU]
    hide: part
-   id: satellites
    label: Satellites (optional)
    category: Sky
    dtype: string
    default: ''
    hide: ${ 'all' if scenario else 'part' }
-   id: elevation_mask
    label: Elevation mask (degrees)
    category: Sky
    dtype: real
    default: '0'
    hide: ${ 'all' if scenario else 'part' }
-   id: ionosphere
    label: Ionosphere
    category: Sky
    dtype: enum
    options: [klobuchar, 'off']
    option_labels: [Klobuchar, 'Off']
    hide: ${ 'all' if scenario else 'part' }
-   id: troposphere
    label: Troposphere
    category: Sky
    dtype: enum
    options: [saastamoinen, 'off']
    option_labels: [Saastamoinen, 'Off']
    hide: ${ 'all' if scenario else 'part' }
-   id: group_delay
    label: Group delays
    category: Sky
    dtype: bool
    default: 'True'
    hide: ${ 'all' if scenario else 'part' }
-   id: noise
    label: Noise
    category: Run
    dtype: bool
    default: 'True'
    hide: ${ 'all' if scenario else 'part' }
-   id: seed
    label: Noise seed
    category: Run
    dtype: int
    default: '0'
    hide: ${ 'all' if scenario else 'part' }
-   id: skip
    label: Skip (s)
    category: Run
    dtype: real
    default: '0'
    hide: ${ 'all' if scenario else 'part' }
-   id: truth
    label: Truth file (optional)
    category: Run
    dtype: file_save
    default: ''
    hide: ${ 'all' if scenario else 'part' }
-   id: truth_interval
    label: Truth interval (s)
    category: Run
    dtype: real
    default: '0.1'
    hide: ${ 'all' if scenario else 'part' }

outputs:
-   dtype: ${ format.complex }

asserts:
- ${ not format.width or (0 <= bits <= format.width and bits != 3) }
- ${ len(position) == 3 and -90 <= position[0] <= 90 and -180 <= position[1] <= 360 }
- ${ 1e5 <= sample_rate <= 2e9 }
- ${ duration >= 0 and skip >= 0 and seed >= 0 }
- ${ 0 <= cn0 <= 120 }
- ${ -90 <= elevation_mask <= 90 }

templates:
    imports: from gnuradio import gpuwave
    make: |-
        gpuwave.gnss_source(
        % if str(scenario) != "''":
            gpuwave.scenario.load(
                ${scenario},
        % else:
            gpuwave.scenario(
                signals=${signals},
                nav=${nav} or None,
                start=${start} or None,
                position=(${position}),
                sample_rate=${sample_rate},
                center_freq=(${center_freq}) or None,
                duration=(${duration}) or None,
                cn0=${cn0},
                satellites=${satellites} or None,
                elevation_mask=${elevation_mask},
                ionosphere='${ionosphere}',
                troposphere='${troposphere}',
                group_delay=${group_delay},
                noise=${noise},
                seed=${seed},
                skip=${skip},
                truth=${truth} or None,
                truth_interval=${truth_interval},
        % endif
                format='${format}',
                bits=${ '(%s) or None' % bits if int(format.width) else None }),
            ${device})

documentation: |-
    Satellite signals as a receiver's antenna would get them. This is test equipment: keep the signal in a cable or a shielded box.

    The block runs as fast as its reader. Give it a duration before you connect a file sink.

    Scenario file: a TOML file that takes the place of all fields but the format and the device.

    Navigation file: RINEX 2, 3 or 4, plain, .gz or .Z. Without one, a built-in constellation is used, which is valid at any date.

    Start time: 2023-01-01T12:00:00Z for UTC, 2023-01-01T12:00:00 GPST, or now. By default the file's first useful epoch.

    Height is above the WGS 84 ellipsoid. C/N0 applies to every satellite, before band-limiting.

    Satellites: a list such as G05,G12. By default, all above the mask.

    Truth file: a CSV file with each channel's pseudorange, carrier phase, Doppler and direction.

    Device: Automatic takes a GPU if there is one. Type cuda:1 for another card.

file_format: 1
