id: gpuwave_quantizer
label: Quantizer
category: '[gpuwave]'
flags: [python]

parameters:
-   id: type
    label: Input type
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
    label: Gain
    dtype: real
    default: '1.0'
-   id: agc
    label: AGC
    dtype: bool
    default: 'False'
-   id: dither
    label: Dither
    dtype: bool
    default: 'False'
    hide: ${ 'none' if dither else 'part' }
-   id: seed
    label: Dither seed
    dtype: int
    default: '0'
    hide: ${ 'part' if dither else 'all' }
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
-   dtype: ${ format.complex if type == 'complex' else format.float }

asserts:
- ${ not format.width or (0 <= bits <= format.width and bits != 3) }
- ${ seed >= 0 }
- ${ device in ('auto', 'cpu', 'cuda') or device.startswith('cuda:') }

templates:
    imports: from gnuradio import gpuwave
    make: |-
        gpuwave.quantizer('${format}', ${ '(%s) or None' % bits if int(format.width) else None }, ${gain},
            '${type}', ${agc}, ${dither}, ${seed}, ${device})
    callbacks:
    - set_gain(${gain})

documentation: |-
    Turns float samples into the integers that radios and receivers read. At a gain of 1, an input of 1.0 is full scale; larger values are saturated and counted by clipped().

    Format: sc16 for UHD and Pluto, sc16 with 12 bits for bladeRF, sc8 for HackRF. An sc16 or sc8 item is one sample. The others are packed into bytes: sc4, sc2 and sc2_msb for gnss-sdr's packed sources, and sc1 as gps-sdr-sim writes it.

    Bits used: 1, 2, or 4 and up, right-justified. Two bits are +-1 and +-3. One bit is the sign.

    AGC: sets the level of least error for Gaussian input at this depth. Gain is then relative to that level.

    Dither: adds triangular noise of +-1 step before rounding.

    Device: Automatic takes a GPU if there is one. Type cuda:1 for another card. All give the same bytes.

file_format: 1
