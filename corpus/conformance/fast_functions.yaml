# The fast functions, in the ranges for which CUDA gives bounds. The widest absolute one is
# __cosf's, 2^-21.19; __expf has 2 + 1.173 |x| ULP.
name: fast_functions
sizes: {n: 512}
buffers:
  angles: {type: f32, shape: [n], init: {uniform: [-3.14, 3.14]}}
  near_one: {type: f32, shape: [n], init: {uniform: [0.5, 2]}}
  absolute: {type: f32, shape: [7, n]}
  relative: {type: f32, shape: [2, n]}
steps:
  - {kernel: fast, source: fast_functions.hip, threads: [n], block: [128], args: [angles, near_one, absolute, relative]}
outputs: {absolute: {atol: 4.2e-7, rtol: 0}, relative: {ulp: 5}}
