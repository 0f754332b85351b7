id: variable_gpuwave_nr_encoder_def
label: NR Transport Block Encoder Definition
category: '[gpuwave]'
flags: [show_id, python]

parameters:
-   id: tb_size
    label: Block size A (bits)
    dtype: int
    default: '8424'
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

value: ${ gpuwave.nr_encoder_def(tb_size, code_rate, modulation_order, layers, rv) }

asserts:
- ${ 0 < code_rate <= 1 }

templates:
    imports: from gnuradio import gpuwave
    var_make: self.${id} = ${id} = gpuwave.nr_encoder_def(${tb_size}, ${code_rate}, ${modulation_order}, ${layers}, ${rv})

documentation: |-
    The NR Transport Block Encoder for gr-fec's FEC API. A tagged frame or PDU sets the block size, and the rate sets the coded size.

    Give this block's ID to a FEC Extended Encoder, or to its tagged or async form. A byte is one bit. It runs on the CPU, one frame at a time.

file_format: 1
