# Threads that wait for each other with atomics and fences, and no barrier.
name: spin_wait
buffers:
  in: {type: u32, shape: [768], init: {uniform: [0, 4294967295]}}
  relayed: {type: u32, shape: [12]}
  partial: {type: u32, shape: [40]}
  finished: {type: u32, shape: [1], init: {fill: 0}}
  total: {type: u32, shape: [1]}
steps:
  - {kernel: relay, source: spin_wait.hip, grid: [3], block: [256], args: [in, relayed]}
  - {kernel: last_block, source: spin_wait.hip, grid: [40], block: [1], args: [in, partial, finished, total]}
outputs: {relayed: {}, finished: {}, total: {}}
