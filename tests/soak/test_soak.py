"""replay --for. The least number of runs is given, so that no test depends on a time."""

import json
import signal
from pathlib import Path

import pytest

from harness import FLAGS, TARGET
from ranks import launcher
from running import Running, wait_until

SOURCE = Path(__file__).with_name("steps.hip")
NOISY = {FLAGS: "-DDRAW=" + ("lrand48" if TARGET == "cpu" else "clock64")}
STEADY = ["mix"] * 5 + ["pass_on"]
VARYING = ["mix", "vary", "mix", "mix", "mix", "pass_on"]
on_the_host = pytest.mark.skipif(TARGET != "cpu", reason="its ranks stand in for devices")


def flipping(step, every, fault="FLIP"):
    return {FLAGS: f"{NOISY[FLAGS]} -DFAULT={fault} -DSTEP={step} -DEVERY={every}"}


def record(reprise, kernels, in_place=False):
    """Each step overwrites what the step before the last wrote."""
    reprise.write(SOURCE.name, SOURCE.read_text())
    ends = ["x", *("x" if in_place else "pq"[i % 2] for i in range(len(kernels) - 1)), "y"]
    words = {"type": "u32", "shape": [256]}
    reprise.write("p.yaml", {
        "buffers": {"x": {**words, "init": {"uniform": [0, 1000]}}, "p": words, "q": words,
                    "y": {**words, "type": "f32"}},
        "steps": [{"kernel": kernel, "source": SOURCE.name, "block": [256], "grid": [1],
                   "args": [ends[i], ends[i + 1], {"u32": i}]} for i, kernel in enumerate(kernels)],
        "outputs": {"y": {"rtol": 0.001}}})
    reprise.record("p.yaml", "a.reprise", env=NOISY)


def soak(reprise, runs, *options, env=None):
    return reprise.on_target("replay", "a.reprise", "--for", "0.001s", "--repeat", runs, *options,
                             env=env or NOISY)


@pytest.mark.parametrize("in_place", [False, True], ids=["inputs stay", "inputs change"])
def test_a_sound_device_passes(reprise, in_place):
    record(reprise, STEADY, in_place)
    run = soak(reprise, 500)
    found = run.on()["soak"]
    assert run.outcome() == (0, "identical") and "afresh" not in found
    assert found["runs"] >= 500 and (found["wrong_runs"], found["compared_steps"]) == (0, 6)


def test_a_bit_flipped_in_one_run_of_a_thousand_is_traced_to_its_step(reprise):
    record(reprise, STEADY)
    run = soak(reprise, 20000, env=flipping(2, 1000))
    result, found = run.on(), run.on()["soak"]
    assert (run.outcome(), result["step"], result["kernel"]) == ((1, "unstable"), 2, "mix")
    assert 5 <= found["wrong_runs"] <= 45 and f"{found['wrong_runs']} of 2000" in result["reason"]
    assert {it["step"] for it in found["wrong_steps"]} <= {2, None}
    first, *_, last = found["examples"]
    assert first["step"] >= 2 and (last["traced"], last["step"], last["bits"]) == (True, 2, 1)
    (byte,) = last["bytes"]
    assert (byte["buffer"], byte["offset"], byte["expected"] ^ byte["actual"]) == ("p", 309, 1 << 5)
    assert "1 bit flipped" in run.err and "--for 0.001s" in result["command"]


def test_a_step_that_is_often_wrong_is_not_taken_to_vary(reprise):
    record(reprise, STEADY)
    run = soak(reprise, 300, env=flipping(1, 3))
    assert run.status == 1 and not run.on()["soak"]["varying_steps"]


def test_a_step_that_varies_is_no_fault_and_hides_none_before_or_after_it(reprise):
    record(reprise, VARYING)
    run = soak(reprise, 300)
    assert run.outcome() == (0, "close")
    assert run.on()["soak"]["varying"] == ["step 1 (kernel vary)"]
    assert run.on()["soak"]["compared_steps"] == 5
    run = soak(reprise, 3000, env=flipping(0, 300))
    assert (run.outcome(), run.on()["step"]) == ((1, "unstable"), 0)
    assert run.on()["soak"]["wrong_runs"] >= 8 and run.on()["soak"]["examples"][0]["traced"]
    run = soak(reprise, 3000, env=flipping(3, 300))
    assert (run.outcome(), run.on()["step"]) == ((125, "unchecked"), 3)


def test_a_store_that_is_lost_leaves_no_earlier_run_s_answer(reprise):
    record(reprise, ["mix", "pass_on"])
    run = soak(reprise, 10000, env=flipping(0, 500, "LOSE"))
    assert run.outcome() == (1, "unstable") and run.on()["soak"]["wrong_runs"] > 5


