# Two convolutions with a gate between them, pooling, and a classifier.
name: tensor-conv-net-f32
buffers:
  x: {type: f32, shape: [2, 3, 12, 12], init: {normal: [0, 1]}}
  w1: {type: f32, shape: [8, 3, 3, 3], init: {normal: [0, 0.2]}}
  b1: {type: f32, shape: [8], init: {normal: [0, 1]}}
  w2: {type: f32, shape: [12, 8, 3, 3], init: {normal: [0, 0.12]}}
  w3: {type: f32, shape: [12, 5], init: {normal: [0, 0.3]}}
  maps: {type: f32, shape: [2, 8, 12, 12]}
  gate: {type: f32, shape: [2, 8, 1, 1]}
  deep: {type: f32, shape: [2, 12, 5, 5]}
  pooled: {type: f32, shape: [2, 12]}
  y: {type: f32, shape: [2, 5]}
steps:
  - {op: Conv, in: [x, w1, b1], out: [maps], with: {pads: [1, 1, 1, 1]}}
  - {op: Relu, in: [maps], out: [maps]}
  - {op: ReduceMean, in: [maps], out: [gate], with: {axes: [2, 3]}}
  - {op: Sigmoid, in: [gate], out: [gate]}
  - {op: Mul, in: [maps, gate], out: [maps]}
  - {op: Conv, in: [maps, w2], out: [deep], with: {strides: [2, 2]}}
  - {op: ReduceMax, in: [deep], out: [pooled], with: {axes: [2, 3], keepdims: 0}}
  - {op: MatMul, in: [pooled, w3], out: [y]}
outputs:
  gate: {}
  deep: {}
  y: {}
