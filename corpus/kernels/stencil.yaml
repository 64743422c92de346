# A 3-D grid, a struct argument that holds a pointer, and a constant variable.
name: stencil
sizes: {width: 27, height: 18, depth: 13, rounds: 4}
buffers:
  heat: {type: f32, shape: [depth, height, width], init: {uniform: [0, 1]}}
  next: {type: f32, shape: [depth, height, width]}
  weights: {type: f32, shape: [4], init: {values: [0.4, 0.15, 0.1, 0.05]}}
steps:
  - for: {round: rounds}
    steps:
      - kernel: diffuse
        source: stencil.hip
        block: [8, 4, 4]
        threads: [width, height, depth]
        symbols: {weights: weights}
        args: [{struct: [{i32: width}, {i32: height}, {i32: depth}, heat]}, next]
      - {copy: next, to: heat}
outputs:
  heat: {}
