"""8-bit floats and PyTorch's types."""

import numpy as np
import pytest

pytestmark = pytest.mark.once

# The bits of the fraction, the least normal exponent, and the largest number.
E4M3, E5M2, E4M3_FNUZ, E5M2_FNUZ = (3, -6, 448), (2, -14, 57344), (3, -7, 240), (2, -15, 57344)
HALF, BFLOAT16 = (10, -14, 65504), (7, -126, (2 - 2**-7) * 2.0**127)


def rounded(x, kind, too_large=np.inf, infinite=None):
    fraction, least, largest = kind
    x = np.asarray(x, np.float64)
    step = 2.0**(np.maximum(np.frexp(x)[1] - 1, least) - fraction)
    near = np.rint(x / step) * step
    near = np.where(np.abs(near) > largest, np.copysign(too_large, x), near)
    near = near if infinite is None else np.where(np.isinf(x), np.copysign(infinite, x), near)
    return near + 0.0 if kind in (E4M3_FNUZ, E5M2_FNUZ) else near


def every_number_and_tie():
    grid = np.float32(np.outer(2.0**np.arange(-19, 18), np.arange(16, 32) / 16)).ravel()
    near = [np.nextafter(grid, np.float32(0)), grid, np.nextafter(grid, np.float32(np.inf))]
    x = np.concatenate([*near, np.float32([0, 1e-40, 1e30, np.inf, np.nan])])
    return np.concatenate([x, -x])


def arithmetic(pairs, kind):
    def narrow(x):
        return rounded(x, kind).astype(np.float32)

    a, b, wide = narrow(pairs[:, 0]), narrow(pairs[:, 1]), pairs[:, 1]
    return np.float32(np.broadcast_arrays(
        narrow(narrow(a * b) + a), a / wide, a.astype(np.float64) - 0.1, narrow(a * narrow(2049)),
        narrow(a * b), a < b, -a >= 1, np.abs(a), -kind[2], -np.inf))


def test_each_type_rounds_and_computes_as_its_library_does(expect_of_file):
    x = every_number_and_tie()
    stored = np.float32([
        rounded(x, E4M3, 448), rounded(x, E5M2, 57344), rounded(x, E4M3, 448), rounded(x, E5M2),
        rounded(x, E4M3, np.nan), rounded(x, E4M3_FNUZ, 240, np.nan),
        rounded(x, E5M2, 57344, np.inf), rounded(x, E4M3, 448), rounded(x, E5M2),
        rounded(x, E4M3_FNUZ, np.nan), rounded(x, E5M2_FNUZ, np.nan)])
    pairs = np.random.default_rng(1).uniform(-4, 4, (64, 2)).astype(np.float32)
    accessor = {"struct": ["pairs", *({"i32": number} for number in (64, 2, 2, 1))]}
    steps = [("round_each", 64, ["x", "stored", {"i32": x.size}]),
             ("at::native::arithmetic<at::Half>", 64, [accessor, "of_half"]),
             ("at::native::arithmetic<c10::BFloat16>", 64, [accessor, "of_bfloat"]),
             ("sums", 64, ["halves", "bfloats", "total", "z"]),
             ("extremes", 64, ["largest", "floats", "bytes", "product"]),
             ("shuffles", 64, ["shuffled"]), ("tuples", 1, ["tuples"])]
    t = np.arange(64)
    shuffled = np.int32(np.broadcast_arrays(t // 16 * 16 + 3, t - 2 * (t % 8 >= 2), t ^ 5,
                                            t + (t % 32 < 31), 0x2222))
    extremes = {"largest": np.float16([1, 49]), "floats": np.float32([-31.5, np.nan]),
                "bytes": np.int8([-60, -61, -62, -63]), "product": np.float64([256])}
    sums = {"halves": np.float16([16, 16]), "bfloats": np.uint16([0, 0x4300]),
            "total": np.int64([-64]), "z": np.float32([-64, 96])}
    expect_of_file("small_floats.cu", steps,
                   {"x": x, "pairs": pairs, **{name: 0 * sums[name] for name in sums},
                    **{name: np.ones_like(extremes[name]) for name in extremes}},
                   {"stored": stored, "of_half": arithmetic(pairs, HALF),
                    "of_bfloat": arithmetic(pairs, BFLOAT16), **sums, **extremes,
                    "shuffled": shuffled, "tuples": np.int32([1, 7, 34, 6, 0, 7, 1, 0, 1])})
