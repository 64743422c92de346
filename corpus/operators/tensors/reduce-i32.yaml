# Sums that wrap, means that round towards zero, and maxima below zero.
name: tensor-reduce-i32
buffers:
  x: {type: i32, shape: [19, 4099], init: {uniform: [-2147483648, -1]}}
  axes: {type: i64, shape: [1], init: {values: [1]}}
  sum: {type: i32, shape: [19, 1]}
  mean: {type: i32, shape: [19, 1]}
  max: {type: i32, shape: [19, 1]}
steps:
  - {op: ReduceSum, in: [x, axes], out: [sum]}
  - {op: ReduceMean, in: [x], out: [mean], with: {axes: [1]}}
  - {op: ReduceMax, in: [x], out: [max], with: {axes: [1]}}
outputs:
  sum: {}
  mean: {}
  max: {}
