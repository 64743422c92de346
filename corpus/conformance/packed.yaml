# Words as two or four small integers, dot products, and the integer intrinsics that HIP lacks or
# defines otherwise.
name: packed
buffers:
  words:
    type: u32
    shape: [12]
    init:
      values: [0, 1, 31, 32, 0x7fffffff, 0x80000000, 0xffffffff, 0x00800000, 0x7f80ff01, 0x80007fff, 0x12345678, 0xfedcba98]
  table: {type: u32, shape: [97, 144]}
  extremes: {type: u32, shape: [36, 144]}
steps:
  - {kernel: packed, source: packed.cu, grid: [1], block: [144], args: [words, table]}
  - {kernel: dynamic_programming, source: packed.cu, grid: [1], block: [144], args: [words, extremes]}
outputs: {table: {}, extremes: {}}
