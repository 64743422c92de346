"""Runs one kernel on the host targets, against values worked out here."""

import json
import os
import subprocess

import numpy as np
import pytest

from harness import PATIENCE, REPRISE

STATUSES = {"close": 0, "mismatch": 1, "crash": 1, "skipped": 125}


def check(paths, targets, compiler="c++"):
    command = [REPRISE, "check", "--target", targets, "--json", "-", *paths]
    done = subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE,
                          env={**os.environ, "REPRISE_CXX": compiler})
    assert done.stdout, done.stderr
    results = json.loads(done.stdout)["results"]
    assert done.returncode == STATUSES.get(results[-1]["verdict"]), done.stderr
    return results


@pytest.fixture(name="check")
def check_fixture():
    return check


@pytest.fixture
def launch(tmp_path):
    """Kernel `k` takes the inputs, then the outputs. Gives the result for each target."""

    def run(source, inputs, outputs, block, grid=1, targets="ref,cpu", **top_level):
        buffers, rules = {}, {}
        for name, array in {**inputs, **outputs}.items():
            np.save(tmp_path / f"{name}.npy", array)
            if name in inputs:
                buffers[name] = {"init": {"file": f"{name}.npy"}}
                continue
            kind = f"{array.dtype.kind}{8 * array.dtype.itemsize}"
            buffers[name] = {"type": kind, "shape": list(array.shape)}
            rules[name] = {"exact": True, "expect": f"{name}.npy"}
        step = {"kernel": "k", "source": "k.hip", "grid": [grid], "block": [block],
                "args": list(buffers)}
        program = {"name": "k", "buffers": buffers, "steps": [step], "outputs": rules, **top_level}
        (tmp_path / "k.hip").write_text(source)
        (tmp_path / "k.yaml").write_text(json.dumps(program))
        return {result["target"]: result for result in check([tmp_path / "k.yaml"], targets)}

    return run


@pytest.fixture
def expect(launch):
    """The same, where every target must give exactly the outputs."""

    def run(*arguments, **keywords):
        results = launch(*arguments, **keywords)
        assert sorted(results) == sorted(keywords.get("targets", "ref,cpu").split(","))
        for result in results.values():
            assert result["verdict"] == "close", result

    return run
