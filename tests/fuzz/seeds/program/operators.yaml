buffers:
  a: {type: f32, shape: [2, 3], init: {uniform: [1, 2]}}
  b: {type: f32, shape: [2, 3]}
  soft: {type: f32, shape: [2, 3]}
  t: {type: f32, shape: [3, 2]}
  square: {type: f32, shape: [2, 2]}
  product: {type: f32, shape: [2, 2]}
  row: {type: f32, shape: [3], init: {normal: [0, 1]}}
  axis: {type: i64, shape: [1], init: {values: [1]}}
  along: {type: i32, shape: [], init: {values: [0]}}
  normal: {type: f32, shape: [2, 3]}
  sum: {type: f32, shape: [2, 1]}
  mean: {type: f32, shape: [2]}
  picked: {type: f32, shape: [2, 1]}
  image: {type: f32, shape: [1, 2, 4, 4], init: {normal: [0, 1]}}
  weights: {type: f32, shape: [2, 1, 3, 3], init: {normal: [0, 1]}}
  maps: {type: f32, shape: [1, 2, 2, 2]}
  x: {type: c64, shape: [3], init: {uniform: [-1, 1]}}
  spectrum: {type: c64, shape: [3]}
  y: {type: c64, shape: [3]}
  z: {type: c64, shape: [3]}
steps:
  - {op: Add, in: [a, row], out: [b]}
  - {op: Softmax, in: [b], out: [soft], with: {axis: -1}}
  - {op: CumSum, in: [soft, along], out: [normal], with: {reverse: 1}}
  - {op: ReduceSum, in: [normal, axis], out: [sum]}
  - {op: ReduceMean, in: [a], out: [mean], with: {axes: [1], keepdims: 0}}
  - {op: LayerNormalization, in: [a, row], out: [normal], with: {epsilon: 1e-3}}
  - {op: Gather, in: [a, axis], out: [picked], with: {axis: 1}}
  - {op: Transpose, in: [a], out: [t], with: {perm: [1, 0]}}
  - {op: MatMul, in: [a, t], out: [square]}
  - {op: Gemm, in: [a, a, square], out: [product], with: {transB: 1, alpha: 0.5}}
  - op: Conv
    in: [image, weights]
    out: [maps]
    with: {group: 2, pads: [1, 1, 1, 1], strides: [2, 2], dilations: [1, 1]}
  - {op: FFT, in: [x], out: [spectrum], with: {token: complex_forward_len_3_single_op_batch_1}}
  - {op: SpMV, in: [x], out: [y], with: {matrix: pattern.mtx}}
  - {op: SpMV, in: [x], out: [z], with: {pattern: banded, nnz: 4, transpose: 1}}
outputs:
  {sum: {}, mean: {}, normal: {}, picked: {}, product: {}, maps: {}, spectrum: {}, y: {}, z: {}}
