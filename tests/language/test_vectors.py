"""One value in braces, where HIP on AMD's GPUs gives what hipcc's constructors do."""

import numpy as np
import pytest

KERNEL = """template <class V> __device__ V of(int value) { return V{value}; }
__global__ void k(int4 *out) { %s }"""


@pytest.mark.parametrize("body, wave, values", [
    ("int4 v{3}; *out = v + of<int4>(4) + int4(1, 2, 3, 4.5) + int4{int3{2}.z, 0, 0, 0};",
     64, [10, 9, 10, 11]),
    ("int2 v(5); *out = int4(v.x, v.y, 1, 2) + int4{1};", 32, [6, 6, 2, 3]),
    ("int4 v = {0}, w[2] = {0}; int4 u{1, 2}; *out = v + w[1] + u;", 32, [1, 2, 0, 0]),
])
def test_constructors(expect, body, wave, values):
    expect(KERNEL % body, {}, {"out": np.int32(values)}, block=1, wave=wave, targets="ref")


def test_complex_functions_take_plain_vectors(expect):
    source = """#include <hip/hip_complex.h>
    __global__ void k(float2 *out) { *out = hipCmulf(make_float2(1, 2), float2{3}); }"""
    expect(source, {}, {"out": np.float32([-3, 9])}, block=1, wave=64)
