# C++17, namespaces, templates, a struct argument, recursion, printf and assert.
name: templates
buffers:
  values: {type: i32, shape: [96], init: {uniform: [-1000, 1000]}}
  narrow: {type: i32, shape: [6, 96]}
  wide: {type: i64, shape: [6, 96]}
steps:
  - kernel: shapes::apply<int, 3>
    source: templates.hip
    grid: [2]
    block: [4, 4, 3]
    args: [{struct: [{i8: -1}, values, {i16: 2}, {i64: 0}]}, narrow]
  - kernel: shapes::apply<long long, 5>
    source: templates.hip
    grid: [2]
    block: [48]
    args: [{struct: [{i8: 3}, values, {i16: 5}, {i64: -5000000000}]}, wide]
outputs: {narrow: {}, wide: {}}