def test_a_write_outside_a_buffer_is_found(reprise):
    record(reprise, STEADY)
    run = soak(reprise, 3000, env=flipping(2, 200, "OVERRUN"))
    assert run.outcome() == (1, "mismatch") and "outside" in run.on()["reason"]


@on_the_host
def test_runs_that_are_all_wrong_in_the_same_way_do_not_pass(reprise):
    record(reprise, STEADY)
    run = soak(reprise, 100, env=flipping(4, 1, "STICK"))
    assert run.outcome() == (1, "unstable") and "not with the first run" in run.on()["reason"]


def test_a_step_that_was_long_steady_is_never_excused(reprise):
    record(reprise, VARYING)
    run = soak(reprise, 20000, env=flipping(3, 100))
    assert run.status and run.on()["soak"]["varying_steps"] == 1
    assert run.on()["soak"]["wrong_runs"] > 100


@pytest.mark.parametrize("kernels", [["vary"], VARYING], ids=["alone", "among others"])
def test_a_step_that_varies_is_still_held_to_its_tolerance(reprise, kernels):
    record(reprise, kernels)
    run = soak(reprise, 10 if len(kernels) == 1 else 1000)
    assert run.outcome() == (0, "close")
    assert run.on()["soak"]["runs" if len(kernels) == 1 else "replays"] >= 10
    # Each replay on the host is a new process, in which lrand48 would start again.
    gross = {FLAGS: NOISY[FLAGS].replace("lrand48", "__builtin_ia32_rdtsc") + " -DGROSS=20"}
    assert soak(reprise, 50000, env=gross).status == 1


@pytest.mark.parametrize("kernels", [["count", "pass_on"], ["mix", "count", "pass_on"]],
                         ids=["shows at once", "shows in run 31"])
def test_state_in_device_variables_is_no_fault(reprise, kernels):
    record(reprise, kernels)
    run = soak(reprise, 40)
    assert run.outcome() == (0, "identical") and "device variables" in run.on()["soak"]["afresh"]
    assert (run.on()["soak"]["runs"], run.on()["soak"]["wrong_runs"]) == (40, 0)


@on_the_host
@pytest.mark.parametrize("kernels", [STEADY, VARYING], ids=["steady", "after a step that varies"])
def test_one_bad_device_is_told_from_a_step_that_varies_on_all(reprise, kernels):
    record(reprise, kernels)
    bad = flipping(3, 300)
    reprise.env.pop(FLAGS, None)
    arguments = "replay", "a.reprise", "--for=0.001s", "--repeat=5000", "--every-device"
    run = reprise.on_target(*arguments, *launcher(reprise, NOISY, bad, NOISY))
    assert run.status == 1 and [it == "unstable" for it in run.column("verdict")] == [0, 1, 0]
    assert "(rank 1) disagrees with the rest" in run.err and "on this device alone" in run.err
    run = reprise.on_target(*arguments, *launcher(reprise, bad, bad, NOISY))
    assert "step 3 varies on 2 of 3 devices" in run.err and run.column("disagrees") == [None] * 3


def test_ctrl_c_keeps_the_wrong_runs_so_far_and_passes_nothing(reprise):
    record(reprise, STEADY)
    for env, verdict in (flipping(2, 50), "unstable"), (NOISY, "error"):
        arguments = "replay", "a.reprise", "--for", "1h", "--target", TARGET
        with Running(reprise, *arguments, env=env) as command:
            wait_until(lambda: is_soaking(command, verdict == "unstable"))
            command.process.send_signal(signal.SIGINT)
            run = command.finish()
        assert (run.status, run.on()["verdict"]) == (-signal.SIGINT, verdict)
        assert run.on().get("unfinished", False) == (verdict == "error")


def is_soaking(command, wrongly):
    """By the reply that a worker keeps up to date."""
    for reply in Path(f"/proc/{command.process.pid}/fd").iterdir():
        try:
            if "memfd:result" in str(reply.readlink()):
                found = json.loads(reply.read_text()).get("soak", {})
                if found.get("wrong_runs" if wrongly else "runs"):
                    return True
        except (OSError, ValueError):
            pass
    return False


def test_it_takes_one_target_under_test(reprise):
    record(reprise, ["pass_on"])
    for targets in "ref", f"ref,{TARGET}":
        run = reprise.plain("replay", "a.reprise", "--for", "1s", "--target", targets)
        assert run.status == 2 and "one target" in run.err
