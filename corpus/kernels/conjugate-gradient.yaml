name: conjugate-gradient
sizes: {side: 30, iterations: 20}
buffers:
  x: {type: f64, shape: [side, side], init: {fill: 0}}
  r: {type: f64, shape: [side, side], init: {normal: [0, 1]}}
  p: {type: f64, shape: [side, side]}
  ap: {type: f64, shape: [side, side]}
  pap: {type: f64, shape: []}
  residuals: {type: f64, shape: [iterations + 1]}
steps:
  - {copy: r, to: p}
  - kernel: dot
    source: conjugate_gradient.hip
    block: [128]
    grid: [1]
    args: [r, r, residuals, {i32: side * side}]
  - for: {k: iterations}
    steps:
      - kernel: apply
        source: conjugate_gradient.hip
        block: [128]
        threads: [side * side]
        args: [p, ap, {i32: side}]
      - kernel: dot
        source: conjugate_gradient.hip
        block: [128]
        grid: [1]
        args: [p, ap, pap, {i32: side * side}]
      - kernel: advance
        source: conjugate_gradient.hip
        block: [128]
        threads: [side * side]
        args: [x, r, p, ap, {buffer: residuals, offset: k}, pap, {i32: side * side}]
      - kernel: dot
        source: conjugate_gradient.hip
        block: [128]
        grid: [1]
        args: [r, r, {buffer: residuals, offset: k + 1}, {i32: side * side}]
      - kernel: turn
        source: conjugate_gradient.hip
        block: [128]
        threads: [side * side]
        args: [p, r, {buffer: residuals, offset: k}, {i32: side * side}]
outputs:
  x: {}
  # They fall by many orders of magnitude, so each is held to its own size.
  residuals: {atol: 0, rtol: 1e-12}
