# Batches, one of them with a shared factor; and scaling, with a bias.
name: gemm-batched
buffers:
  a: {type: f16, shape: [2, 3, 17, 72], init: {normal: [0, 1]}}
  b: {type: f16, shape: [3, 72, 19], init: {normal: [0, 1]}}
  c: {type: f16, shape: [2, 3, 17, 19]}
  x: {type: f32, shape: [5, 12, 33], init: {normal: [0, 1]}}
  w: {type: f32, shape: [33, 20], init: {normal: [0, 1]}}
  y: {type: f32, shape: [5, 12, 20]}
  bias: {type: f32, shape: [20], init: {normal: [0, 1]}}
  gram: {type: f32, shape: [20, 20]}
steps:
  - {op: MatMul, in: [a, b], out: [c]}
  - {op: MatMul, in: [x, w], out: [y]}
  - {op: Gemm, in: [w, w, bias], out: [gram], with: {transA: 1, alpha: 0.3, beta: -2}}
outputs: {c: {}, y: {}, gram: {}}
