"""Atomics, copies and the PTX that touches memory, in kernels that check their own results."""

import shutil
from pathlib import Path

import numpy as np
import pytest

from harness import TARGET

PORTABLE = "values ordering approximations accesses fill primitives"
OF_NVIDIA = "matrices numbered_barriers pipelines barriers mbarriers"
# On cpu, those for which its code is not ref's.
ON_TARGET = {"cpu": "accesses numbered_barriers fill primitives mbarriers", "hip": PORTABLE,
             "cuda": f"{PORTABLE} {OF_NVIDIA}"}


@pytest.mark.once
@pytest.mark.parametrize("source, kernels, target", [
    ("all.cu", f"{PORTABLE} {OF_NVIDIA} pairs", "ref"),
    ("all.cu", ON_TARGET[TARGET], TARGET),
    ("lockstep.cu", "volatile_accesses", "cuda" if TARGET == "cuda" else "ref"),
], ids=["ref", "target", "lockstep"])
def test_sound_kernels_pass(reprise, source, kernels, target):
    shutil.copytree(Path(__file__).parent, reprise.folder, dirs_exist_ok=True)
    np.save(reprise / "none.npy", np.full(128, -1, np.int32))
    kernels = kernels.split()
    reprise.write("p.yaml", {
        "wave": 32, "skip": {} if target == "ref" else {"ref": "it has a test of its own"},
        "buffers": {kernel: {"type": "i32", "shape": [128]} for kernel in kernels},
        "steps": [{"kernel": kernel, "source": source, "block": 64, "grid": 2, "args": [kernel]}
                  for kernel in kernels],
        "outputs": {kernel: {"exact": True, "expect": "none.npy"} for kernel in kernels}})
    run = reprise.run("check", "--target", target, "p.yaml")
    assert run.outcome(target) == (0, "close"), run.err
