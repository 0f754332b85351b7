id: gpuwave_interp_fir_filter
label: Interpolating FIR
category: '[gpuwave]'
flags: [python]

parameters:
-   id: type
    label: Type
    dtype: enum
    options: [complex, float]
    option_labels: [Complex, Float]
    hide: part
-   id: interpolation
    label: Interpolation
    dtype: int
    default: '1'
-   id: taps
    label: Taps
    dtype: ${ 'complex_vector' if type == 'complex' else 'real_vector' }
    default: '[1]'
-   id: device
    label: Device
    dtype: string
    default: auto
    options: [auto, cpu, cuda]
    option_labels: [Automatic, CPU, GPU]
    hide: part

inputs:
-   dtype: ${ type }

outputs:
-   dtype: ${ type }

asserts:
- ${ 1 <= interpolation <= 65536 }
- ${ len(taps) > 0 }
- ${ device in ('auto', 'cpu', 'cuda') or device.startswith('cuda:') }

templates:
    imports: |-
        from gnuradio import gpuwave
        from gnuradio.filter import firdes
    make: |-
        gpuwave.interp_fir_filter(${interpolation}, ${taps}, '${type}', ${device})
    callbacks:
    - set_taps(${taps})

documentation: |-
    Puts interpolation - 1 zeros after each sample, and filters the result. Taps may be complex for a complex stream.

    Device: Automatic takes a GPU if there is one. Between this module's blocks on one GPU, the stream stays there.

file_format: 1
