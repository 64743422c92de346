# A 16-bit accumulator stalls on these rows, and their sums overflow f16.
name: tensor-mean-long-f16
buffers:
  x: {type: f16, shape: [4, 65537], init: {uniform: [1, 3]}}
  y: {type: f16, shape: [4, 1]}
steps:
  - {op: ReduceMean, in: [x], out: [y], with: {axes: [1]}}
outputs:
  y: {}
