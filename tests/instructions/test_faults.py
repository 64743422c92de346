"""What ref says of kernels that misuse copies, barriers and PTX."""

import re
from pathlib import Path

import numpy as np
import pytest

HERE = Path(__file__).parent


@pytest.mark.once
def test_each_fault_is_found(reprise):
    source = (HERE / "faults.cu").read_text()
    reprise.write("faults.cu", source)
    reprise.write("checks.h", (HERE / "checks.h").read_text())
    np.save(reprise / "x.npy", np.arange(64, dtype=np.int32))
    cases = re.findall(r"case (\d+): // (\w+):? ?(.*)", source)
    programs = [reprise.write(f"case{number}.yaml", {
        "buffers": {"x": {"init": {"file": "x.npy"}}, "y": {"type": "i32", "shape": [64]}},
        "steps": [{"kernel": "k", "source": "faults.cu", "block": 64, "grid": 1,
                   "args": ["x", "y", {"i32": int(number)}]}],
        "outputs": {"y": {"exact": True, "expect": "x.npy"}}}) for number, _, _ in cases]
    results = reprise.run("check", "--target", "ref", "--jobs", 1, *programs).results
    assert len(results) == len(cases) > 1
    for (number, verdict, words), result in zip(cases, results):
        assert result["verdict"] == verdict and words in result.get("reason", ""), (number, result)
