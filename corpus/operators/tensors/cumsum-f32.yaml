# One element more than three full levels of the scan, in both directions.
name: tensor-cumsum-f32
buffers:
  x: {type: f32, shape: [4097], init: {uniform: [0, 1]}}
  axis: {type: i32, shape: [], init: {values: [0]}}
  forward: {type: f32, shape: [4097]}
  backward: {type: f32, shape: [4097]}
steps:
  - {op: CumSum, in: [x, axis], out: [forward]}
  - {op: CumSum, in: [x, axis], out: [backward], with: {exclusive: 1, reverse: 1}}
outputs:
  forward: {}
  backward: {}
