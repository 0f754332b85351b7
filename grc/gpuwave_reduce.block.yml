id: gpuwave_reduce
label: Reduce
category: '[gpuwave]'
flags: [python]

parameters:
-   id: type
    label: Type
    dtype: enum
    options: [float, complex]
    option_labels: [Float, Complex]
    hide: part
-   id: operation
    label: Operation
    dtype: enum
    options: [mean, sum, min, max]
    option_labels: [Mean, Sum, Minimum, Maximum]
-   id: vlen
    label: Vector length
    dtype: int
    default: '1024'
-   id: across
    label: Across vectors
    dtype: int
    default: '0'
-   id: indices
    label: Output indices
    dtype: bool
    default: 'False'
    hide: ${ 'part' if operation in ('min', 'max') else 'all' }
-   id: device
    label: Device
    dtype: string
    default: auto
    options: [auto, cpu, cuda]
    option_labels: [Automatic, CPU, GPU]
    hide: part

inputs:
-   dtype: ${ type }
    vlen: ${ vlen }

outputs:
-   dtype: ${ type }
    vlen: ${ vlen if across else 1 }
-   dtype: int
    vlen: ${ vlen if across else 1 }
    label: index
    hide: ${ not (indices and operation in ('min', 'max')) }

asserts:
- ${ 0 <= across * vlen <= 2**24 }
- ${ type == 'float' or operation in ('sum', 'mean') }
- ${ 1 <= vlen <= 2**24 }
- ${ device in ('auto', 'cpu', 'cuda') or device.startswith('cuda:') }

templates:
    imports: from gnuradio import gpuwave
    make: |-
        gpuwave.reduce('${operation}', ${vlen}, ${across}, '${type}',
            ${ indices if str(operation) in ('min', 'max') else False }, ${device})

documentation: |-
    Folds by "sum", "mean", "min" or "max": each vector into one value, or, if across is not 0, that many vectors into one vector. A last short group is folded as it is. min and max take floats and pass over NaN. With indices, a second output of int32 says where the first extreme was.

    Device: Automatic takes a GPU if there is one. Between this module's blocks on one GPU, the stream stays there.

file_format: 1
