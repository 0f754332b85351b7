id: gpuwave_nlog10
label: Decibels
category: '[gpuwave]'
flags: [python]

parameters:
-   id: n
    label: n
    dtype: real
    default: '10'
-   id: k
    label: k (dB)
    dtype: real
    default: '0'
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
-   dtype: float
    vlen: ${ vlen }

outputs:
-   dtype: float
    vlen: ${ vlen }

asserts:
- ${ 1 <= vlen <= 2**24 }
- ${ device in ('auto', 'cpu', 'cuda') or device.startswith('cuda:') }

templates:
    imports: from gnuradio import gpuwave
    make: |-
        gpuwave.nlog10(${n}, ${vlen}, ${k}, ${device})

documentation: |-
    Gives n * log10(x) + k of each float: n = 10 turns power into dB. Zero and negative values count as 1.2e-38, the least normal float.

    Device: Automatic takes a GPU if there is one. Between this module's blocks on one GPU, the stream stays there.

file_format: 1
