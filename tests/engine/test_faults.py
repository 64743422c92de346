"""Each planted fault gets its own verdict."""

import shutil
import struct
from pathlib import Path

import pytest

from clock import TIMEOUT
from harness import FLAGS, ROOT, TARGET
from programs import FAULTS, fault, record_scale, write_scale


def replay_with(reprise, macro, *arguments, **changes):
    record_scale(reprise, **changes)
    return reprise.on_target("replay", "scale.reprise", *arguments, env=fault(macro))


def test_no_fault_is_identical_after_the_sources_are_deleted(reprise):
    record_scale(reprise)
    (reprise / FAULTS.name).unlink()
    run = reprise.run("replay", "scale.reprise", "--target", f"ref,{TARGET}", "--exact", "--strict")
    assert run.outcome() == run.outcome("ref") == (0, "identical")
    assert run.on()["stack_changes"] == []


def test_one_wrong_element(reprise):
    run = replay_with(reprise, "ONE_WRONG")
    assert run.outcome() == (1, "mismatch")
    assert run.on()["reason"] == "y: 1 of 1000 beyond the default tolerance"
    (y,) = run.on()["outputs"]
    assert (y["bad"], y["bad_nan"], y["first_bad"]) == (1, 0, 40)
    first = y["first"]
    assert first == y["worst"] and first["actual"] == "-" + first["expected"]
    assert first["expected_bits"] == "0x" + struct.pack(">f", float(first["expected"])).hex()
    assert f"first [40]: expected {first['expected']} ({first['expected_bits']})" in run.err
    assert {"what": FLAGS, "before": None, "after": "-DONE_WRONG"} in run.on()["stack_changes"]
    assert f"{FLAGS} now: -DONE_WRONG" in run.err


@pytest.mark.parametrize("rule", [{}, {"atol": 1e30}, {"rms": 1}, {"ulp": 2**40}])
def test_a_nan_fails_every_rule(reprise, rule):
    run = replay_with(reprise, "A_NAN", outputs={"y": rule})
    assert run.outcome() == (1, "mismatch")
    (y,) = run.on()["outputs"]
    assert (y["bad"], y["bad_nan"], y["first_bad"], y["max_ulp"]) == (1, 1, 41, 2**53 - 1)


def test_an_unwritten_tail(reprise):
    run = replay_with(reprise, "UNWRITTEN_TAIL")
    assert run.outcome() == (1, "mismatch")
    assert run.on()["reason"] == "y: 24 of 1000 never written, from element 976"
    (y,) = run.on()["outputs"]
    assert (y["bad"], y["first_bad"]) == (24, 976)


def test_tiny_outputs_replaced_by_zeros(reprise):
    run = replay_with(reprise, "ZEROS", factor=1e-30)
    assert run.outcome() == (1, "mismatch")
    assert run.on()["outputs"][0]["bad"] == 1000


@pytest.mark.parametrize("macro, place", [("ONE_PAST_THE_END", "past its end: element 1000"),
                                          ("ONE_BEFORE_THE_START", "before its start: element -1")])
def test_a_write_outside_a_buffer(reprise, macro, place):
    run = replay_with(reprise, macro)
    assert run.outcome() == (1, "mismatch")
    assert run.on()["reason"] == f"step 1 (kernel scale): a write outside buffer y, {place} of 1000"
    assert (run.on()["step"], run.on()["kernel"]) == (1, "scale")


def test_a_last_bit_is_drift(reprise):
    run = replay_with(reprise, "LAST_BIT")
    assert run.outcome() == (0, "drift")
    (y,) = run.on()["outputs"]
    assert (y["bad"], y["max_ulp"], y["drift"], y["varies"]) == (0, 1, "further", False)
    exact = reprise.on_target("replay", "scale.reprise", "--exact", env=fault("LAST_BIT"))
    assert exact.outcome() == (1, "drift")


def test_drift_towards_the_reference_says_so(reprise):
    reprise.record(write_scale(reprise), "scale.reprise", env=fault("LAST_BIT"))
    run = reprise.on_target("replay", "scale.reprise")
    assert run.outcome() == (0, "drift") and run.on()["outputs"][0]["drift"] == "nearer"


def test_bits_that_begin_to_vary_are_unstable(reprise):
    run = replay_with(reprise, "UNSTEADY", "--repeat", 8)
    assert run.outcome() == (1, "unstable") and run.on()["outputs"][0]["varies"]


def test_bits_that_varied_in_the_golden_are_close(reprise):
    reprise.record(write_scale(reprise), "scale.reprise", "--repeat", 8, env=fault("UNSTEADY"))
    assert reprise.goldens("scale.reprise")[-1]["outputs"][0]["varies"]
    run = reprise.on_target("replay", "scale.reprise", "--repeat", 3, env=fault("UNSTEADY"))
    assert run.outcome() == (0, "close")


