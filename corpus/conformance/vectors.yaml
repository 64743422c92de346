# Vector types: their layout, as arguments, and with HIP's operators.
name: vectors
sizes: {n: 64}
buffers:
  reals: {type: f32, shape: [n, 4], init: {normal: [0, 10]}}
  integers: {type: i32, shape: [n, 4], init: {uniform: [-40000, 40000]}}
  pixels: {type: u8, shape: [n, 4], init: {uniform: [0, 255]}}
  real_table: {type: f32, shape: [9, n, 4]}
  integer_table: {type: i32, shape: [12, n, 4]}
  pixel_table: {type: u8, shape: [1, n, 4]}
steps:
  - kernel: operators
    source: vectors.hip
    grid: [1]
    block: [n]
    args: [reals, integers, pixels, {i32x2: [5, -9]}, real_table, integer_table, pixel_table]
outputs: {real_table: {exact: true}, integer_table: {}, pixel_table: {}}
