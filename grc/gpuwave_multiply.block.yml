id: gpuwave_multiply
label: Multiply Streams
category: '[gpuwave]'
flags: [python]

parameters:
-   id: type
    label: Type
    dtype: enum
    options: [complex, float]
    option_labels: [Complex, Float]
    hide: part
-   id: num_inputs
    label: Inputs
    dtype: int
    default: '2'
    hide: part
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
    multiplicity: ${ num_inputs }

outputs:
-   dtype: ${ type }
    vlen: ${ vlen }

asserts:
- ${ 2 <= num_inputs <= 64 }
- ${ 1 <= vlen <= 2**24 }
- ${ device in ('auto', 'cpu', 'cuda') or device.startswith('cuda:') }

templates:
    imports: from gnuradio import gpuwave
    make: |-
        gpuwave.multiply(${num_inputs}, ${vlen}, '${type}', ${device})

documentation: |-
    Multiplies 2 to 64 streams.

    Device: Automatic takes a GPU if there is one. Between this module's blocks on one GPU, the stream stays there.

file_format: 1
