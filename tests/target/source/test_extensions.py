"""What only Clang, nvcc or AMD's GPUs have, on the other targets."""

import numpy as np
import pytest

from harness import TARGET

pytestmark = pytest.mark.once

VECTORS = np.int32([26, 20, 15, 144, 15, 2, -6, 0x40000000])


def lanes():
    lane = np.arange(64)
    x, place, row = 100 + lane, lane % 16, lane // 16 * 16
    return np.int32(np.broadcast_arrays(
        np.where(lane >= 5, 105, -1), 140, x[::-1], x[lane ^ 1],
        np.where(place >= 2, x - 2, 0), np.where(place < 13, x + 3, -1),
        np.where(place // 4 % 2 == 0, x[row + (place - 4) % 16], -1),
        np.where(lane > 0, x - 1, -1), np.roll(x, -1), x[lane ^ 7],
        np.where(row % 32 == 16, x[row - 1], -1), np.where(lane >= 32, 131, -1),
        np.int32([0, 1, 2, 3, 4, 5, 6, 0x87, 0, 0, 0, 255, 0, 255, 255, 255])[place],
        np.clip(lane, 10, 40), 6 * lane + 7, 0x180000000 >> lane % 32 & 0xffff))


def test_vectors_and_built_in_functions_mean_what_they_do_to_clang(expect_of_file):
    steps, inputs, outputs = [("vectors", 1, ["vectors"])], {}, {"vectors": VECTORS}
    if TARGET != "cuda":
        steps += [("lanes", 64, ["lanes"]), ("bounded", 3, ["data", "loaded"])]
        inputs["data"] = np.arange(1, 9, dtype=np.int32)
        outputs.update(lanes=lanes(), loaded=np.int32([1, 2, 3, 4] + [0] * 8),
                       data=np.int32([11, 12, 13, 14, 5, 6, 7, 8]))
    expect_of_file("clang_only.hip", steps, inputs, outputs, wave=32 if TARGET == "cuda" else 64)
