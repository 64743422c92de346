# Negative and repeated indices of both widths, a matrix of them, and a single one.
name: tensor-gather-f32
buffers:
  x: {type: f32, shape: [3, 101, 9], init: {normal: [0, 1]}}
  many: {type: i32, shape: [4, 13], init: {uniform: [-101, 100]}}
  one: {type: i64, shape: [], init: {values: [-9]}}
  rows: {type: f32, shape: [3, 4, 13, 9]}
  column: {type: f32, shape: [3, 101]}
steps:
  - {op: Gather, in: [x, many], out: [rows], with: {axis: 1}}
  - {op: Gather, in: [x, one], out: [column], with: {axis: -1}}
outputs:
  rows: {}
  column: {}
