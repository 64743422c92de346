"""Tokens with bricks, multigpu and callbacks: which are sound, and which each library takes."""

import numpy as np
import pytest

from bricks import ON_DEVICES, brick, token
from harness import TARGET

HEAD = "complex_forward_len_8_6_single_op_batch_1"
TOP, BOTTOM = brick([0, 0, 0], [1, 4, 6]), brick([0, 4, 0], [1, 8, 6], rank=1)
on_cuda = pytest.mark.skipif(TARGET != "cuda", reason="needs cuFFT")
on_gpu = pytest.mark.skipif(TARGET == "cpu", reason="needs a library with callbacks")


def outcomes(reprise, target, tokens):
    results = reprise.run("check", "--target", target, *tokens).results
    return [(it["verdict"], it["reason"]) for it in results if it["target"] == target]


def expect(reprise, target, verdict, cases):
    found = outcomes(reprise, target, cases)
    assert len(found) == len(cases)
    for (text, words), (actual, reason) in zip(cases.items(), found):
        assert actual == verdict and words in reason, (text, reason)


def test_a_bad_brick_is_named(reprise):
    real = "real_forward_len_8_6_single_op_batch_1"
    expect(reprise, "ref", "invalid", {
        f"{HEAD}_ifield_{TOP}_{brick([0, 3, 2], [1, 8, 6])}":
            "brick 1 of its input overlaps brick 0, from [0, 3, 2]",
        f"{HEAD}_ofield_{TOP}_{BOTTOM}_{TOP}": "brick 2 of its output overlaps brick 0",
        f"{HEAD}_ofield_{TOP}_{brick([0, 4, 0], [1, 7, 6])}":
            "the bricks of its output leave a gap from [0, 7, 0], beside brick 1",
        f"{HEAD}_ifield_{BOTTOM}": "leave a gap from [0, 0, 0], beside brick 0",
        f"{HEAD}_ifield_{TOP}_{brick([0, 4, 0], [1, 9, 6])}":
            "brick 1 of its input lies outside the transform: it goes from 4 to 9 on axis 1",
        f"{HEAD}_ifield_{brick([0, 0, 0], [2, 8, 6])}": "brick 0 of its input lies outside",
        f"{real}_ifield_{TOP}_{BOTTOM}_ofield_{TOP}_{BOTTOM}": "on axis 2, whose length is 4",
        f"{HEAD}_ifield_{TOP}_{brick([0, 4, 0], [1, 4, 6], strides=[1, 1, 1])}_{BOTTOM}":
            "brick 1 of its input is empty",
        f"{HEAD}_ifield_{TOP}_{brick([0, 4, 0], [1, 8, 6], strides=[0, 5, 1])}":
            "elements of brick 1 of its input overlap",
        f"{HEAD}_ifield_{TOP}_{brick([4, 0], [8, 6])}": "brick 1 of its input: 'lower' needs 3",
        f"{HEAD}_multigpu_4097": "at most 4096 devices"})


def test_what_no_library_takes(reprise):
    expect(reprise, "ref", "skipped", {
        f"{HEAD}_ifield_{TOP}_ifield_{BOTTOM}": "several fields",
        f"{HEAD}_ifield_{TOP}_{BOTTOM}_multigpu_2": "both multigpu and a field",
        f"{HEAD}_ifield_{brick([0, 0, 0], [1, 8, 6], strides=[0, 2**60, 1])}": "too little memory"})


