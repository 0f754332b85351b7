id: gpuwave_add_noise
label: Add Noise
category: '[gpuwave]'
flags: [python]

parameters:
-   id: type
    label: Type
    dtype: enum
    options: [complex, float]
    option_labels: [Complex, Float]
    hide: part
-   id: amplitude
    label: Amplitude (RMS)
    dtype: real
    default: '0.1'
-   id: seed
    label: Seed
    dtype: int
    default: '0'
    hide: part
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
-   dtype: ${ type }

asserts:
- ${ amplitude >= 0 and seed >= 0 }
- ${ device in ('auto', 'cpu', 'cuda') or device.startswith('cuda:') }

templates:
    imports: from gnuradio import gpuwave
    make: |-
        gpuwave.add_noise(${amplitude}, ${seed}, '${type}', ${device})
    callbacks:
    - set_amplitude(${amplitude})

documentation: |-
    Adds Gaussian noise with an RMS of amplitude, I and Q together. The noise follows from the seed and the sample's index, on every device.

    Device: Automatic takes a GPU if there is one. Between this module's blocks on one GPU, the stream stays there.

file_format: 1
