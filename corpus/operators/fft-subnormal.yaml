# Inputs and most outputs are subnormal: a library that flushes them gives zeros.
name: fft-subnormal
buffers:
  x: {type: c64, shape: [4, 60], init: {uniform: [-1e-39, 1e-39]}}
  y: {type: c64, shape: [4, 60]}
  wide_x: {type: f64, shape: [2, 128], init: {uniform: [-1e-309, 1e-309]}}
  wide_y: {type: c128, shape: [2, 65]}
steps:
  - {op: FFT, in: [x], out: [y], with: {token: complex_forward_len_60_single_op_batch_4}}
  - {op: FFT, in: [wide_x], out: [wide_y], with: {token: real_forward_len_128_double_op_batch_2}}
outputs: {y: {}, wide_y: {}}
