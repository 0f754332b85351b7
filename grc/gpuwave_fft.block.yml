id: gpuwave_fft
label: Batched FFT
category: '[gpuwave]'
flags: [python]

parameters:
-   id: type
    label: Type
    dtype: enum
    options: [complex, float]
    option_labels: [Complex, Float]
    hide: part
-   id: fft_size
    label: Size
    dtype: int
    default: '1024'
-   id: forward
    label: Direction
    dtype: enum
    options: ['True', 'False']
    option_labels: [Forward, Inverse]
-   id: window
    label: Window
    dtype: real_vector
    default: '[]'
-   id: shift
    label: Shift
    dtype: bool
    default: 'True'
-   id: device
    label: Device
    dtype: string
    default: auto
    options: [auto, cpu, cuda]
    option_labels: [Automatic, CPU, GPU]
    hide: part

inputs:
-   dtype: ${ type }
    vlen: ${ fft_size }

outputs:
-   dtype: complex
    vlen: ${ fft_size }

asserts:
- ${ 1 <= fft_size <= 2**24 }
- ${ len(window) in (0, fft_size) }
- ${ device in ('auto', 'cpu', 'cuda') or device.startswith('cuda:') }

templates:
    imports: |-
        from gnuradio import gpuwave
        from gnuradio.fft import window
    make: |-
        gpuwave.fft(${fft_size}, ${forward}, ${window}, ${shift}, '${type}', ${device})

documentation: |-
    Transforms each vector, of any size, with no normalisation. The output is complex. The window applies to the input. With shift, 0 Hz is in the middle of the spectrum.

    Device: Automatic takes a GPU if there is one. Between this module's blocks on one GPU, the stream stays there.

file_format: 1
