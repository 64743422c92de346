# What HIP has no counterpart of: quotients and roots in each rounding mode, and casts that saturate
# at 64 bits.
name: rounding_cuda
skip: {hip: AMD's divisions and square roots round only to nearest}
sizes: {n: 144}
buffers:
  reals:
    type: f64
    shape: [12]
    init: {values: [0.0, -0.0, 0.1, -0.1, 2.5, -3.5, 1.0e-41, 5.0e+9, -3.0e+38, 1.0e+300, .inf, .nan]}
  floats: {type: f32, shape: [12, n]}
  doubles: {type: f64, shape: [12, n]}
  wholes: {type: i64, shape: [4, n]}
steps:
  - {kernel: cuda_only, source: rounding.cu, grid: [1], block: [n], args: [reals, floats, doubles, wholes]}
outputs: {floats: {exact: true}, doubles: {exact: true}, wholes: {}}
