# A variance taken in one pass cancels here. Two axes are normalised together.
name: tensor-layer-norm-f64
buffers:
  x: {type: f64, shape: [3, 5, 41], init: {normal: [1e8, 1]}}
  scale: {type: f64, shape: [5, 41], init: {normal: [1, 0.2]}}
  bias: {type: f64, shape: [5, 41], init: {normal: [0, 1]}}
  y: {type: f64, shape: [3, 5, 41]}
  mean: {type: f32, shape: [3, 1, 1]}
  inverse: {type: f32, shape: [3, 1, 1]}
steps:
  - {op: LayerNormalization, in: [x, scale, bias], out: [y, mean, inverse], with: {axis: 1}}
outputs:
  y: {}
  mean: {}
  inverse: {}
