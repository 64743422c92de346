# Static shared memory and barriers: ragged tiles, full-size 3D blocks, and the counting barriers.
name: barriers
buffers:
  in: {type: i32, shape: [2048], init: {uniform: [-9, 9]}}
  transposed: {type: i32, shape: [53, 37]}
  table: {type: i32, shape: [6, 2048]}
steps:
  - {kernel: transpose, source: barriers.hip, threads: [53, 37], block: [16, 16], args: [in, transposed, {i32: 37}, {i32: 53}]}
  - {kernel: scan_and_count, source: barriers.hip, grid: [2], block: [16, 8, 8], args: [in, table]}
outputs: {transposed: {}, table: {}}
