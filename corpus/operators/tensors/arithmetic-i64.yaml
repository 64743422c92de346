# Wrapping, and division towards zero, by zero, and of the least value by -1.
name: tensor-arithmetic-i64
buffers:
  a: {type: i64, shape: [9, 1],
      init: &edges {values: [-0x8000000000000000, 0x7fffffffffffffff, -7, -2, -1, 0, 1, 3, 100]}}
  b: {type: i64, shape: [9], init: *edges}
  sum: {type: i64, shape: [9, 9]}
  difference: {type: i64, shape: [9, 9]}
  product: {type: i64, shape: [9, 9]}
  quotient: {type: i64, shape: [9, 9]}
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
