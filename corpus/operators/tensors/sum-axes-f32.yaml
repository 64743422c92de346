# Axes that are apart, negative, outermost, all and none.
name: tensor-sum-axes-f32
buffers:
  x: {type: f32, shape: [5, 33, 3, 17], init: {normal: [0, 1]}}
  apart: {type: i64, shape: [2], init: {values: [-1, 1]}}
  first: {type: i64, shape: [1], init: {values: [0]}}
  none: {type: i64, shape: [0]}
  over_apart: {type: f32, shape: [5, 1, 3, 1]}
  over_first: {type: f32, shape: [33, 3, 17]}
  over_all: {type: f32, shape: []}
  over_none: {type: f32, shape: [5, 1, 3, 1]}
steps:
  - {op: ReduceSum, in: [x, apart], out: [over_apart]}
  - {op: ReduceSum, in: [x, first], out: [over_first], with: {keepdims: 0}}
  - {op: ReduceSum, in: [x], out: [over_all], with: {keepdims: 0}}
  - {op: ReduceSum, in: [over_apart, none], out: [over_none], with: {noop_with_empty_axes: 1}}
outputs:
  over_apart: {}
  over_first: {}
  over_all: {}
  over_none: {}
