# Every pair of special values, bit for bit: flushed subnormals, lost signs of zero, ties, overflow.
name: tensor-arithmetic-specials-bf16
buffers:
  a: {type: bf16, shape: [13, 1],
      init: &specials {values: [0, -0.0, 1, -3, 0.5, 0.1, 0x1p-8, 0x1p-133, -0x1p-126,
                                0x1.fep127, .inf, -.inf, .nan]}}
  b: {type: bf16, shape: [13], init: *specials}
  sum: {type: bf16, shape: [13, 13]}
  difference: {type: bf16, shape: [13, 13]}
  product: {type: bf16, shape: [13, 13]}
  quotient: {type: bf16, shape: [13, 13]}
  rectified: {type: bf16, shape: [13]}
steps:
  - {op: Add, in: [a, b], out: [sum]}
  - {op: Sub, in: [a, b], out: [difference]}
  - {op: Mul, in: [a, b], out: [product]}
  - {op: Div, in: [a, b], out: [quotient]}
  - {op: Relu, in: [b], out: [rectified]}
outputs:
  sum: {}
  difference: {}
  product: {}
  quotient: {}
  rectified: {}
