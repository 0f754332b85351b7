id: gpuwave_regroup
label: Regroup
category: '[gpuwave]'
flags: [python]

parameters:
-   id: type
    label: Type
    dtype: enum
    options: [complex, float]
    option_labels: [Complex, Float]
    hide: part
-   id: in_vlen
    label: Input length
    dtype: int
    default: '1'
-   id: out_vlen
    label: Output length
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
    vlen: ${ in_vlen }

outputs:
-   dtype: ${ type }
    vlen: ${ out_vlen }

asserts:
- ${ 1 <= in_vlen <= 2**24 and 1 <= out_vlen <= 2**24 }
- ${ max(in_vlen, out_vlen) % min(in_vlen, out_vlen) == 0 }
- ${ device in ('auto', 'cpu', 'cuda') or device.startswith('cuda:') }

templates:
    imports: from gnuradio import gpuwave
    make: |-
        gpuwave.regroup(${in_vlen}, ${out_vlen}, '${type}', ${device})

documentation: |-
    Regroups a stream of vectors of in_vlen into vectors of out_vlen, as Stream to Vector and its reverse do. One size must divide the other. A last short vector is padded with zeros.

    Device: Automatic takes a GPU if there is one. Between this module's blocks on one GPU, the stream stays there.

file_format: 1
