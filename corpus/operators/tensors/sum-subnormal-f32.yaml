# Every term and most partial sums are subnormal.
name: tensor-sum-subnormal-f32
buffers:
  x: {type: f32, shape: [31, 257], init: {uniform: [-1e-39, 1e-39]}}
  axes: {type: i64, shape: [1], init: {values: [1]}}
  y: {type: f32, shape: [31, 1]}
steps:
  - {op: ReduceSum, in: [x, axes], out: [y]}
outputs:
  y: {}
