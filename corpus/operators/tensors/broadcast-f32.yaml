# Both sides broadcast, on alternate axes. A division by a reciprocal is not exact.
name: tensor-broadcast-f32
buffers:
  a: {type: f32, shape: [3, 1, 7, 1, 5], init: {normal: [0, 1]}}
  b: {type: f32, shape: [4, 1, 3, 1], init: {normal: [0, 1]}}
  sum: {type: f32, shape: [3, 4, 7, 3, 5]}
  difference: {type: f32, shape: [3, 4, 7, 3, 5]}
  product: {type: f32, shape: [3, 4, 7, 3, 5]}
  quotient: {type: f32, shape: [3, 4, 7, 3, 5]}
steps:
  - {op: Add, in: [a, b], out: [sum]}
  - {op: Sub, in: [a, b], out: [difference]}
  - {op: Mul, in: [a, b], out: [product]}
  - {op: Div, in: [a, b], out: [quotient]}
outputs:
  sum: {}
  difference: {}
  product: {}
  quotient: {}
