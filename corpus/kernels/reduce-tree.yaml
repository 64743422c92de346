# Additions in a fixed order, with no product to fuse: every target gives the same bits.
name: reduce-tree
sizes: {n: 50021, blocks: 24}
buffers:
  x: {type: f32, shape: [n], init: {normal: [0, 1]}}
  partial_sums: {type: f32, shape: [blocks]}
  sum: {type: f32, shape: []}
  keys: {type: i64, shape: [n], init: {uniform: [-4000000000000000000, 4000000000000000000]}}
  partial_maxima: {type: i64, shape: [blocks]}
  maximum: {type: i64, shape: []}
steps:
  - kernel: reduce<float, add>
    source: reduce.hip
    block: [128]
    grid: [blocks]
    args: [x, partial_sums, {u32: n}, {f32: 0}]
  - kernel: reduce<float, add>
    source: reduce.hip
    block: [128]
    grid: [1]
    args: [partial_sums, sum, {u32: blocks}, {f32: 0}]
  - kernel: reduce<long long, larger>
    source: reduce.hip
    block: [128]
    grid: [blocks]
    args: [keys, partial_maxima, {u32: n}, {i64: -4000000000000000000}]
  - kernel: reduce<long long, larger>
    source: reduce.hip
    block: [128]
    grid: [1]
    args: [partial_maxima, maximum, {u32: blocks}, {i64: -4000000000000000000}]
outputs:
  partial_sums: {exact: true}
  sum: {exact: true}
  maximum: {}
