id: gpuwave_nearest
label: Nearest Point
category: '[gpuwave]'
flags: [python]

parameters:
-   id: points
    label: Points
    dtype: complex_vector
    default: '[1, -1]'
-   id: device
    label: Device
    dtype: string
    default: auto
    options: [auto, cpu, cuda]
    option_labels: [Automatic, CPU, GPU]
    hide: part

inputs:
-   dtype: complex

outputs:
-   dtype: int

asserts:
- ${ 1 <= len(points) <= 65536 }
- ${ device in ('auto', 'cpu', 'cuda') or device.startswith('cuda:') }

templates:
    imports: from gnuradio import gpuwave
    make: |-
        gpuwave.nearest(${points}, ${device})

documentation: |-
    Gives for each complex value, as int32, the index of the nearest of up to 65,536 points. A tie gives the first, and NaN gives 0.

    Device: Automatic takes a GPU if there is one. Between this module's blocks on one GPU, the stream stays there.

file_format: 1
