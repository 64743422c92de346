# Two dense layers and a softmax.
name: tensor-mlp-f32
buffers:
  x: {type: f32, shape: [17, 48], init: {normal: [0, 1]}}
  w1: {type: f32, shape: [65, 48], init: {normal: [0, 0.15]}}
  b1: {type: f32, shape: [65], init: {normal: [0, 1]}}
  w2: {type: f32, shape: [65, 10], init: {normal: [0, 0.12]}}
  b2: {type: f32, shape: [10], init: {normal: [0, 1]}}
  hidden: {type: f32, shape: [17, 65]}
  logits: {type: f32, shape: [17, 10]}
  y: {type: f32, shape: [17, 10]}
steps:
  - {op: Gemm, in: [x, w1, b1], out: [hidden], with: {transB: 1}}
  - {op: Relu, in: [hidden], out: [hidden]}
  - {op: Gemm, in: [hidden, w2, b2], out: [logits]}
  - {op: Softmax, in: [logits], out: [y]}
outputs:
  hidden: {}
  logits: {}
  y: {}
