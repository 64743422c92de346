# The _sync forms: shuffles past the edges, votes, matches and reductions, with full and partial masks.
name: masks
wave: 32
buffers:
  in: {type: i32, shape: [128], init: {uniform: [-1000, 1000]}}
  whole: {type: i32, shape: [22, 128]}
  divided: {type: i32, shape: [6, 128]}
steps:
  - {kernel: whole_waves, source: masks.cu, grid: [2], block: [64], args: [in, whole]}
  - {kernel: divided_waves, source: masks.cu, grid: [2], block: [64], args: [in, divided]}
outputs: {whole: {}, divided: {}}
