# No dimension is a multiple of a tile.
name: matmul
sizes: {m: 67, n: 53, k: 131}
buffers:
  a: {type: f32, shape: [m, k], init: {normal: [0, 1]}}
  b: {type: f32, shape: [k, n], init: {normal: [0, 1]}}
  c: {type: f32, shape: [m, n]}
  a64: {type: f64, shape: [m, k], init: {normal: [0, 1]}}
  b64: {type: f64, shape: [k, n], init: {normal: [0, 1]}}
  c64: {type: f64, shape: [m, n]}
steps:
  - kernel: matmul<float, 16>
    source: matmul.hip
    block: [16, 16]
    threads: [n, m]
    args: [a, b, c, {i32: m}, {i32: n}, {i32: k}]
  - kernel: matmul<double, 8>
    source: matmul.hip
    block: [8, 8]
    threads: [n, m]
    args: [a64, b64, c64, {i32: m}, {i32: n}, {i32: k}]
outputs:
  c: {}
  c64: {}
