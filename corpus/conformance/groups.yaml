# Cooperative groups as both vendors have them: the block, and static and dynamic tiles.
name: groups
buffers:
  in: {type: i32, shape: [192], init: {uniform: [-1000, 1000]}}
  table: {type: i32, shape: [13, 192]}
steps:
  - {kernel: groups, source: groups.hip, grid: [2], block: [12, 8], args: [in, table]}
outputs: {table: {}}
