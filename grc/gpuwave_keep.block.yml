id: gpuwave_keep
label: Keep Past Threshold
category: '[gpuwave]'
flags: [python]

parameters:
-   id: threshold
    label: Threshold
    dtype: real
    default: '0'
-   id: above
    label: Keep
    dtype: enum
    options: ['True', 'False']
    option_labels: [Above, Below]
-   id: vlen
    label: Vector length
    dtype: int
    default: '1'
    hide: ${ 'part' if vlen == 1 else 'none' }
-   id: device
    label: Device
    dtype: string
    default: auto
    options: [auto, cpu, cuda]
    option_labels: [Automatic, CPU, GPU]
    hide: part

inputs:
-   dtype: float
    vlen: ${ vlen }

outputs:
-   dtype: float
    label: value
-   dtype: int
    vlen: 2
    label: position

asserts:
- ${ 1 <= vlen <= 2**24 }
- ${ device in ('auto', 'cpu', 'cuda') or device.startswith('cuda:') }

templates:
    imports: from gnuradio import gpuwave
    make: |-
        gpuwave.keep(${threshold}, ${vlen}, ${above}, ${device})
    callbacks:
    - set_threshold(${threshold})

documentation: |-
    Keeps the floats that are above, or below, the threshold, in order and one an item. The second output gives their positions as int64 (shown as two ints, the low one first), counted in values from the start of the stream. NaN is never kept, the outputs may stay empty, and tags are not passed on.

    Device: Automatic takes a GPU if there is one. Between this module's blocks on one GPU, the stream stays there.

file_format: 1
