name: saxpy
sizes: {n: {min: 1, max: 10007}}
buffers:
  x: {type: f32, shape: [n], init: {uniform: [-1, 1]}}
  y: {type: f32, shape: [n], init: {normal: [0, 1]}}
steps:
  - kernel: saxpy
    source: saxpy.hip
    block: [256]
    threads: [n]
    args: [{f32: 2.5}, x, y, {u32: n}]
outputs:
  y: {}
