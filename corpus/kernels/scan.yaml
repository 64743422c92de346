name: scan
sizes: {n: {min: 1, max: 12289}}
buffers:
  x: {type: u32, shape: [n], init: {uniform: [0, 1000]}}
  y: {type: u32, shape: [n]}
  totals: {type: u32, shape: [(n + 255) / 256]}
steps:
  - kernel: scan_blocks
    source: scan.hip
    block: [256]
    threads: [n]
    shared: 256 * 4
    args: [x, y, totals, {u32: n}]
  - kernel: scan_blocks
    source: scan.hip
    block: [64]
    grid: [1]
    shared: 64 * 4
    args: [totals, totals, null, {u32: (n + 255) / 256}]
  - kernel: add_earlier_blocks
    source: scan.hip
    block: [256]
    threads: [n]
    args: [y, totals, {u32: n}]
outputs:
  y: {}
