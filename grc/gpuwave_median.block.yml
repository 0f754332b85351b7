id: gpuwave_median
label: Median
category: '[gpuwave]'
flags: [python]

parameters:
-   id: vlen
    label: Vector length
    dtype: int
    default: '1024'
-   id: device
    label: Device
    dtype: string
    default: auto
    options: [auto, cpu, cuda]
    option_labels: [Automatic, CPU, GPU]
    hide: part

inputs:
-   dtype: float
    vlen: ${ vlen }

outputs:
-   dtype: float

asserts:
- ${ 1 <= vlen <= 2**24 }
- ${ device in ('auto', 'cpu', 'cuda') or device.startswith('cuda:') }

templates:
    imports: from gnuradio import gpuwave
    make: |-
        gpuwave.median(${vlen}, ${device})

documentation: |-
    Gives the median of each vector of floats: for an even vlen, the mean of the middle two. NaN counts as larger than any number.

    Device: Automatic takes a GPU if there is one. Between this module's blocks on one GPU, the stream stays there.

file_format: 1
