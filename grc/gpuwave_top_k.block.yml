id: gpuwave_top_k
label: Top K
category: '[gpuwave]'
flags: [python]

parameters:
-   id: vlen
    label: Vector length
    dtype: int
    default: '1024'
-   id: k
    label: K
    dtype: int
    default: '8'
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
    vlen: ${ k }
-   dtype: int
    vlen: ${ k }
    label: index
    hide: ${ not indices }

asserts:
- ${ 1 <= k <= vlen }
- ${ 1 <= vlen <= 2**24 }
- ${ device in ('auto', 'cpu', 'cuda') or device.startswith('cuda:') }

templates:
    imports: from gnuradio import gpuwave
    make: |-
        gpuwave.top_k(${vlen}, ${k}, ${indices}, ${device})

documentation: |-
    Gives the k largest floats of each vector, the largest first. NaN comes last. With indices, a second output of int32 says where each value was.

    Device: Automatic takes a GPU if there is one. Between this module's blocks on one GPU, the stream stays there.

file_format: 1
