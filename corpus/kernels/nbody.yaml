name: nbody
sizes: {n: 320}
buffers:
  bodies: {type: f32, shape: [n, 4], init: {uniform: [0, 1]}}
  accelerations: {type: f32, shape: [n, 4]}
steps:
  - kernel: accelerate
    source: nbody.hip
    block: [64]
    threads: [n]
    args: [bodies, accelerations, {i32: n}, {f32: 0.01}]
outputs:
  accelerations: {}
