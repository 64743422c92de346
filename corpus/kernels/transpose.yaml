name: transpose
sizes: {width: 101, height: 75}
buffers:
  image: {type: u16, shape: [height, width], init: {uniform: [0, 65535]}}
  turned: {type: u16, shape: [width, height]}
steps:
  - kernel: transpose
    source: transpose.hip
    block: [32, 8]
    grid: [(width + 31) / 32, (height + 31) / 32]
    args: [image, turned, {u32x2: [width, height]}]
outputs:
  turned: {}
