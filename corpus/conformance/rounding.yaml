# Arithmetic and conversions in each of the four rounding modes, and saturation at 64 bits.
name: rounding
sizes: {n: 144}
buffers:
  reals:
    type: f64
    shape: [12]
    init: {values: [0.0, -0.0, 0.1, -0.1, 2.5, -3.5, 1.0e-41, 5.0e+9, -3.0e+38, 1.0e+300, .inf, .nan]}
  integers:
    type: i64
    shape: [12]
    init:
      values: [0, 1, -1, 16777217, 16777219, 2147483647, -2147483648, 9007199254740993,
               4611686293305294849, 9223372036854775807, -9223372036854775807, 1234567890123456789]
  floats: {type: f32, shape: [42, n]}
  doubles: {type: f64, shape: [27, n]}
  wholes: {type: i64, shape: [28, n]}
steps:
  - {kernel: directed, source: rounding.cu, grid: [1], block: [n], args: [reals, integers, floats, doubles, wholes]}
outputs: {floats: {exact: true}, doubles: {exact: true}, wholes: {}}
