# abs(-0.5f) is not 0, the root of a float is a float, and NaN loses in min and max.
name: overloads
buffers:
  reals: {type: f32, shape: [8], init: {values: [-0.5, 0.1, 2, -7.3, 1.0e-40, -0.0, -.inf, .nan]}}
  integers: {type: i32, shape: [8], init: {values: [0, 1, -1, 7, -300, 65536, 2147483647, -2147483647]}}
  table: {type: f64, shape: [11, 64]}
  wholes: {type: i64, shape: [13, 64]}
steps:
  - {kernel: overloads, source: overloads.hip, grid: [1], block: [64], args: [reals, integers, table, wholes]}
outputs: {table: {exact: true}, wholes: {}}
