# bfloat16 as both vendors have it: ties, overflow, subnormals and NaN.
name: bfloat16
buffers:
  values:
    type: f32
    shape: [12]
    init: {values: [0.0, -0.0, 1, -0.1, 1.00390625, 1.01171875, 1.0e-39, 3.0e-20, 777.7, 3.4e+38, -.inf, .nan]}
  table: {type: bf16, shape: [5, 144]}
  widened: {type: f32, shape: [3, 144]}
steps:
  - {kernel: bfloats, source: bfloat16.cu, grid: [1], block: [144], args: [values, table, widened]}
outputs: {table: {exact: true}, widened: {exact: true}}
