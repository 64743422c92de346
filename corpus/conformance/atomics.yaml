# Every kind of atomic, on global and shared memory, from several blocks.
name: atomics
buffers:
  in: {type: i32, shape: [640], init: {uniform: [-2147483648, 2147483647]}}
  ints: {type: i32, shape: [4], init: {fill: 0}}
  words: {type: u32, shape: [8], init: {values: [0xffffffff, 0, 0xffffffff, 0, 0, 0, 200, 1]}}
  longs: {type: u64, shape: [2], init: {fill: 0}}
  real: {type: f32, shape: [1], init: {fill: 0}}
  wide_real: {type: f64, shape: [1], init: {fill: 0}}
  histogram: {type: u32, shape: [16], init: {fill: 0}}
  cells: {type: u32, shape: [6], init: {values: [0, 1, 2, 3, 4, 0xffffffff]}}
  table: {type: u32, shape: [6, 6]}
steps:
  - {kernel: contended, source: atomics.hip, grid: [5], block: [128], args: [in, ints, words, longs, real, wide_real, histogram]}
  - {kernel: alone, source: atomics.hip, grid: [1], block: [6], args: [cells, table]}
outputs: {ints: {}, words: {}, longs: {}, real: {exact: true}, wide_real: {exact: true}, histogram: {}, table: {}}