@pytest.mark.parametrize("macro, verdict, step, kernel, words", [
    ("SEGMENTATION_FAULT", "crash", 1, "scale",
     "Segmentation fault" if TARGET == "cpu" else "the device faulted"),
    ("ENDLESS_LOOP", "hang", 1, "scale", f"still running after {TIMEOUT} s"),
    ("COMPILE_ERROR", "error", 0, "prepare", "undeclared"),
])
def test_a_case_that_dies_names_its_step_and_the_rest_runs(reprise, clock, macro, verdict, step,
                                                           kernel, words):
    record_scale(reprise, "all/a.reprise")
    record_scale(reprise, "all/b.reprise", outputs={"x": {}}, steps=[
        {"fill": "x", "value": 2}])
    run = clock.run_with_hangs("replay", "all", "--jobs", 1, env=fault(macro))
    dead, rest = run.results
    assert (run.status, dead["verdict"], rest["verdict"]) == (1, verdict, "identical")
    assert (dead["step"], dead["kernel"]) == (step, kernel)
    assert f"step {step} (kernel {kernel})" in dead["reason"] and words in dead["reason"]
    assert FLAGS in [change["what"] for change in dead["stack_changes"]]


def test_a_compile_error_has_the_users_line_and_can_be_skipped(reprise):
    run = replay_with(reprise, "COMPILE_ERROR", "--skip-broken")
    line = 1 + FAULTS.read_text().split("undeclared")[0].count("\n")
    assert run.outcome() == (125, "error")
    assert any(f"faults.hip{mark}{line}" in run.on()["reason"] for mark in ":(")


@pytest.mark.parametrize("where", [0.01, 0.3, 0.6, 0.99])
def test_a_flipped_byte_is_invalid(reprise, where):
    archive = record_scale(reprise)
    damaged = bytearray(archive.read_bytes())
    damaged[int(len(damaged) * where)] ^= 0x10
    archive.write_bytes(damaged)
    run = reprise.on_target("replay", archive.name)
    assert run.outcome() == (2, "invalid") and run.on()["reason"].startswith("scale.reprise: ")
    assert reprise.run("verify", archive).outcome(None) == (2, "invalid")
    assert reprise.on_target("replay", archive, "--skip-broken").status == 125


@pytest.mark.skipif(TARGET != "cpu", reason="replaces the host's compiler")
def test_a_compiler_replaced_in_place_is_noticed(reprise):
    def install(flag):
        reprise.write("c++", f'#!/bin/sh\nexec {shutil.which("g++")} {flag} "$@"\n').chmod(0o755)

    env = {"REPRISE_CXX": str(reprise / "c++")}
    install("-DALL_RIGHT")
    reprise.record(write_scale(reprise), "scale.reprise", env=env)
    assert reprise.on_target("replay", "scale.reprise", env=env).outcome() == (0, "identical")
    # The same path, size, version string and modification time.
    shutil.copystat(reprise / "c++", reprise.write("times", ""))
    install("-DONE_WRONG")
    shutil.copystat(reprise / "times", reprise / "c++")
    run = reprise.on_target("replay", "scale.reprise", env=env)
    assert run.outcome() == (1, "mismatch")
    assert "compiler" in [change["what"] for change in run.on()["stack_changes"]]


def test_the_stored_binary_tells_a_compiler_fault_from_a_driver_fault(reprise):
    assert replay_with(reprise, "ONE_WRONG", "--stored-binary").outcome() == (0, "identical")


def test_an_edit_to_the_source_under_check_against(reprise):
    record_scale(reprise)
    against = ["scale.yaml", "--against", "scale.reprise"]
    assert reprise.on_target("check", *against).outcome() == (0, "identical")
    reprise.write(FAULTS.name, FAULTS.read_text().replace("x[i] += 1", "x[i] += i == 7 ? 2 : 1"))
    run = reprise.on_target("check", *against)
    assert run.outcome() == (1, "mismatch") and run.on()["outputs"][0]["first_bad"] == 7
    # The edited kernel agrees with itself, and the archive holds the old one.
    assert reprise.on_target("check", "scale.yaml").outcome() == (0, "close")
    assert reprise.on_target("replay", "scale.reprise").outcome() == (0, "identical")


@pytest.mark.skipif(TARGET != "cpu" or "fma" not in Path("/proc/cpuinfo").read_text().split(),
                    reason="needs a host with fused multiply-add")
def test_cpu_contracts_only_when_asked(reprise):
    run = reprise.record(ROOT / "corpus/kernels/saxpy.yaml", "saxpy.reprise")
    assert run.on()["outputs"][0]["sha256"] == run.on("ref")["outputs"][0]["sha256"]
    fused = reprise.on_target("replay", "saxpy.reprise", env={FLAGS: "-ffp-contract=fast"})
    assert fused.outcome() == (0, "drift")
