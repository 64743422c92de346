# half and half2: ties, overflow, subnormals and NaN. OpenCL allows the functions 2 ULP.
name: half
sizes: {n: 256}
buffers:
  values:
    type: f32
    shape: [16]
    init:
      values: [0.0, -0.0, 1, -1.5, 0.1, 2.5, 1.00048828125, 1.00146484375, 3.0e-8, -6.0e-5, 333.3,
               65519, 65520, -9.77, -.inf, .nan]
  exact: {type: f16, shape: [12, n]}
  pairs: {type: f16, shape: [8, n, 2]}
  near: {type: f16, shape: [8, n]}
  tests: {type: i32, shape: [7, n]}
steps:
  - {kernel: halves, source: half.hip, grid: [1], block: [n], args: [values, exact, pairs, near, tests]}
outputs: {exact: {exact: true}, pairs: {exact: true}, near: {ulp: 2}, tests: {}}
