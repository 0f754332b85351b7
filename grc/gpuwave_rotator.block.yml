id: gpuwave_rotator
label: Frequency Shifter
category: '[gpuwave]'
flags: [python]

parameters:
-   id: type
    label: Type
    dtype: enum
    options: [complex, float]
    option_labels: [Complex, Float]
    hide: part
-   id: phase_inc
    label: Phase step (rad)
    dtype: real
    default: '0'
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
-   dtype: complex

asserts:
- ${ device in ('auto', 'cpu', 'cuda') or device.startswith('cuda:') }

templates:
    imports: from gnuradio import gpuwave
    make: |-
        gpuwave.rotator(${phase_inc}, '${type}', ${device})
    callbacks:
    - set_phase_inc(${phase_inc})

documentation: |-
    Shifts a stream up in frequency by phase_inc radians a sample. The output is complex. The phase starts at 0, never drifts, and stays continuous when phase_inc changes.

    Device: Automatic takes a GPU if there is one. Between this module's blocks on one GPU, the stream stays there.

file_format: 1
