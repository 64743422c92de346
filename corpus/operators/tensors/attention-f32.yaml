# Embedding, normalisation, two heads of attention, and a residual.
name: tensor-attention-f32
sizes: {n: 19}
buffers:
  table: {type: f32, shape: [100, 32], init: {normal: [0, 1]}}
  tokens: {type: i64, shape: [n], init: {uniform: [0, 99]}}
  gain: {type: f32, shape: [32], init: {normal: [1, 0.1]}}
  wq: {type: f32, shape: [2, 32, 16], init: {normal: [0, 0.18]}}
  wk: {type: f32, shape: [2, 32, 16], init: {normal: [0, 0.18]}}
  wv: {type: f32, shape: [2, 32, 16], init: {normal: [0, 0.18]}}
  wo: {type: f32, shape: [2, 16, 32], init: {normal: [0, 0.18]}}
  root: {type: f32, shape: [], init: {fill: 4}}
  heads: {type: i64, shape: [1], init: {values: [0]}}
  x: {type: f32, shape: [n, 32]}
  normal: {type: f32, shape: [n, 32]}
  y: {type: f32, shape: [n, 32]}
  q: {type: f32, shape: [2, n, 16]}
  k: {type: f32, shape: [2, n, 16]}
  v: {type: f32, shape: [2, n, 16]}
  mixed: {type: f32, shape: [2, n, 16]}
  kt: {type: f32, shape: [2, 16, n]}
  scores: {type: f32, shape: [2, n, n]}
  weights: {type: f32, shape: [2, n, n]}
  projected: {type: f32, shape: [2, n, 32]}
steps:
  - {op: Gather, in: [table, tokens], out: [x]}
  - {op: LayerNormalization, in: [x, gain], out: [normal]}
  - {op: MatMul, in: [normal, wq], out: [q]}
  - {op: MatMul, in: [normal, wk], out: [k]}
  - {op: MatMul, in: [normal, wv], out: [v]}
  - {op: Transpose, in: [k], out: [kt], with: {perm: [0, 2, 1]}}
  - {op: MatMul, in: [q, kt], out: [scores]}
  - {op: Div, in: [scores, root], out: [scores]}
  - {op: Softmax, in: [scores], out: [weights]}
  - {op: MatMul, in: [weights, v], out: [mixed]}
  - {op: MatMul, in: [mixed, wo], out: [projected]}
  - {op: ReduceSum, in: [projected, heads], out: [y], with: {keepdims: 0}}
  - {op: Add, in: [y, x], out: [y]}
outputs:
  normal: {}
  q: {}
  weights: {}
  y: {}
