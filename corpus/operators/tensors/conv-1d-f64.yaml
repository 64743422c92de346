# Causal padding with dilation, and padding that is wider than the filter.
name: tensor-conv-1d-f64
buffers:
  x: {type: f64, shape: [2, 3, 61], init: {normal: [0, 1]}}
  w: {type: f64, shape: [4, 3, 3], init: {normal: [0, 1]}}
  bias: {type: f64, shape: [4], init: {normal: [0, 1]}}
  causal: {type: f64, shape: [2, 4, 61]}
  wide: {type: f64, shape: [2, 4, 24]}
steps:
  - {op: Conv, in: [x, w, bias], out: [causal], with: {dilations: [4], pads: [8, 0]}}
  - {op: Conv, in: [x, w, bias], out: [wide], with: {strides: [3], pads: [5, 6]}}
outputs:
  causal: {}
  wide: {}
