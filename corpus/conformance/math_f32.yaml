# The math functions, on zeros, ties, subnormals, infinities and NaN as well as ordinary numbers.
# The bounds are OpenCL's, which both vendors' libraries are written to meet. It has none for the
# functions of `extended`, which get that of its error functions.
name: math_f32
sizes: {n: 256}
buffers:
  special:
    type: f32
    shape: [12]
    init: {values: [0.0, -0.0, 1, -1, 0.5, -2.5, 8, 1.0e-40, 3.0e+38, .inf, -.inf, .nan]}
  drawn: {type: f32, shape: [n, 2], init: {uniform: [-8, 8]}}
  exact: {type: f32, shape: [20, n]}
  within3: {type: f32, shape: [10, n]}
  within4: {type: f32, shape: [13, n]}
  within6: {type: f32, shape: [5, n]}
  within16: {type: f32, shape: [5, n]}
  extended: {type: f32, shape: [10, n]}
steps:
  - kernel: standard<float>
    source: math.hip
    threads: [n]
    block: [64]
    args: [special, drawn, exact, within3, within4, within6, within16]
  - {kernel: extended<float>, source: math.hip, threads: [n], block: [64], args: [special, drawn, extended]}
outputs:
  exact: {exact: true}
  within3: {ulp: 3}
  within4: {ulp: 4}
  within6: {ulp: 6}
  within16: {ulp: 16}
  extended: {ulp: 16}
