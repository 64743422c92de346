# One factor and the result are subnormal: a library that flushes them gives zeros.
name: gemm-subnormal
buffers:
  a: {type: f32, shape: [24, 40], init: {uniform: [-1e-39, 1e-39]}}
  b: {type: f32, shape: [40, 24], init: {uniform: [-1, 1]}}
  c: {type: f32, shape: [24, 24]}
  wide_a: {type: f64, shape: [16, 40], init: {uniform: [-1e-309, 1e-309]}}
  wide_b: {type: f64, shape: [40, 16], init: {uniform: [-1, 1]}}
  wide_c: {type: f64, shape: [16, 16]}
steps:
  - {op: Gemm, in: [a, b], out: [c]}
  - {op: Gemm, in: [wide_a, wide_b], out: [wide_c]}
outputs: {c: {}, wide_c: {}}
