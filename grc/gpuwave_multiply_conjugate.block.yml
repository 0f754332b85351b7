id: gpuwave_multiply_conjugate
label: Conjugate Multiply
category: '[gpuwave]'
flags: [python]

parameters:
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
-   dtype: complex
    vlen: ${ vlen }
    multiplicity: 2

outputs:
-   dtype: complex
    vlen: ${ vlen }

asserts:
- ${ 1 <= vlen <= 2**24 }
- ${ device in ('auto', 'cpu', 'cuda') or device.startswith('cuda:') }

templates:
    imports: from gnuradio import gpuwave
    make: |-
        gpuwave.multiply_conjugate(${vlen}, ${device})

documentation: |-
    Multiplies the first complex stream by the conjugate of the second.

    Device: Automatic takes a GPU if there is one. Between this module's blocks on one GPU, the stream stays there.

file_format: 1
