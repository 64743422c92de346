# Reductions, scans and votes over tiles, tiles of two waves, partitions and coalesced threads.
name: collectives
wave: 32
buffers:
  in: {type: i32, shape: [256], init: {uniform: [-1000, 1000]}}
  table: {type: i32, shape: [78, 256]}
  sums: {type: f32, shape: [2, 256]}
  total: {type: i32, shape: [2], init: {fill: 0}}
steps:
  - {kernel: collectives, source: collectives.cu, grid: [2], block: [128], args: [in, table, sums]}
  - {kernel: aggregate, source: collectives.cu, grid: [2], block: [128], args: [in, total]}
outputs: {table: {}, sums: {exact: true}, total: {}}
