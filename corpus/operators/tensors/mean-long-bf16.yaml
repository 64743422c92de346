# A 16-bit accumulator stalls on these rows.
name: tensor-mean-long-bf16
buffers:
  x: {type: bf16, shape: [4, 65537], init: {uniform: [1, 3]}}
  y: {type: bf16, shape: [4, 1]}
steps:
  - {op: ReduceMean, in: [x], out: [y], with: {axes: [1]}}
outputs:
  y: {}
