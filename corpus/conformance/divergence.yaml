# A shuffle whose lanes come to it by different branches.
name: divergence
wave: 32
skip: {hip: 'a wave runs one branch at a time, so lanes in different branches cannot meet'}
buffers:
  in: {type: i32, shape: [128], init: {uniform: [-1000, 1000]}}
  table: {type: i32, shape: [1, 128]}
steps:
  - {kernel: meet, source: divergence.cu, grid: [2], block: [64], args: [in, table]}
outputs: {table: {}}