def test_what_fftw_cannot_split(reprise):
    def cut(*cuts, kind="complex_forward", lengths=(8, 6, 4), **rest):
        return token(kind, lengths, *cuts, **rest)

    expect(reprise, "cpu", "skipped", {
        cut({1: 2}, {1: 2}): "give --mpi-launcher 'mpirun -n 2'",
        HEAD + "_multigpu_3": "give --mpi-launcher 'mpirun -n 3'",
        cut({1: 2, 2: 2}, {1: 4}): "the input's bricks are not",
        cut({1: 2}, {3: 2}): "the output's bricks are not",
        cut({0: 2}, {0: 2}, batch=2): "only slabs of the first or the second length",
        cut({1: [0, 3, 8]}, {2: 2}): "brick 1 of the input does not fit",
        cut({1: 2}, {1: [0, 5, 8]}): "one length in one way",
        cut({2: 2}, {1: 2}, kind="real_forward"): "the real side only on its first length",
        cut({1: 2}, {1: 2}, kind="real_forward", lengths=[8]): "real transform of one dimension",
        cut({1: 2}, {1: 2}, lengths=[8, 1, 4]): "a length of 1",
        cut({1: 4}, {1: 4}, places=[(0, 0), (0, 1), (1, 0), (1, 1)]): "each rank one slab",
        cut({1: 2}, {1: 2}) + "_scale": "(scale)",
        HEAD + "_CB": "FFTW has no callbacks (CB)"})


def test_one_brick_a_side_needs_no_mpi(reprise):
    whole = brick([0, 0, 0], [1, 8, 6], dev=1, strides=[0, 1, 9])
    unlike_its_output = "real_forward_len_9_3_8_single_ip_batch_1_ifield_" + brick(
        [0, 0, 0, 0], [1, 9, 3, 8], strides=[550, 50, 10, 1])
    tokens = [f"{HEAD}_ifield_{whole}", unlike_its_output]
    assert outcomes(reprise, "cpu", tokens) == [("close", "")] * 2


@pytest.mark.parametrize("text, scale, transform", [
    ("complex_inverse_len_6_5_double_op_batch_2_CB_scale", 0.1239 * 30, np.fft.ifft2),
    ("real_forward_len_6_5_double_ip_batch_2_JITCB", 1, np.fft.rfft2)])
def test_the_oracle_of_callbacks(reprise, text, scale, transform):
    assert reprise.run("record", text, "-o", "a.reprise", "--target", "ref").status == 0
    assert reprise.plain("extract", "a.reprise", "-o", "out").status == 0
    x, y = np.load(reprise / "out/inputs/x.npy"), np.load(reprise / "out/golden/ref/y.npy")
    assert np.abs(y - (scale * transform(x * 0.457813941) + 0.391504938)).max() < 1e-14


@on_gpu
def test_callbacks_run(reprise):
    tokens = [f"{kind}_{direction}_len_16_30_{rest}_batch_3_CB" for kind in ["complex", "real"]
              for direction in ["forward", "inverse"] for rest in ["single_op", "double_ip"]]
    assert outcomes(reprise, TARGET, tokens) == [("close", "")] * len(tokens)


@on_cuda
def test_every_way_that_cufft_cuts(reprise):
    thirds = [0, 12, 23, 34]
    tokens = [token("complex_forward", [256], {1: 2}, {1: 2}, ON_DEVICES, placement="ip"),
              token("complex_inverse", [34, 34], {1: thirds}, {1: thirds}, ON_DEVICES),
              token("real_forward", [32, 34, 40], {2: thirds}, {1: [0, 11, 22, 32]}, ON_DEVICES),
              token("real_inverse", [34, 64], {2: 3}, {1: thirds}, ON_DEVICES, "double"),
              token("real_forward", [50], {0: 2}, {0: 2}, ON_DEVICES, batch=5),
              "real_inverse_len_32_45_single_ip_batch_5_multigpu_3",
              "complex_forward_len_32_32_32_double_ip_batch_1_multigpu_4"]
    assert outcomes(reprise, "cuda", tokens) == [("close", "")] * len(tokens)


@on_cuda
def test_what_cufft_cannot_split(reprise):
    expect(reprise, "cuda", "skipped", {
        token("complex_forward", [64, 64], {1: 2}, {2: 2}): "cuFFTMp",
        token("complex_forward", [64, 64], {1: 2}, {2: 2}, ON_DEVICES, batch=2): "a batch only",
        token("complex_forward", [64, 64], {1: [0, 8, 64]}, {2: 2}, ON_DEVICES):
            "starts brick 1 of the input at 32",
        HEAD + "_multigpu_2": "does not take these lengths on 2 GPUs",
        HEAD + "_multigpu_2_CB": "callbacks (CB)"})
