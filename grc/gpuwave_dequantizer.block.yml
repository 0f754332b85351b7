id: gpuwave_dequantizer
label: Dequantizer
category: '[gpuwave]'
flags: [python]

parameters:
-   id: type
    label: Output type
    dtype: enum
    options: [complex, float]
    option_labels: [Complex, Float]
    hide: part
-   id: format
    label: Format
    dtype: enum
    options: [sc16, sc8, sc4, sc2, sc2_msb, sc1]
    option_labels: [16-bit (sc16), 8-bit (sc8), 4-bit packed (sc4), 2-bit packed (sc2),
        2-bit packed from the top (sc2_msb), 1-bit packed (sc1)]
    option_attributes:
        complex: [sc16, sc8, byte, byte, byte, byte]
        float: [short, byte, byte, byte, byte, byte]
        width: [16, 8, 0, 0, 0, 0]
-   id: bits
    label: Bits used (0 for all)
    dtype: int
    default: '0'
    hide: ${ 'part' if format.width else 'all' }
-   id: gain
    label: Gain to undo
    dtype: real
    default: '1.0'
-   id: device
    label: Device
    dtype: string
    default: auto
    options: [auto, cpu, cuda]
    option_labels: [Automatic, CPU, GPU]
    hide: part

inputs:
-   dtype: ${ format.complex if type == 'complex' else format.float }

outputs:
-   dtype: ${ type }

asserts:
- ${ not format.width or (0 <= bits <= format.width and bits != 3) }
- ${ gain != 0 }
- ${ device in ('auto', 'cpu', 'cuda') or device.startswith('cuda:') }

templates:
    imports: from gnuradio import gpuwave
    make: |-
        gpuwave.dequantizer('${format}', ${ '(%s) or None' % bits if int(format.width) else None }, ${gain},
            '${type}', ${device})
    callbacks:
    - set_gain(${gain})

documentation: |-
    Undoes a Quantizer that has the same format, bits and gain: use it to read an integer recording. Full scale becomes 1.0 divided by the gain. Two bits become +-0.25 and +-0.75, and one bit +-1.

    Device: Automatic takes a GPU if there is one. Type cuda:1 for another card.

file_format: 1
