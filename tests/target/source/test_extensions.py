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


def assembly(a, b):
    lane = np.arange(64)
    halves = [a + b, a * b + a, a * b, np.maximum(a * b, a), np.minimum(a, 0),
              a.view(np.int16) + b.view(np.int16)]
    moved = lane // 4 * 4 + np.int32([2, 0, 3, 3])[lane % 4]
    return np.int32([*(pairs.view(np.int32)[:, 0] for pairs in halves),
                     np.where((lane // 16 != 1) & (lane % 16 < 12), moved, -1),
                     np.where(lane % 16 >= 3, lane - 3, 0) - 2 * lane,
                     np.where(lane < 63, (lane + 1) * lane, -1), np.where(lane >= 32, 30, -1),
                     lane + (a * b).sum(1)])


def newer_lanes():
    lane = np.arange(64)
    swaps = [np.where(lane & bit, *choices) for bit in (16, 32)
             for choices in [(100 + lane - bit, lane), (100 + lane, lane + bit)]]
    return np.int32([np.int32([12, 13, 14, 0, 0])[lane % 5], *swaps,
                     0x4380 + lane + lane % 2 - 0x40000000])


# The codes of 0.5, 1, 1.5, 2 and 3, and the number of bits.
NUMBERS = np.float64([0.5, 1, 1.5, 2, 3])
HALF, BFLOAT = ([0x3800, 0x3c00, 0x3e00, 0x4000, 0x4200], 16), \
    ([0x3f00, 0x3f80, 0x3fc0, 0x4000, 0x4040], 16)
E4M3, E5M2, E2M1 = ([0x30, 0x38, 0x3c, 0x40, 0x44], 8), ([0x38, 0x3c, 0x3e, 0x40, 0x42], 8), \
    ([1, 2, 3, 4, 5], 4)
PRODUCTS = [(4, 4, HALF, HALF), (16, 16, HALF, HALF), (32, 8, BFLOAT, BFLOAT),
            (16, 32, BFLOAT, BFLOAT), (32, 16, E4M3, E5M2), (16, 128, E4M3, E2M1),
            (32, 64, E2M1, E5M2)]


def factor(random, size, depth, kind):
    """Rows of random numbers, and each lane's 32 bytes as AMD's documents lay them out."""
    (codes, bits), lines = kind, 64 if size == 4 else size
    index, sign = random.integers(0, 5, (lines, depth)), random.integers(0, 2, (lines, depth))
    turns = 2 if depth >= 64 and bits == 8 else 1
    coded = (np.array(codes)[index] | sign << bits - 1).reshape(lines, turns, 64 // lines, -1)
    coded = coded.transpose(2, 0, 1, 3).reshape(64, -1)
    raw = np.uint8(coded[:, ::2] | coded[:, 1::2] << 4) if bits == 4 else \
        np.ascontiguousarray(coded, f"u{bits // 8}").view(np.uint8)
    return NUMBERS[index] * (1 - 2 * sign), np.pad(raw, [(0, 0), (0, 32 - raw.shape[1])])


def matrices(random, scales):
    registers, sums = [], np.zeros((len(PRODUCTS), 64, 16), np.float32)
    for out, (size, depth, *kinds) in zip(sums, PRODUCTS):
        (a, raw_a), (b, raw_b) = (factor(random, size, depth, kind) for kind in kinds)
        registers += [raw_a, raw_b]
        if depth >= 64:
            a, b = (x * np.repeat(2.0 ** (byte.reshape(-1, size).T - 127.0), 32, 1)
                    for x, byte in [(a, scales[0, :, 1]), (b, scales[1, :, 2])])
        for (i, j), value in np.ndenumerate(a @ b.T + 1):
            if size > 4:
                out[size * (i // 4) % 64 + j, i * size // 256 * 4 + i % 4] = value
            elif i // 4 == j // 4:
                out[j, i % 4] = value
    return np.array(registers), sums


def test_vectors_and_built_in_functions_mean_what_they_do_to_clang(expect_of_file):
    steps, inputs, outputs = [("vectors", 1, ["vectors"])], {}, {"vectors": VECTORS}
    if TARGET != "cuda":
        steps += [("lanes", 64, ["lanes"]), ("bounded", 3, ["data", "loaded"])]
        inputs["data"] = np.arange(1, 9, dtype=np.int32)
        outputs.update(lanes=lanes(), loaded=np.int32([1, 2, 3, 4] + [0] * 8),
                       data=np.int32([11, 12, 13, 14, 5, 6, 7, 8]))
        random = np.random.default_rng(0)
        halves = np.float16(random.choice([-7, -3, -2, 4, 5, 9], (2, 64, 2)))
        scales = np.uint8(random.integers(126, 129, (2, 64, 4)))
        registers, sums = matrices(random, scales)
        steps += [("assembly", 64, ["halves", "assembled"]), ("intrinsics", 4, ["data", "stored"]),
                  ("matrices", 64, ["registers", "sums"])]
        inputs.update(halves=halves, registers=registers, stored=np.ones(6, np.float32),
                      sums=0 * sums)
        outputs.update(assembled=assembly(*halves), stored=np.float32([122, 144, 0, 1, 7, 1]),
                       sums=sums)
        if TARGET == "hip":
            sums[3:] = 0
        else:
            steps += [("newer_matrices", 64, ["registers", "scales", "sums"]),
                      ("newer_lanes", 64, ["data", "swapped"])]
            inputs["scales"], outputs["swapped"] = scales, newer_lanes()
    expect_of_file("clang_only.hip", steps, inputs, outputs, wave=32 if TARGET == "cuda" else 64)
