# Logits whose exponentials overflow, along the last axis and a middle one.
name: tensor-softmax-large-f32
buffers:
  x: {type: f32, shape: [3, 7, 131], init: {normal: [5000, 20]}}
  last: {type: f32, shape: [3, 7, 131]}
  middle: {type: f32, shape: [3, 7, 131]}
steps:
  - {op: Softmax, in: [x], out: [last]}
  - {op: Softmax, in: [x], out: [middle], with: {axis: 1}}
outputs:
  last: {}
  middle: {}
