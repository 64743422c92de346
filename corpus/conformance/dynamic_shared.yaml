# extern __shared__ under several names, at two sizes.
name: dynamic_shared
buffers:
  in: {type: u32, shape: [384], init: {uniform: [0, 4294967295]}}
  small: {type: u32, shape: [4, 384]}
  large: {type: u32, shape: [4, 384]}
steps:
  - {kernel: aliases, source: dynamic_shared.hip, grid: [4], block: [96], shared: 512, args: [in, small, {i32: 128}]}
  - {kernel: aliases, source: dynamic_shared.hip, grid: [4], block: [96], shared: 60000, args: [in, large, {i32: 15000}]}
outputs: {small: {}, large: {}}
