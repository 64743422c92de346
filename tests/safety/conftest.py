import pytest

from harness import TARGET


@pytest.fixture(autouse=True)
def only_without_a_gpu():
    if TARGET != "cpu":
        pytest.skip("these are about the host")


@pytest.fixture
def copying(reprise):
    """a.reprise, with goldens of ref and cpu. It has no kernel, and cpu has no compiler to ask."""
    reprise.env["REPRISE_CXX"] = "no-compiler"
    buffers = {
        "x": {"type": "f32", "shape": [100], "init": {"uniform": [0, 1]}},
        "y": {"type": "f32", "shape": [100]},
    }
    program = {"buffers": buffers, "steps": [{"copy": "x", "to": "y"}], "outputs": {"y": {}}}
    reprise.record(reprise.write("a.yaml", program), "a.reprise")
    return reprise / "a.reprise"
