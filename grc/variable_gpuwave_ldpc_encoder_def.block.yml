id: variable_gpuwave_ldpc_encoder_def
label: NR LDPC Encoder Definition
category: '[gpuwave]'
flags: [show_id, python]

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
-   id: code_rate
    label: 'Code rate (0: lowest)'
    dtype: real
    default: '0'
-   id: filler_bits
    label: Filler bits
    dtype: int
    default: '0'

value: ${ gpuwave.ldpc_encoder_def(base_graph, lifting_size, code_rate or None, filler_bits) }

asserts:
- ${ 0 <= code_rate <= 1 }

templates:
    imports: from gnuradio import gpuwave
    var_make: self.${id} = ${id} = gpuwave.ldpc_encoder_def(${base_graph}, ${lifting_size}, (${code_rate}) or None, ${filler_bits})

documentation: |-
    The NR LDPC Encoder for gr-fec's FEC API. A tagged frame or PDU must hold a whole number of code blocks, of 22 Z or 10 Z bits less the fillers.

    Give this block's ID to a FEC Extended Encoder, or to its tagged or async form. A byte is one bit. It runs on the CPU, one frame at a time.

file_format: 1
