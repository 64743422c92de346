# A thread that has returned counts as arrived at a barrier, and never runs again.
name: early_exit
buffers:
  in: {type: i32, shape: [384], init: {uniform: [-1000, 1000]}}
  visits: {type: i32, shape: [384], init: {fill: 0}}
  rounds: {type: i32, shape: [384], init: {fill: 0}}
  sums: {type: i32, shape: [3], init: {fill: -1}}
steps:
  - {kernel: fold, source: early_exit.hip, grid: [3], block: [128], args: [in, visits, rounds, sums]}
outputs: {visits: {}, rounds: {}, sums: {}}
