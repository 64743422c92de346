# Prime lengths, and elements of 1, 2 and 16 bytes.
name: tensor-transpose
buffers:
  bytes: {type: u8, shape: [3, 5, 7, 11, 2], init: {uniform: [0, 255]}}
  halves: {type: f16, shape: [67, 33], init: {normal: [0, 1]}}
  pairs: {type: c128, shape: [7, 3, 5], init: {normal: [0, 1]}}
  bytes_t: {type: u8, shape: [11, 3, 2, 5, 7]}
  halves_t: {type: f16, shape: [33, 67]}
  pairs_t: {type: c128, shape: [3, 5, 7]}
steps:
  - {op: Transpose, in: [bytes], out: [bytes_t], with: {perm: [3, 0, 4, 1, 2]}}
  - {op: Transpose, in: [halves], out: [halves_t]}
  - {op: Transpose, in: [pairs], out: [pairs_t], with: {perm: [1, 2, 0]}}
outputs:
  bytes_t: {}
  halves_t: {}
  pairs_t: {}
