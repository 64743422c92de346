# A volatile reduction with no barrier, which threads run one after another would get wrong.
name: lockstep
buffers:
  in: {type: i32, shape: [4, 128], init: {uniform: [-1000, 1000]}}
  sums: {type: i32, shape: [4]}
steps:
  - {kernel: sum, source: lockstep.hip, grid: [4], block: [128], args: [in, sums]}
outputs: {sums: {}}
