# Two filters for each channel, dilated, with uneven padding.
name: tensor-conv-depthwise-f16
buffers:
  x: {type: f16, shape: [2, 5, 11, 13], init: {normal: [0, 1]}}
  w: {type: f16, shape: [10, 1, 3, 3], init: {normal: [0, 1]}}
  bias: {type: f16, shape: [10], init: {normal: [0, 1]}}
  y: {type: f16, shape: [2, 10, 10, 12]}
steps:
  - {op: Conv, in: [x, w, bias], out: [y], with: {group: 5, dilations: [2, 1], pads: [2, 0, 1, 1]}}
outputs:
  y: {}
