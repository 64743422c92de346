"""Programs of several kernels, so that one compilation serves many checks."""

from pathlib import Path

import numpy as np
import pytest

from harness import TARGET

HERE = Path(__file__).parent


@pytest.fixture
def self_checks(reprise):
    """Each thread of each kernel must store -1, for "no check failed"."""

    def run(name, kernels, targets=f"ref,{TARGET}", block=64, grid=2):
        for file in name, "checks.h":
            reprise.write(file, (HERE / file).read_text())
        np.save(reprise / "none.npy", np.full(block * grid, -1, np.int32))
        reprise.write("p.yaml", {
            "buffers": {kernel: {"type": "i32", "shape": [block * grid]} for kernel in kernels},
            "steps": [{"kernel": kernel, "source": name, "block": block, "grid": grid,
                       "args": [kernel]} for kernel in kernels],
            "outputs": {kernel: {"exact": True, "expect": "none.npy"} for kernel in kernels}})
        checked = reprise.run("check", "--target", targets, "p.yaml")
        assert checked.column("verdict") == ["close"] * len(targets.split(",")), checked.err

    return run
