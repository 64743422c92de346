# 2^11 keys in 66 launches.
name: bitonic-sort
buffers:
  keys: {type: i32, shape: [2048], init: {uniform: [-2147483648, 2147483647]}}
steps:
  - for: {stage: 11}
    steps:
      - for: {pass: stage + 1}
        steps:
          - kernel: exchange
            source: bitonic_sort.hip
            block: [256]
            threads: [2048]
            args: [keys, {u32: stage}, {u32: pass}]
outputs:
  keys: {}
