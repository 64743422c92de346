"""Adding goldens to archives."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from harness import TARGET
from programs import fault, record_scale, write_scale

NO_REFERENCE = {"ref": "it is a test"}


def test_drift_becomes_the_newest_golden(reprise):
    archive = record_scale(reprise)
    archive.chmod(0o640)
    run = reprise.on_target("accept", archive, env=fault("LAST_BIT"))
    assert run.outcome() == (0, "drift") and run.on()["stored"]
    assert len(reprise.goldens(archive)) == 3 and archive.stat().st_mode & 0o777 == 0o640
    assert reprise.on_target("replay", archive, env=fault("LAST_BIT")).outcome() == (0, "identical")


@pytest.mark.parametrize("force", [[], ["--force"]])
def test_a_mismatch_with_the_reference_is_never_admitted(reprise, force):
    archive = record_scale(reprise)
    before = archive.read_bytes()
    run = reprise.on_target("accept", archive, *force, env=fault("ONE_WRONG"))
    assert run.outcome() == (1, "mismatch") and archive.read_bytes() == before


def test_force_admits_a_mismatch_where_there_is_no_reference(reprise):
    archive = record_scale(reprise, skip=NO_REFERENCE)
    assert reprise.on_target("accept", archive, env=fault("ONE_WRONG")).outcome() == (1, "mismatch")
    run = reprise.on_target("accept", archive, "--force", env=fault("ONE_WRONG"))
    assert run.status == 0 and "admitted by --force" in run.on()["reason"]
    assert [golden["forced"] for golden in reprise.goldens(archive)] == [False, True]
    assert reprise.on_target("replay", archive).outcome() == (1, "mismatch")


@pytest.mark.parametrize("macro", ["UNWRITTEN_TAIL", "ONE_PAST_THE_END"])
def test_force_admits_no_broken_run(reprise, macro):
    archive = record_scale(reprise, skip=NO_REFERENCE)
    assert reprise.on_target("accept", archive, "--force", env=fault(macro)).status == 1
    assert len(reprise.goldens(archive)) == 1


def test_a_first_golden_that_nothing_vouches_for_takes_force(reprise):
    program = write_scale(reprise, skip=NO_REFERENCE)
    assert reprise.run("record", program, "-o", "a.reprise", "--target", "ref").status == 125
    assert reprise.on_target("accept", "a.reprise").outcome() == (125, "unchecked")
    assert reprise.on_target("accept", "a.reprise", "--force").outcome() == (0, "unchecked")
    assert reprise.on_target("replay", "a.reprise").outcome() == (0, "identical")


def test_a_rule_is_changed_with_the_new_golden(reprise):
    archive = record_scale(reprise, outputs={"y": {"exact": True}})
    assert reprise.on_target("accept", archive, env=fault("LAST_BIT")).status == 1
    assert (
        reprise.on_target("accept", archive, "--rule", "y={ulp: 1}", env=fault("LAST_BIT")).status
        == 0
    )
    assert reprise.run("inspect", archive).document["outputs"][0]["rule"] == "1 ULP"
    for rule, words in [
        ("y={exact: true}", "breaks that rule"),
        ("z*={ulp: 1}", "no output matches"),
        ("y={type: f16}", "has a type already"),
    ]:
        run = reprise.run("accept", archive, "--target", "ref", "--rule", rule)
        assert run.status == 2 and words in run.err


def test_accepts_at_once_lose_no_golden(reprise):
    archive = record_scale(reprise)
    with ThreadPoolExecutor() as pool:
        runs = list(
            pool.map(
                lambda target: reprise.run("accept", archive, "--target", target),
                ["ref", TARGET] * 3,
            )
        )
    assert [run.status for run in runs] == [0] * 6
    assert len(reprise.goldens(archive)) == 8
    assert reprise.run("verify", archive).status == 0


def test_what_exact_fails_is_not_stored(reprise):
    before = record_scale(reprise).read_bytes()
    run = reprise.on_target("accept", "scale.reprise", "--exact", "--force", env=fault("LAST_BIT"))
    assert run.outcome() == (1, "drift") and "(fails with --exact)" in run.err
    assert (reprise / "scale.reprise").read_bytes() == before
