"""replay --for, where memory comes and goes and a launch can write anywhere."""

import pytest

from harness import GPU, TARGET


def soak(reprise, runs, **env):
    return reprise.run("replay", "a.reprise", "--target", GPU, "--for=0.001s", "--repeat", runs,
                       env=env)


@pytest.mark.parametrize("scenes, verdict", [
    ("chain pointers chain", "identical"), ("workspace", "identical"),
    ("chain workspace", "identical"), ("chain varying chain", "close")])
def test_a_capture_is_looped_and_passes(reprise, capture, scenes, verdict):
    capture(scenes, "--repeat", 5)
    run = soak(reprise, 100)
    found = run.on(GPU)["soak"]
    assert run.outcome(GPU) == (0, verdict) and "afresh" not in found and found["runs"] >= 100
    assert found["varying_steps"] == (verdict == "close")


@pytest.mark.skipif(TARGET != "cpu", reason="it makes the double misbehave")
def test_a_flip_in_memory_that_is_freed_later_is_traced(reprise, capture):
    capture("chain pointers")
    run = soak(reprise, 4500, DOUBLE_FLIP="1000")
    found = run.on(GPU)["soak"]
    assert (run.outcome(GPU), found["wrong_runs"]) == ((1, "unstable"), 4)
    assert "step" in run.on(GPU)["demangled"]
    (byte,) = found["examples"][-1]["bytes"]
    assert (byte["offset"], byte["expected"] ^ byte["actual"]) == (38, 2)
