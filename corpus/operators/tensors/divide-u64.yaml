# GPUs have no instruction for this: the compiler builds it from a float reciprocal.
name: tensor-divide-u64
buffers:
  a: {type: u64, shape: [32, 1], init: {uniform: [0, 0xffffffffffffffff]}}
  small: {type: u64, shape: [16], init: {uniform: [1, 1000]}}
  large: {type: u64, shape: [16], init: {uniform: [1, 0x1ffffffffff]}}
  by_small: {type: u64, shape: [32, 16]}
  by_large: {type: u64, shape: [32, 16]}
steps:
  - {op: Div, in: [a, small], out: [by_small]}
  - {op: Div, in: [a, large], out: [by_large]}
outputs:
  by_small: {}
  by_large: {}
