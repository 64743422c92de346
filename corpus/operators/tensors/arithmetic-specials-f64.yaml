# Every pair of special values, bit for bit: flushed subnormals, lost signs of zero, ties, overflow.
name: tensor-arithmetic-specials-f64
buffers:
  a: {type: f64, shape: [13, 1],
      init: &specials {values: [0, -0.0, 1, -3, 0.5, 0.1, 0x1p-53, 0x1p-1074, -0x1p-1022,
                                0x1.fffffffffffffp1023, .inf, -.inf, .nan]}}
  b: {type: f64, shape: [13], init: *specials}
  sum: {type: f64, shape: [13, 13]}
  difference: {type: f64, shape: [13, 13]}
  product: {type: f64, shape: [13, 13]}
  quotient: {type: f64, shape: [13, 13]}
  rectified: {type: f64, shape: [13]}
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
