# A different length, stride and padding on each axis.
name: tensor-conv-3d-bf16
buffers:
  x: {type: bf16, shape: [1, 3, 5, 8, 11], init: {normal: [0, 1]}}
  w: {type: bf16, shape: [4, 3, 2, 3, 4], init: {normal: [0, 1]}}
  y: {type: bf16, shape: [1, 4, 5, 4, 4]}
steps:
  - {op: Conv, in: [x, w], out: [y], with: {strides: [1, 2, 3], pads: [1, 0, 2, 0, 1, 1]}}
outputs:
  y: {}
