id: gpuwave_nr_encoder
label: NR Transport Block Encoder
category: '[gpuwave]'
flags: [python]

parameters:
-   id: form
    label: Given by
    dtype: enum
    options: ['mcs', 'sizes']
    option_labels: [MCS and allocation, Sizes]
    hide: part
-   id: mcs_table
    label: MCS table
    dtype: int
    default: '1'
    options: ['1', '2', '3', '4']
    option_labels: ['1: 64-QAM', '2: 256-QAM', '3: low rates', '4: 1024-QAM']
    hide: ${ 'none' if form == 'mcs' else 'all' }
-   id: mcs
    label: MCS index
    dtype: int
    default: '9'
    hide: ${ 'none' if form == 'mcs' else 'all' }
-   id: n_prb
    label: Resource blocks
    dtype: int
    default: '51'
    hide: ${ 'none' if form == 'mcs' else 'all' }
-   id: re_per_prb
    label: Data REs in each
    dtype: int
    default: '156'
    hide: ${ 'none' if form == 'mcs' else 'all' }
-   id: tb_size
    label: Block size A (bits)
    dtype: int
    default: '8424'
    hide: ${ 'none' if form == 'sizes' else 'all' }
-   id: code_rate
    label: Target code rate
    dtype: real
    default: '0.5'
    hide: ${ 'none' if form == 'sizes' else 'all' }
-   id: modulation_order
    label: Modulation
    dtype: int
    default: '2'
    options: ['1', '2', '4', '6', '8', '10']
    option_labels: [BPSK, QPSK, 16-QAM, 64-QAM, 256-QAM, 1024-QAM]
    hide: ${ 'none' if form == 'sizes' else 'all' }
-   id: coded_bits
    label: Coded size G (bits)
    dtype: int
    default: '16848'
    hide: ${ 'none' if form == 'sizes' else 'all' }
-   id: layers
    label: Layers
    dtype: int
    default: '1'
    options: ['1', '2', '3', '4']
    hide: part
-   id: rv
    label: Redundancy version
    dtype: int
    default: '0'
    options: ['0', '1', '2', '3']
-   id: tbs_lbrm
    label: TBS for a limited buffer (0 for none)
    dtype: int
    default: '0'
    hide: part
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
-   dtype: byte

asserts:
- ${ form != 'mcs' or 0 <= mcs <= {1:28, 2:27, 3:28, 4:26}.get(mcs_table, -1) }
- ${ form != 'mcs' or (1 <= n_prb <= 275 and 1 <= re_per_prb <= 168) }
- ${ form != 'sizes' or (1 <= tb_size <= 2**21 and 0 < code_rate <= 1) }
- ${ form != 'sizes' or (0 < coded_bits <= 2**22 and coded_bits % (modulation_order * layers) == 0) }
- ${ 1 <= layers <= 4 and 0 <= rv <= 3 and tbs_lbrm >= 0 }
- ${ device in ('auto', 'cpu', 'cuda') or device.startswith('cuda:') }

templates:
    imports: from gnuradio import gpuwave
    make: |-
        % if str(form) == 'mcs':
        gpuwave.nr_encoder.from_mcs(${mcs}, ${n_prb}, ${mcs_table}, ${re_per_prb},
        % else:
        gpuwave.nr_encoder(${tb_size}, ${code_rate}, ${modulation_order}, ${coded_bits},
        % endif
            ${layers}, ${rv}, ${tbs_lbrm}, ${packed}, ${device}, ${length_tag})
    callbacks:
    - |-
        % if str(form) == 'mcs':
        change(mcs=${mcs}, n_prb=${n_prb}, mcs_table=${mcs_table}, re_per_prb=${re_per_prb}, layers=${layers})\
        % else:
        change(tb_size=${tb_size}, code_rate=${code_rate}, modulation_order=${modulation_order}, coded_bits=${coded_bits}, layers=${layers})\
        % endif
    - set_rv(${rv})

documentation: |-
    Turns transport blocks of A bits into G coded bits: CRCs, segmentation, LDPC, rate matching and interleaving (3GPP TS 38.212 clauses 7.2.1 to 7.2.6). A last partial block is padded with zeros.

    Given by an MCS and an allocation, A and G follow from TS 38.214. In an expression, gpuwave.nr_allocation(mcs, n_prb)['coded_bits'] gives G for the NR Modulator.

    Each code block's first two columns are punctured and its filler bits are skipped, so neither is among the G bits.

    Settings change between two blocks: by a variable, by a dictionary or pair on the settings port, or by a stream tag such as mcs, rv or code_rate. The NR Modulator follows by itself.

    Length tag key: each block's start is tagged with its length. Leave it empty for more speed with short blocks.

    Device: Automatic takes a GPU if there is one. Type cuda:1 for another card.

file_format: 1
