# CUDA's intrinsics for half and bfloat16. Some inputs lie a hair from a tie, where a second
# rounding would show. The functions get the 2 ULP that OpenCL allows those of half.
name: narrow_intrinsics
wave: 32
sizes: {n: 256}
buffers:
  reals:
    type: f64
    shape: [16]
    init:
      values: [0.0, -0.0, 0.3, -1.5, 1.0625, 1.00048828125001, 1.00390625000001, 1.0e-7, -1.0e-39,
               1.0e-30, 17.0, 65520, -3.0e+9, 3.4e+38, .inf, .nan]
  integers:
    type: i64
    shape: [8]
    init: {values: [0, -257, 2049, 65519, -65521, 16842752, 4629700416936869888, -9223372036854775807]}
  half_table: {type: f16, shape: [35, n]}
  half_wholes: {type: i64, shape: [22, n]}
  half_sums: {type: f16, shape: [4], init: {fill: 0}}
  bfloat_table: {type: bf16, shape: [35, n]}
  bfloat_wholes: {type: i64, shape: [22, n]}
  bfloat_sums: {type: bf16, shape: [4], init: {fill: 0}}
  half_functions: {type: f16, shape: [10, n]}
  bfloat_functions: {type: bf16, shape: [10, n]}
steps:
  - {kernel: halves, source: narrow_intrinsics.cu, threads: [n], block: [64], args: [reals, integers, half_table, half_wholes, half_sums]}
  - {kernel: bfloats, source: narrow_intrinsics.cu, threads: [n], block: [64], args: [reals, integers, bfloat_table, bfloat_wholes, bfloat_sums]}
  - {kernel: functions<__half>, source: narrow_intrinsics.cu, threads: [n], block: [64], args: [half_functions]}
  - {kernel: functions<__nv_bfloat16>, source: narrow_intrinsics.cu, threads: [n], block: [64], args: [bfloat_functions]}
outputs:
  half_functions: {ulp: 2}
  bfloat_functions: {ulp: 2}
  half_table: {exact: true}
  half_wholes: {}
  half_sums: {exact: true}
  bfloat_table: {exact: true}
  bfloat_wholes: {}
  bfloat_sums: {exact: true}
