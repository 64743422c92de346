name: black-scholes
sizes: {n: 3001}
buffers:
  spot: {type: f64, shape: [n], init: {uniform: [50, 150]}}
  strike: {type: f64, shape: [n], init: {uniform: [50, 150]}}
  years: {type: f64, shape: [n], init: {uniform: [0.25, 10]}}
  call: {type: f64, shape: [n]}
steps:
  - kernel: price
    source: black_scholes.hip
    block: [128]
    threads: [n]
    args: [spot, strike, years, call, {f64: 0.02}, {f64: 0.3}, {i32: n}]
outputs:
  call: {}
