# Shuffles and votes in HIP's spelling: with widths, in a 2D block, and in a partial wave.
name: shuffles
buffers:
  ints: {type: i32, shape: [128], init: {uniform: [-1000, 1000]}}
  doubles: {type: f64, shape: [64], init: {normal: [0, 1]}}
  int_table: {type: i32, shape: [24, 128]}
  double_table: {type: f64, shape: [24, 64]}
  votes: {type: u32, shape: [6, 90]}
steps:
  - {kernel: shuffle<int>, source: shuffles.hip, grid: [1], block: [8, 16], args: [ints, int_table]}
  - {kernel: shuffle<double>, source: shuffles.hip, grid: [1], block: [64], args: [doubles, double_table]}
  - {kernel: vote, source: shuffles.hip, grid: [2], block: [45], args: [ints, votes]}
outputs: {int_table: {}, double_table: {exact: true}, votes: {}}
