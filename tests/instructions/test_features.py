"""Atomics, copies and the PTX that touches memory, in kernels that check their own results."""

import shutil
from pathlib import Path

import numpy as np
import pytest

from harness import TARGET

PORTABLE = "values ordering accesses fill primitives"
OF_NVIDIA = "matrices numbered_barriers pipelines barriers mbarriers"


@pytest.mark.once
@pytest.mark.parametrize("source, kernels, target", [
    ("all.cu", f"{PORTABLE} {OF_NVIDIA}", "ref"),
    ("all.cu", PORTABLE if TARGET == "hip" else f"{PORTABLE} {OF_NVIDIA}", TARGET),
    ("lockstep.cu", "volatile_accesses", "ref" if TARGET != "cuda" else "ref,cuda"),
])
def test_sound_kernels_pass(reprise, source, kernels, target):
    shutil.copytree(Path(__file__).parent, reprise.folder, dirs_exist_ok=True)
    np.save(reprise / "none.npy", np.full(128, -1, np.int32))
    kernels = kernels.split()
    reprise.write("p.yaml", {
        "wave": 32,
        "buffers": {kernel: {"type": "i32", "shape": [128]} for kernel in kernels},
        "steps": [{"kernel": kernel, "source": source, "block": 64, "grid": 2, "args": [kernel]}
                  for kernel in kernels],
        "outputs": {kernel: {"exact": True, "expect": "none.npy"} for kernel in kernels}})
    run = reprise.run("check", "--target", target, "p.yaml")
    assert run.status == 0 and set(run.column("verdict")) == {"close"}, run.err
