# One long row of odd length, as at the end of a language model.
name: tensor-softmax-vocabulary-bf16
buffers:
  x: {type: bf16, shape: [1, 50257], init: {normal: [0, 2]}}
  all: {type: bf16, shape: [1, 50257]}
  picks: {type: i32, shape: [1024], init: {uniform: [-50257, 50256]}}
  y: {type: bf16, shape: [1, 1024]}
steps:
  - {op: Softmax, in: [x], out: [all]}
  - {op: Gather, in: [all, picks], out: [y], with: {axis: 1}}
outputs:
  y: {}
