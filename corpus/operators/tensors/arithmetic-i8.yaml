# Wrapping, and division towards zero, by zero, and of the least value by -1.
name: tensor-arithmetic-i8
buffers:
  a: {type: i8, shape: [9, 1],
      init: &edges {values: [-128, 127, -7, -2, -1, 0, 1, 3, 100]}}
  b: {type: i8, shape: [9], init: *edges}
  sum: {type: i8, shape: [9, 9]}
  difference: {type: i8, shape: [9, 9]}
  product: {type: i8, shape: [9, 9]}
  quotient: {type: i8, shape: [9, 9]}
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
