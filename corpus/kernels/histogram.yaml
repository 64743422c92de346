# The second input has few distinct values, so that its atomics collide.
name: histogram
sizes: {n: 65537}
buffers:
  spread: {type: u8, shape: [n], init: {uniform: [0, 255]}}
  crowded: {type: u8, shape: [n], init: {uniform: [7, 9]}}
  bins: {type: u32, shape: [2, 256]}
steps:
  - {fill: bins, value: 0}
  - kernel: histogram
    source: histogram.hip
    block: [256]
    grid: [12]
    args: [spread, {u32: n}, bins]
  - kernel: histogram
    source: histogram.hip
    block: [256]
    grid: [12]
    args: [crowded, {u32: n}, {buffer: bins, offset: 256}]
outputs:
  bins: {}
