id: gpuwave_scatter
label: Scatter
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
    label: Output length
    dtype: int
    default: '1024'
-   id: repeats
    label: Repeated indices
    dtype: enum
    options: [refuse, last, sum]
    option_labels: [Refuse, Last, Sum]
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
    vlen: ${ len(indices) }

outputs:
-   dtype: ${ type }
    vlen: ${ vlen }

asserts:
- ${ len(indices) > 0 and 0 <= min(indices) and max(indices) < vlen }
- ${ repeats != 'refuse' or len(set(indices)) == len(indices) }
- ${ 1 <= vlen <= 2**24 }
- ${ device in ('auto', 'cpu', 'cuda') or device.startswith('cuda:') }

templates:
    imports: from gnuradio import gpuwave
    make: |-
        gpuwave.scatter(${indices}, ${vlen}, '${repeats}', '${type}', ${device})

documentation: |-
    Places values in a vector of vlen zeros: output[indices[i]] = input[i]. An index that occurs twice is an error, unless repeats is "last" or "sum".

    Device: Automatic takes a GPU if there is one. Between this module's blocks on one GPU, the stream stays there.

file_format: 1
