# Two modules with the same names in them keep their own code and data.
name: same_name
buffers:
  first: {type: i32, shape: [8]}
  second: {type: i32, shape: [8]}
steps:
  - {kernel: scale, source: same_name.hip, options: [-DFACTOR=3], grid: [1], block: [8], args: [first]}
  - {kernel: scale, source: same_name.hip, options: [-DFACTOR=7], grid: [1], block: [8], args: [second]}
outputs: {first: {}, second: {}}
