id: gpuwave_nr_modulator
label: NR Modulator
category: '[gpuwave]'
flags: [python]

parameters:
-   id: modulation_order
    label: Modulation
    dtype: int
    default: '2'
    options: ['1', '2', '4', '6', '8', '10']
    option_labels: [BPSK, QPSK, 16-QAM, 64-QAM, 256-QAM, 1024-QAM]
-   id: pi2_bpsk
    label: Turn by pi/2
    dtype: bool
    default: 'False'
    hide: ${ 'none' if modulation_order == 1 else 'all' }
-   id: frame_bits
    label: Frame size G (bits)
    dtype: int
    default: '15912'
-   id: c_init
    label: Scrambling c_init
    dtype: raw
    default: 'None'
-   id: packed
    label: Bits in a byte
    dtype: enum
    options: ['False', 'True']
    option_labels: [One, Eight (packed)]
-   id: length_tag
    label: Length tag key
    dtype: string
    default: 'packet_len'
    hide: part
-   id: device
    label: Device
    dtype: string
    default: auto
    options: [auto, cpu, cuda]
    option_labels: [Automatic, CPU, GPU]
    hide: part

inputs:
-   dtype: byte
-   domain: message
    id: settings
    optional: true

outputs:
-   dtype: complex

asserts:
- ${ 0 < frame_bits <= 2**22 and frame_bits % modulation_order == 0 }
- ${ c_init is None or 0 <= c_init < 2**31 }
- ${ device in ('auto', 'cpu', 'cuda') or device.startswith('cuda:') }

templates:
    imports: from gnuradio import gpuwave
    make: |-
        gpuwave.nr_modulator(${modulation_order}, ${frame_bits}, ${c_init},
            ${pi2_bpsk} and ${modulation_order} == 1, ${packed}, ${device}, ${length_tag})
    callbacks:
    - set_c_init(${c_init})

documentation: |-
    Scrambles frames of bits and maps them to symbols of mean power 1 (3GPP TS 38.211 clauses 5.1 and 5.2.1).

    Sign: a bit of 0 is positive. GNU Radio's own BPSK and its decoders' soft bits have the opposite sign. gpuwave.nr_constellation(order) is a constellation object that matches this block.

    Modulation and frame size are those of the first frame. Later, the block follows the encoder's tags.

    c_init: for a PDSCH, n_RNTI * 2**15 + q * 2**14 + n_ID. Scrambling restarts with each frame, and None turns it off.

    Length tag key: each frame's start is tagged with its symbols, as the OFDM blocks need.

    Device: Automatic takes a GPU if there is one. Type cuda:1 for another card.

file_format: 1
