id: gpuwave_search_sorted
label: Search Sorted Table
category: '[gpuwave]'
flags: [python]

parameters:
-   id: table
    label: Table
    dtype: real_vector
    default: '[-0.5, 0, 0.5]'
-   id: device
    label: Device
    dtype: string
    default: auto
    options: [auto, cpu, cuda]
    option_labels: [Automatic, CPU, GPU]
    hide: part

inputs:
-   dtype: float

outputs:
-   dtype: int

asserts:
- ${ len(table) > 0 and list(table) == sorted(table) }
- ${ device in ('auto', 'cpu', 'cuda') or device.startswith('cuda:') }

templates:
    imports: from gnuradio import gpuwave
    make: |-
        gpuwave.search_sorted(${table}, ${device})

documentation: |-
    Gives for each float, as int32, how many entries of a rising table are not above it. NaN gives the size of the table.

    Device: Automatic takes a GPU if there is one. Between this module's blocks on one GPU, the stream stays there.

file_format: 1
