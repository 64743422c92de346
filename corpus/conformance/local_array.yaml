# A large array on each thread's stack.
name: local_array
buffers:
  in: {type: u32, shape: [128], init: {uniform: [0, 4294967295]}}
  out: {type: u32, shape: [128]}
steps:
  - {kernel: walk, source: local_array.hip, grid: [2], block: [64], args: [in, out]}
outputs: {out: {}}
