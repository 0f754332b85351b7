id: gpuwave_nr_pdu_encoder
label: NR PDU Encoder
category: '[gpuwave]'
flags: [python]

parameters:
-   id: code_rate
    label: Code rate
    dtype: real
    default: '0.5'
-   id: modulation_order
    label: Modulation
    dtype: int
    default: '2'
    options: ['1', '2', '4', '6', '8', '10']
    option_labels: [BPSK, QPSK, 16-QAM, 64-QAM, 256-QAM, 1024-QAM]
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
    options: ['True', 'False']
    option_labels: [Eight (packed), One]
-   id: device
    label: Device
    dtype: string
    default: auto
    options: [auto, cpu, cuda]
    option_labels: [Automatic, CPU, GPU]
    hide: part

inputs:
-   domain: message
    id: in

outputs:
-   domain: message
    id: out
-   domain: message
    id: refused
    optional: true

asserts:
- ${ 0 < code_rate <= 1 }
- ${ 1 <= layers <= 4 and 0 <= rv <= 3 and tbs_lbrm >= 0 }
- ${ device in ('auto', 'cpu', 'cuda') or device.startswith('cuda:') }

templates:
    imports: from gnuradio import gpuwave
    make: |-
        gpuwave.nr_pdu_encoder(${code_rate}, ${modulation_order}, ${layers}, ${rv}, ${tbs_lbrm},
            ${packed}, ${device})

documentation: |-
    Encodes each PDU as a 5G NR transport block. Its length gives A, and the rate gives G. All PDUs that are waiting are encoded in one batch, whatever their sizes.

    A PDU's metadata overrides these fields for that PDU: tb_size, code_rate, modulation_order, coded_bits, layers, rv and tbs_lbrm; or mcs, n_prb, mcs_table and re_per_prb. The output's metadata says what was used.

    A bad PDU is logged, and leaves by the refused port with the cause under "error".

    Device: Automatic takes a GPU if there is one. Type cuda:1 for another card.

file_format: 1
