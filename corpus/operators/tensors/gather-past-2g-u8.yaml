# Elements beyond index 2^31, which a 32-bit offset cannot reach. Needs 2 GiB.
name: tensor-gather-past-2g-u8
buffers:
  x: {type: u8, shape: [0x800002, 256]}
  rows: {type: i32, shape: [4], init: {values: [0, 0x7fffff, 0x800000, -1]}}
  y: {type: u8, shape: [4, 256]}
steps:
  - {kernel: mark_rows, source: own_kernels.hip, block: [256], grid: [4],
     args: [x, rows, {u32: 0x800002}]}
  - {op: Gather, in: [x, rows], out: [y]}
outputs:
  y: {}
