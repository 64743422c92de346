# Empty rows give the identity, and no rows launch nothing.
name: tensor-empty-f32
buffers:
  x: {type: f32, shape: [3, 0]}
  axes: {type: i64, shape: [1], init: {values: [1]}}
  bias: {type: f32, shape: [3, 1], init: {normal: [0, 1]}}
  sum: {type: f32, shape: [3, 1]}
  shifted: {type: f32, shape: [3, 1]}
  mean: {type: f32, shape: [3, 1]}
  max: {type: f32, shape: [3, 1]}
  soft: {type: f32, shape: [3, 0]}
steps:
  - {op: ReduceSum, in: [x, axes], out: [sum]}
  - {op: Add, in: [sum, bias], out: [shifted]}
  - {op: ReduceMean, in: [x], out: [mean], with: {axes: [1]}}
  - {op: ReduceMax, in: [x], out: [max], with: {axes: [1]}}
  - {op: Softmax, in: [x], out: [soft]}
outputs:
  shifted: {}
  mean: {}
  max: {}
  soft: {}
