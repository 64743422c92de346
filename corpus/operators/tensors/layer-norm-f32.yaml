# A mean far above the deviation, where a variance taken in one pass cancels.
name: tensor-layer-norm-f32
buffers:
  x: {type: f32, shape: [5, 769], init: {normal: [1000, 1]}}
  scale: {type: f32, shape: [769], init: {normal: [1, 0.2]}}
  bias: {type: f32, shape: [769], init: {normal: [0, 1]}}
  y: {type: f32, shape: [5, 769]}
  mean: {type: f32, shape: [5, 1]}
  inverse: {type: f32, shape: [5, 1]}
steps:
  - {op: LayerNormalization, in: [x, scale, bias], out: [y, mean, inverse]}
outputs:
  y: {}
  mean: {}
  inverse: {}
