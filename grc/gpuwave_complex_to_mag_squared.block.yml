id: gpuwave_complex_to_mag_squared
label: Magnitude Squared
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

outputs:
-   dtype: float
    vlen: ${ vlen }

asserts:
- ${ 1 <= vlen <= 2**24 }
- ${ device in ('auto', 'cpu', 'cuda') or device.startswith('cuda:') }

templates:
    imports: from gnuradio import gpuwave
    make: |-
        gpuwave.complex_to_mag_squared(${vlen}, ${device})

documentation: |-
    Gives the power of each complex value, as a float.

    Device: Automatic takes a GPU if there is one. Between this module's blocks on one GPU, the stream stays there.

file_format: 1
