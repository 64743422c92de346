# Odd totals of padding, which the two SAME modes put at opposite ends.
name: tensor-conv-same-f32
buffers:
  x: {type: f32, shape: [1, 6, 14, 15], init: {normal: [0, 1]}}
  w: {type: f32, shape: [4, 3, 3, 4], init: {normal: [0, 1]}}
  upper: {type: f32, shape: [1, 4, 7, 8]}
  lower: {type: f32, shape: [1, 4, 7, 8]}
steps:
  - {op: Conv, in: [x, w], out: [upper], with: {auto_pad: SAME_UPPER, strides: [2, 2], group: 2}}
  - {op: Conv, in: [x, w], out: [lower], with: {auto_pad: SAME_LOWER, strides: [2, 2], group: 2}}
outputs:
  upper: {}
  lower: {}
