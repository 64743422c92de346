name: every
seed: 3
wave: 64
skip: {hip: "a reason"}
sizes: {n: {min: 1, max: 6}, m: [2, 3], k: (n + 1) * 2 % 5}
buffers:
  a: {init: {file: f32.npy}}
  b: &b {type: f32, shape: [2, 3], init: {values: [[1e-3, .5, -.inf], [.nan, 0x1p3, 2]]}}
  c: {<<: *b, init: {fill: 0}}
  d: {type: i8, shape: [n, m], init: {uniform: [-3, 3]}}
  e: {type: c64, shape: [], init: {normal: [0, 1]}}
steps:
  - for: {i: m}
    steps:
      - kernel: ns::f<float, 4>
        source: saxpy.hip
        options: [-DX=1, -O2]
        block: [4, 2]
        grid: [i + 1]
        shared: 16
        symbols: {table: d}
        args: [{buffer: a, offset: i}, null, {u32x2: [n, k]}, {struct: [{f16: 1}, b]}]
  - {copy: a, to: c}
  - {fill: d, value: 7}
  - {op: Math, in: [a], out: [c], with: {function: sin}}
outputs:
  a: {ulp: 2, expect: f32.npy}
  b: {atol: 1e-6, rtol: .01, expect: {buffer: c}}
  d: {exact: true}
