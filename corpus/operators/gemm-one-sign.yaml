# Sums that only grow, of random terms and of equal ones, whose rounding errors all lean one way.
name: gemm-one-sign
buffers:
  a: {type: f32, shape: [32, 2048], init: {uniform: [0, 1]}}
  b: {type: f32, shape: [2048, 32], init: {uniform: [0, 1]}}
  random: {type: f32, shape: [32, 32]}
  tenths: {type: f32, shape: [32, 10000], init: {fill: 0.1}}
  equal: {type: f32, shape: [32, 32]}
  half_a: {type: f16, shape: [32, 8192], init: {uniform: [0, 1]}}
  half_c: {type: f16, shape: [32, 32]}
steps:
  - {op: Gemm, in: [a, b], out: [random]}
  - {op: Gemm, in: [tenths, tenths], out: [equal], with: {transB: 1}}
  - {op: Gemm, in: [half_a, half_a], out: [half_c], with: {transB: 1}}
outputs: {random: {}, equal: {}, half_c: {}}
