# A mask gives exact zeros, and a row that is all masked gives NaN.
name: tensor-softmax-masked-f16
buffers:
  x: {type: f16, shape: [9, 4, 4], init: {normal: [0, 3]}}
  mask: {type: f16, shape: [4, 4],
      init: {values: [[-.inf, -.inf, -.inf, -.inf], [0, -.inf, -.inf, -.inf],
                      [-.inf, 0, -60000, 0], [0, 0, 0, 0]]}}
  masked: {type: f16, shape: [9, 4, 4]}
  y: {type: f16, shape: [9, 4, 4]}
steps:
  - {op: Add, in: [x, mask], out: [masked]}
  - {op: Softmax, in: [masked], out: [y]}
outputs:
  y: {}
