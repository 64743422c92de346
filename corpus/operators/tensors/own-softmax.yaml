# A kernel with barriers and shared memory, against the operator's answer and bound.
name: tensor-own-softmax
buffers:
  x: {type: f32, shape: [7, 333], init: {normal: [0, 4]}}
  y: {type: f32, shape: [7, 333]}
  want: {type: f32, shape: [7, 333]}
steps:
  - {kernel: row_softmax, source: own_kernels.hip, block: [64], grid: [7],
     args: [x, y, {u32: 333}]}
  - {op: Softmax, in: [x], out: [want]}
outputs:
  y: {expect: {buffer: want}}
