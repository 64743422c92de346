# A float that does not fit an integer gives the nearest limit, and NaN gives 0. Not so on x86.
name: saturation
buffers:
  values:
    type: f32
    shape: [20]
    init:
      values: [0.0, 0.5, -0.5, 1.5, 2.5, -1, -2.5, 0.999, 2147483520, 2147483648, -2147483648,
               -2147483904, 4294967040, 4294967296, 1.0e+20, -1.0e+20, 1.0e-40, .inf, -.inf, .nan]
  ints: {type: i32, shape: [9, 20]}
  unsigneds: {type: u32, shape: [4, 20]}
  units: {type: f32, shape: [1, 20]}
steps:
  - {kernel: saturate, source: saturation.hip, grid: [1], block: [20], args: [values, ints, unsigneds, units]}
outputs: {ints: {}, unsigneds: {}, units: {exact: true}}
