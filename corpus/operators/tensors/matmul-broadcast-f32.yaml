# Batches that broadcast on both sides, and a vector on either.
name: tensor-matmul-broadcast-f32
buffers:
  a: {type: f32, shape: [2, 1, 7, 33], init: {normal: [0, 1]}}
  b: {type: f32, shape: [3, 33, 5], init: {normal: [0, 1]}}
  v: {type: f32, shape: [33], init: {normal: [0, 1]}}
  ab: {type: f32, shape: [2, 3, 7, 5]}
  av: {type: f32, shape: [2, 1, 7]}
  vb: {type: f32, shape: [3, 5]}
steps:
  - {op: MatMul, in: [a, b], out: [ab]}
  - {op: MatMul, in: [a, v], out: [av]}
  - {op: MatMul, in: [v, b], out: [vb]}
outputs:
  ab: {}
  av: {}
  vb: {}
