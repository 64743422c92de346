# Along a middle axis, with carries between the halves of a word.
name: tensor-cumsum-i64
buffers:
  x: {type: i64, shape: [2, 259, 3], init: {uniform: [-0x7fffffffffffffff, 0x7fffffffffffffff]}}
  axis: {type: i64, shape: [], init: {values: [-2]}}
  y: {type: i64, shape: [2, 259, 3]}
steps:
  - {op: CumSum, in: [x, axis], out: [y], with: {exclusive: 1}}
outputs:
  y: {}
