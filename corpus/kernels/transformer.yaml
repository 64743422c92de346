# One pre-norm transformer block, 64 wide, in bf16.
name: transformer
sizes: {tokens: {min: 1, max: 48}}
buffers:
  x: {type: bf16, shape: [tokens, 64], init: {normal: [0, 1]}}
  qkv_weights: {type: bf16, shape: [64, 192], init: {normal: [0, 0.125]}}
  out_weights: {type: bf16, shape: [64, 64], init: {normal: [0, 0.125]}}
  up_weights: {type: bf16, shape: [64, 256], init: {normal: [0, 0.125]}}
  down_weights: {type: bf16, shape: [256, 64], init: {normal: [0, 0.0625]}}
  normed: {type: bf16, shape: [tokens, 64]}
  qkv: {type: bf16, shape: [tokens, 3, 64]}
  attended: {type: bf16, shape: [tokens, 64]}
  middle: {type: bf16, shape: [tokens, 64]}
  hidden: {type: bf16, shape: [tokens, 256]}
  y: {type: bf16, shape: [tokens, 64]}
steps:
  - {kernel: layer_norm, source: transformer.hip, block: [64], grid: [tokens], args: [x, normed]}
  - kernel: linear<false>
    source: transformer.hip
    block: [64]
    grid: [3, tokens]
    args: [normed, qkv_weights, null, qkv, {i32: 64}]
  - kernel: attention
    source: transformer.hip
    block: [64]
    grid: [tokens, 4]
    args: [qkv, attended, {i32: 16}]
  - kernel: linear<false>
    source: transformer.hip
    block: [64]
    grid: [1, tokens]
    args: [attended, out_weights, x, middle, {i32: 64}]
  - kernel: layer_norm
    source: transformer.hip
    block: [64]
    grid: [tokens]
    args: [middle, normed]
  - kernel: linear<true>
    source: transformer.hip
    block: [64]
    grid: [4, tokens]
    args: [normed, up_weights, null, hidden, {i32: 64}]
  - kernel: linear<false>
    source: transformer.hip
    block: [64]
    grid: [1, tokens]
    args: [hidden, down_weights, middle, y, {i32: 256}]
outputs:
  attended: {}
  y: {}
