"""What ends a launch, and what is said about it."""

import numpy as np
import pytest


@pytest.mark.parametrize("statement, target, verdict, words", [
    ("*out = *in;", "cpu", "skipped", "k.hip:3 converts a float"),
    ("*out = (unsigned char)*in;", "ref", "skipped", "k.hip:3 converts a float"),
    ("*out = 1u << (31 + (*in > 0));", "ref", "skipped", "k.hip:3 shifts by a count"),
    ("*out = 7 / (*in < 0);", "ref", "skipped", "k.hip:3 divides an integer by zero"),
    ("int4 v{7}; *out = v.w;", "cpu", "skipped", "k.hip:3: int4 from one value"),
    ("*out = [](float x) -> int { if (x < 0) return 7; }(*in);", "cpu", "skipped",
     "k.hip:3: a function ends without returning"),
    ("typedef int four __attribute__((ext_vector_type(4))); four v = 7; *out = v.zw.x;", "cpu",
     "skipped", "a member of a vector of Clang's own … k.hip:3:"),
    ("*out = clock64();", "ref", "skipped", "clock"),
    ("*out = (long)malloc(4);", "ref", "skipped", "malloc"),
    ("assert(*in < 5);", "cpu", "crash", "k.hip:3: assertion `*in < 5` failed"),
    ("*out = __shfl_sync(1, 7, 0, 12);", "ref", "mismatch", "width 12"),
])
def test_ending(launch, statement, target, verdict, words):
    source = f"\n__global__ void k(const float *in, int *out) {{\n{statement}\n}}"
    results = launch(source, {"in": np.float32([1e20])}, {"out": np.int32([7])}, block=1,
                     targets=target)
    assert results[target]["verdict"] == verdict, results
    for part in words.split(" … "):
        assert part in results[target]["reason"]
