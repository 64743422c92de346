# Waiting for a wave and waiting for the block, at the same time.
name: one_wave
buffers:
  in: {type: i32, shape: [3, 208], init: {uniform: [-1000, 1000]}}
  out: {type: i32, shape: [3, 208]}
steps:
  - {kernel: centre, source: one_wave.hip, grid: [3], block: [208], args: [in, out]}
outputs: {out: {}}
