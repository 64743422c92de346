# A program's own operators and overloads for vectors take precedence over the built-in ones.
name: own_definitions
buffers:
  values: {type: i32, shape: [64, 2], init: {uniform: [-1000, 1000]}}
  table: {type: f32, shape: [5, 64, 2]}
steps:
  - {kernel: own, source: own_definitions.cu, grid: [1], block: [64], args: [values, table]}
outputs: {table: {exact: true}}
