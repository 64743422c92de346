# A file with main(), <<<>>>, host headers and a header of its own; a kernel that never synchronises.
name: whole_file
sizes: {n: 1001}
buffers:
  start: {type: u32, shape: [n], init: {uniform: [0, 4294967295]}}
  steps: {type: i32, shape: [n]}
steps:
  - {kernel: count_steps, source: whole_file.cu, grid: [3], block: [128], args: [start, steps, {i32: n}]}
outputs: {steps: {}}
