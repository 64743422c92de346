# 4,608 terms to a sum, where operands cut to TF32 must still show.
name: tensor-conv-deep-f32
buffers:
  x: {type: f32, shape: [1, 512, 5, 5], init: {normal: [0, 1]}}
  w: {type: f32, shape: [8, 512, 3, 3], init: {normal: [0, 1]}}
  y: {type: f32, shape: [1, 8, 3, 3]}
steps:
  - {op: Conv, in: [x, w], out: [y]}
outputs:
  y: {}
