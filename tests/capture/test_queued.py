"""Replays that do not wait for each step, and data that stays on the device."""

import os
import subprocess

import pytest

from archives import opened
from harness import REPRISE, TARGET

pytestmark = pytest.mark.skipif(TARGET != "cpu", reason="it tells the test double what to do")
# `many` has 300 launches after an allocation and an upload, and this one has a factor of 7.
ODD_STEP = 202


def test_a_replay_waits_only_now_and_then(reprise, capture):
    capture("many")
    run = reprise.run("replay", "a.reprise", "--trace")
    assert run.outcome("hip") == (0, "identical")
    assert run.err.count("hipModuleLaunchKernel") == 300
    assert run.err.count("Synchronize") < 30


@pytest.mark.parametrize("trouble, verdict", [("fault", "crash"), ("hang", "hang")])
def test_trouble_is_run_again_to_name_its_step(reprise, capture, trouble, verdict):
    capture("many")
    run = reprise.run("replay", "a.reprise", "--timeout", 1, env={"DOUBLE_TROUBLE": trouble})
    assert run.outcome("hip") == (1, verdict)
    assert (run.on("hip")["step"], run.on("hip")["kernel"]) == (ODD_STEP, "step")


@pytest.mark.parametrize("trouble, verdict", [("fault", "crash"), ("hang", "hang")])
def test_trouble_that_does_not_recur_still_fails(reprise, capture, trouble, verdict):
    capture("many")
    run = reprise.run("replay", "a.reprise", "--timeout", 1,
                      env={"DOUBLE_TROUBLE": trouble, "DOUBLE_SHY": "1"})
    result = run.on("hip")
    assert run.outcome("hip") == (1, verdict) and "step" not in result
    assert "one at a time, it did not happen again" in result["reason"]
    first, last = map(int, result["reason"].split(":")[0].split()[1::2])
    assert first <= ODD_STEP <= last


@pytest.mark.once
def test_the_timeout_is_for_a_step_and_not_for_the_queue(reprise, capture):
    capture("many")
    run = reprise.run("replay", "a.reprise", "--timeout", 3, env={"DOUBLE_SECONDS": "0.015"})
    assert run.outcome("hip") == (0, "identical")


def test_a_repeat_uploads_nothing_again(reprise, capture):
    capture("weights")
    once, thrice = (reprise.run("replay", "a.reprise", "--trace", "--repeat", n) for n in (1, 3))
    assert thrice.outcome("hip") == (0, "identical")
    assert thrice.err.count("hipMemcpyHtoD") == once.err.count("hipMemcpyHtoD") > 0


@pytest.mark.once
def test_what_the_device_hashes_is_still_checked(reprise, capture):
    """With one core, the device takes over at 96 MiB."""
    capture("weights " * 9)

    def replay():
        return subprocess.run(
            [REPRISE, "replay", "a.reprise", "--trace"], cwd=reprise.folder, env=reprise.env,
            capture_output=True, text=True,
            preexec_fn=lambda: os.sched_setaffinity(0, {min(os.sched_getaffinity(0))}))

    run = replay()
    assert run.returncode == 0 and run.stderr.count("hipModuleLaunchKernel") == 27 + 1

    # The low bytes of random numbers are stored as they are, so this still decompresses.
    path = reprise / "a.reprise"
    archive, data = opened(path), bytearray(path.read_bytes())
    uploads = [step["data"]["blob"] for step in archive.recording["program"]["steps"]
               if "data" in step]
    last = archive.chunk(uploads[-1]["chunks"][-1])
    data[data.index(last[4000:4400:4])] ^= 1
    path.write_bytes(data)
    run = replay()
    assert run.returncode == 2 and "its bytes do not have its digest" in run.stderr
