# The products are whole numbers and their sum is below 2^24, so that every order of the atomic
# additions gives the same bits, and a lost update shows.
name: reduce-atomic
sizes: {n: 20011}
buffers:
  counts: {type: i32, shape: [n], init: {uniform: [1, 25]}}
  weights: {type: i32, shape: [n], init: {uniform: [1, 25]}}
  sum: {type: f32, shape: [], init: {fill: 0}}
steps:
  - kernel: dot_atomic
    source: reduce.hip
    block: [128]
    threads: [n]
    args: [counts, weights, sum, {u32: n}]
outputs:
  sum: {exact: true}
