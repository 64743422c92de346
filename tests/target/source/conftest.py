"""Runs the kernels of a file in this folder, against values worked out in the test."""

from pathlib import Path

import numpy as np
import pytest

from harness import TARGET


@pytest.fixture
def expect_of_file(reprise):
    """Each step is a kernel, its block and its arguments. Outputs must be equal."""

    def run(source, steps, inputs, outputs, **top_level):
        reprise.write(source, Path(__file__).with_name(source).read_text())
        buffers = {}
        for name, array in {**outputs, **inputs}.items():
            np.save(reprise / f"{name}.npy", array)
            buffers[name] = {"type": f"{array.dtype.kind}{8 * array.dtype.itemsize}",
                             "shape": list(array.shape)}
            if name in inputs:
                buffers[name]["init"] = {"file": f"{name}.npy"}
        for name, array in outputs.items():
            np.save(reprise / f"{name}_expected.npy", array)
        program = {
            "buffers": buffers,
            "steps": [{"kernel": kernel, "source": source, "grid": 1, "block": block, "args": args,
                       "options": "-ffp-contract=off"} for kernel, block, args in steps],
            "outputs": {name: {"exact": True, "expect": f"{name}_expected.npy"}
                        for name in outputs},
            **top_level}
        target = "ref" if TARGET == "cpu" else TARGET
        run = reprise.run("check", "--target", target, reprise.write("program.yaml", program))
        assert run.outcome(target) in [(0, "close"), (0, "exact")], run.err

    return run
