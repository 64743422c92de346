# Complex numbers and named constants. Products may be fused, so the default rule applies.
name: complex
buffers:
  in: {type: c64, shape: [64], init: {normal: [0, 1]}}
  table: {type: c64, shape: [7, 64]}
steps:
  - {kernel: arithmetic, source: complex.cu, grid: [1], block: [64], args: [in, table]}
outputs: {table: {}}
