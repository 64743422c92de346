# A matrix from a file, with empty rows, times a normal vector and a subnormal one.
name: spmv-hermitian
buffers:
  x: {type: c128, shape: [7], init: {uniform: [-1, 1]}}
  y: {type: c128, shape: [7]}
  tiny_x: {type: c64, shape: [7], init: {uniform: [-1e-39, 1e-39]}}
  tiny_y: {type: c64, shape: [7]}
steps:
  - {op: SpMV, in: [x], out: [y], with: {matrix: spmv-hermitian.mtx}}
  - {op: SpMV, in: [tiny_x], out: [tiny_y], with: {matrix: spmv-hermitian.mtx}}
outputs: {y: {}, tiny_y: {}}
