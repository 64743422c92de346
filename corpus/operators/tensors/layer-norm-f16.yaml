# The squares overflow f16.
name: tensor-layer-norm-f16
buffers:
  x: {type: f16, shape: [5, 769], init: {normal: [0, 300]}}
  scale: {type: f16, shape: [769], init: {normal: [1, 0.2]}}
  bias: {type: f16, shape: [769], init: {normal: [0, 1]}}
  y: {type: f16, shape: [5, 769]}
  mean: {type: f32, shape: [5, 1]}
  inverse: {type: f32, shape: [5, 1]}
steps:
  - {op: LayerNormalization, in: [x, scale, bias], out: [y, mean, inverse]}
outputs:
  y: {}
  mean: {}
  inverse: {}
