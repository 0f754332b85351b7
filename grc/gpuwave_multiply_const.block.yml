id: gpuwave_multiply_const
label: Scale
category: '[gpuwave]'
flags: [python]

parameters:
-   id: type
    label: Type
    dtype: enum
    options: [complex, float]
    option_labels: [Complex, Float]
    hide: part
-   id: k
    label: Factor
    dtype: ${ type }
    default: '1'
-   id: vlen
    label: Vector length
    dtype: int
    default: '1'
    hide: ${ 'part' if vlen == 1 else 'none' }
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
    vlen: ${ vlen }

asserts:
- ${ 1 <= vlen <= 2**24 }
- ${ device in ('auto', 'cpu', 'cuda') or device.startswith('cuda:') }

templates:
    imports: from gnuradio import gpuwave
    make: |-
        gpuwave.multiply_const(${k}, ${vlen}, '${type}', ${device})
    callbacks:
    - set_k(${k})

documentation: |-
    Multiplies each value by k.

    Device: Automatic takes a GPU if there is one. Between this module's blocks on one GPU, the stream stays there.

file_format: 1
