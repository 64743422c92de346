# __constant__ and __device__ variables: initialised, set from buffers, and kept between launches.
name: variables
buffers:
  in: {type: i32, shape: [132], init: {uniform: [-1000, 1000]}}
  weights: {type: i32, shape: [5], init: {values: [1, -4, 6, -4, 1]}}
  odd_count: {type: u32, shape: [1], init: {fill: 1000}}
  before: {type: i32, shape: [128]}
  after: {type: i32, shape: [128]}
steps:
  - {kernel: filter, source: variables.hip, grid: [2], block: [64], args: [in, before], symbols: {weights: weights, odd_count: odd_count}}
  - {kernel: raise_bias, source: variables.hip, grid: [1], block: [1], args: []}
  - {kernel: filter, source: variables.hip, grid: [2], block: [64], args: [in, after], symbols: {odd_count: odd_count}}
outputs: {before: {}, after: {}, odd_count: {}}
