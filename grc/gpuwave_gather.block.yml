id: gpuwave_gather
label: Gather
category: '[gpuwave]'
flags: [python]

parameters:
-   id: type
    label: Type
    dtype: enum
    options: [complex, float]
    option_labels: [Complex, Float]
    hide: part
-   id: indices
    label: Indices
    dtype: int_vector
    default: '[0, 1]'
-   id: vlen
    label: Input length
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
-   dtype: ${ type }
    vlen: ${ vlen }

outputs:
-   dtype: ${ type }
    vlen: ${ len(indices) }

asserts:
- ${ len(indices) > 0 and 0 <= min(indices) and max(indices) < vlen }
- ${ 1 <= vlen <= 2**24 }
- ${ device in ('auto', 'cpu', 'cuda') or device.startswith('cuda:') }

templates:
    imports: from gnuradio import gpuwave
    make: |-
        gpuwave.gather(${indices}, ${vlen}, '${type}', ${device})

documentation: |-
    Picks values from each vector of vlen: output[i] = input[indices[i]].

    Device: Automatic takes a GPU if there is one. Between this module's blocks on one GPU, the stream stays there.

file_format: 1
