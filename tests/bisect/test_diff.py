import shutil

import pytest

from chains import BAD, DRIFT, NOISE, ODD, SOUND, chain, floats, mix, record, write
from harness import FLAGS, TARGET


def edited(reprise, old, new):
    source = reprise / "steps.hip"
    source.write_text(source.read_text().replace(old, new))


def test_recordings_of_one_program_are_identical(reprise):
    for name in "ab":
        record(reprise, chain(SOUND, SOUND), f"{name}.reprise")
    run = reprise.run("diff", "a.reprise", "b.reprise")
    assert run.outcome() == (0, "identical")
    assert run.on()["stack_changes"] == run.on()["kernel_changes"] == []
    assert "step" not in run.on()


def test_a_changed_stack_alone_is_shown_and_fails_nothing(reprise):
    record(reprise, chain(SOUND))
    record(reprise, chain(SOUND), "b.reprise", BAD)
    run = reprise.run("diff", "a.reprise", "b.reprise")
    assert run.outcome() == (0, "identical")
    assert FLAGS in [change["what"] for change in run.on()["stack_changes"]]
    assert "-DPLANTED" in run.err


def test_drift_names_its_step_and_fails_only_when_exact(reprise):
    program = chain(SOUND, SOUND, DRIFT, SOUND)
    record(reprise, program)
    record(reprise, program, "b.reprise", BAD)
    run = reprise.run("diff", "a.reprise", "b.reprise")
    assert run.outcome() == (0, "drift")
    assert (run.on()["step"], run.on()["kernel"]) == (2, "mix")
    assert run.on()["kernel_changes"] == [{"kernel": "mix", "change": "binary"}]
    assert reprise.run("diff", "a.reprise", "b.reprise", "--exact").status == 1
    assert reprise.run("diff", "a.reprise", "b.reprise", "--rule", "y={exact: true}").outcome() == (
        1, "mismatch")


def test_a_varying_step_is_not_a_difference(reprise):
    program = chain(SOUND, DRIFT)
    program["buffers"]["z"] = floats()
    program["steps"].insert(0, mix("x", "x", "z", NOISE))
    record(reprise, program)
    record(reprise, program, "b.reprise", BAD)
    assert reprise.run("diff", "a.reprise", "b.reprise").on()["step"] == 2


def test_steps_are_aligned_past_an_added_one(reprise):
    program = chain(SOUND, SOUND, SOUND)
    record(reprise, program)
    program["steps"][2]["args"] = mix("q", "q", "y")["args"]
    program["steps"].insert(0, {"fill": "y", "value": 0})
    record(reprise, program, "b.reprise")
    run = reprise.run("diff", "a.reprise", "b.reprise")
    assert run.outcome() == (1, "mismatch")
    assert (run.on()["baseline_step"], run.on()["step"]) == (2, 3)


@pytest.mark.once
def test_a_renamed_kernel_differs_only_where_its_bits_do(reprise):
    program = chain(SOUND, SOUND, DRIFT, SOUND)
    program["steps"].insert(2, {"copy": "q", "to": "y"})
    record(reprise, program)
    edited(reprise, "void mix(", "void blend(")
    for step in program["steps"]:
        step.update({"kernel": "blend"} if "kernel" in step else {})
    record(reprise, program, "b.reprise", BAD)
    result = reprise.run("diff", "a.reprise", "b.reprise").on()
    assert (result["step"], result["kernel"]) == (3, "blend")
    assert result["kernel_changes"] == [
        {"kernel": "mix", "change": "removed"}, {"kernel": "blend", "change": "added"}]


def test_other_inputs_and_outputs_are_named(reprise):
    program = chain(SOUND, SOUND)
    record(reprise, program)
    record(reprise, {**program, "seed": 5}, "b.reprise")
    run = reprise.run("diff", "a.reprise", "b.reprise")
    assert run.outcome() == (1, "mismatch")
    assert run.on()["warnings"] == ["the inputs differ: x"]
    record(reprise, {**program, "outputs": {"p": {}}}, "c.reprise")
    run = reprise.run("diff", "a.reprise", "c.reprise")
    assert run.outcome() == (1, "mismatch") and "no such output" in run.on()["reason"]


def test_a_recording_that_failed_does_not_pass(reprise):
    record(reprise, chain(ODD))
    failed = reprise.on_target("record", write(reprise, chain(ODD)), "-o", "b.reprise", env=BAD)
    assert failed.status == 1
    assert reprise.run("diff", "a.reprise", "b.reprise").outcome() == (1, "mismatch")


def test_folders_pair_by_path_and_nothing_passes_by_absence(reprise):
    record(reprise, chain(SOUND), "old/sub/one.reprise")
    shutil.copytree(reprise / "old", reprise / "new")
    assert reprise.run("diff", "old/", "new").outcome() == (0, "identical")
    assert reprise.run("diff", "old/sub", "new/sub/one.reprise").outcome() == (0, "identical")
    shutil.copy(reprise / "old/sub/one.reprise", reprise / "old/gone.reprise")
    shutil.copy(reprise / "old/sub/one.reprise", reprise / "new/fresh.reprise")
    run = reprise.run("diff", "old", "new", "--target", TARGET)
    assert run.status == 1
    assert {result["archive"]: result["verdict"] for result in run.results} == {
        "old/gone.reprise": "mismatch", "new/sub/one.reprise": "identical",
        "new/fresh.reprise": "unchecked"}


def test_a_damaged_archive_is_bad_input(reprise):
    record(reprise, chain(SOUND))
    reprise.write("b.reprise", (reprise / "a.reprise").read_bytes()[:-9])
    run = reprise.run("diff", "a.reprise", "b.reprise")
    assert (run.status, run.results[0]["verdict"]) == (2, "invalid")
    assert "b.reprise" in run.results[0]["reason"]
