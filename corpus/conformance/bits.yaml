# Bit, integer and load intrinsics, on every pair of some awkward words.
name: bits
buffers:
  words:
    type: u32
    shape: [12]
    init:
      values: [0, 1, 31, 32, 0x7fffffff, 0x80000000, 0xffffffff, 0x00800000, 0x7f80ff01, 0x80007fff, 0x12345678, 0xfedcba98]
  narrow: {type: u32, shape: [20, 144]}
  wide: {type: u64, shape: [4, 144]}
steps:
  - {kernel: bits, source: bits.hip, grid: [1], block: [144], args: [words, narrow, wide]}
outputs: {narrow: {}, wide: {}}
