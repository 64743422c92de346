# The hardware's max drops a NaN, and a maximum that starts from 0 misses negative rows.
name: tensor-max-nan-f32
buffers:
  x: {type: f32, shape: [6, 3],
      init: {values: [[.nan, 1, 2], [1, .nan, 2], [1, 2, .nan], [-3, -1, -2],
                      [-.inf, -.inf, -.inf], [-0.0, 0, -0.0]]}}
  y: {type: f32, shape: [6]}
steps:
  - {op: ReduceMax, in: [x], out: [y], with: {axes: [-1], keepdims: 0}}
outputs:
  y: {}
