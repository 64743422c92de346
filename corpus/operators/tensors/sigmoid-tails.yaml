# Far enough out that exp overflows one way and is subnormal the other.
name: tensor-sigmoid-tails
buffers:
  x_f16: {type: f16, shape: [1001], init: {uniform: [-20, 20]}}
  y_f16: {type: f16, shape: [1001]}
  x_f32: {type: f32, shape: [1001], init: {uniform: [-110, 110]}}
  y_f32: {type: f32, shape: [1001]}
  x_f64: {type: f64, shape: [1001], init: {uniform: [-760, 760]}}
  y_f64: {type: f64, shape: [1001]}
steps:
  - {op: Sigmoid, in: [x_f16], out: [y_f16]}
  - {op: Sigmoid, in: [x_f32], out: [y_f32]}
  - {op: Sigmoid, in: [x_f64], out: [y_f64]}
outputs:
  y_f16: {}
  y_f32: {}
  y_f64: {}
