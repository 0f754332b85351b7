id: gpuwave_sort
label: Sort
category: '[gpuwave]'
flags: [python]

parameters:
-   id: vlen
    label: Vector length
    dtype: int
    default: '1024'
-   id: descending
    label: Order
    dtype: enum
    options: ['False', 'True']
    option_labels: [Rising, Falling]
-   id: indices
    label: Output indices
    dtype: bool
    default: 'False'
    hide: part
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
    vlen: ${ vlen }
-   dtype: int
    vlen: ${ vlen }
    label: index
    hide: ${ not indices }

asserts:
- ${ 1 <= vlen <= 2**24 }
- ${ device in ('auto', 'cpu', 'cuda') or device.startswith('cuda:') }

templates:
    imports: from gnuradio import gpuwave
    make: |-
        gpuwave.sort(${vlen}, ${descending}, ${indices}, ${device})

documentation: |-
    Sorts each vector of floats. Equal values keep their order, and NaN comes last. With indices, a second output of int32 says where each value was.

    Device: Automatic takes a GPU if there is one. Between this module's blocks on one GPU, the stream stays there.

file_format: 1
