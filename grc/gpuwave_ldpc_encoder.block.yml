id: gpuwave_ldpc_encoder
label: NR LDPC Encoder
category: '[gpuwave]'
flags: [python]

parameters:
-   id: base_graph
    label: Base graph
    dtype: int
    default: '1'
    options: ['1', '2']
-   id: lifting_size
    label: Lifting size Z
    dtype: int
    default: '384'
    options: ['2', '3', '4', '5', '6', '7', '8', '9', '10', '11', '12', '13', '14', '15', '16',
        '18', '20', '22', '24', '26', '28', '30', '32', '36', '40', '44', '48', '52', '56',
        '60', '64', '72', '80', '88', '96', '104', '112', '120', '128', '144', '160', '176',
        '192', '208', '224', '240', '256', '288', '320', '352', '384']
-   id: code_rate
    label: 'Code rate (0: lowest)'
    dtype: real
    default: '0'
-   id: filler_bits
    label: Filler bits
    dtype: int
    default: '0'
    hide: ${ 'none' if filler_bits else 'part' }
-   id: packed
    label: Bits in a byte
    dtype: enum
    options: ['False', 'True']
    option_labels: [One, Eight (packed)]
-   id: length_tag
    label: Length tag key
    dtype: string
    default: ''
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
-   dtype: byte

asserts:
- ${ base_graph in (1, 2) }
- ${ 2 <= lifting_size <= 384 and lifting_size // (lifting_size & -lifting_size) <= 15 }
- ${ 0 <= filler_bits < (22 if base_graph == 1 else 10) * lifting_size }
- ${ 0 <= code_rate <= 1 }
- ${ device in ('auto', 'cpu', 'cuda') or device.startswith('cuda:') }

templates:
    imports: from gnuradio import gpuwave
    make: |-
        gpuwave.ldpc_encoder(${base_graph}, ${lifting_size}, (${code_rate}) or None, ${filler_bits},
            ${packed}, ${device}, ${length_tag})
    callbacks:
    - set_code_rate((${code_rate}) or None)

documentation: |-
    Encodes 5G NR code blocks (3GPP TS 38.212 clause 5.3.2). A frame has K - F bits, where K is 22 Z for base graph 1 and 10 Z for base graph 2. A last partial frame is padded with zeros.

    Punctured columns: the first 2 Z information bits are never sent, so the output starts at input bit 2 Z. Give a decoder an LLR of 0 for each of them.

    Filler bits: F known zeros that follow the information. They stay in the output, as 0.

    Code rate: sends the fewest parity columns that bring the rate down to this. The lowest is 1/3 for base graph 1, and 1/5 for base graph 2. It changes between two frames: by a variable, the settings port, or a code_rate stream tag.

    Length tag key: if given, each frame's start is tagged with its length.

    Bits in a byte: one is gr-fec's habit. Eight is faster: the first bit is on top, and each frame is padded to a whole byte.

    Device: Automatic takes a GPU if there is one. Type cuda:1 for another card.

file_format: 1
