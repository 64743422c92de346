"""Collectives and tuning runs, on test doubles of RCCL and of XLA's plugin."""

import pytest

from harness import TARGET

pytestmark = pytest.mark.skipif(TARGET != "cpu", reason="it needs the test doubles")


def kinds(reprise, archive):
    return [step["kind"] for step in reprise.run("inspect", archive).document["steps"]]


@pytest.fixture
def two_ranks(reprise, application, library_double):
    def record(*options):
        (reprise / "peers").mkdir()
        script = ('export LD_PRELOAD=$LD_PRELOAD:$1; RANK=0 "$0" ranks & RANK=1 "$0" ranks; '
                  'wait $!')
        return reprise.run("record", "-o", "out/", "--repeat", 2, *options, "--", "sh", "-c",
                           script, application, library_double("librccl.so.1"),
                           env={"DOUBLE_PEERS": str(reprise / "peers")})

    return record


def test_each_rank_replays_alone(reprise, two_ranks):
    run = two_ranks()
    assert (run.status, run.column("verdict")) == (0, ["identical"] * 2), run.err
    assert "4857 10905\n" in run.err and "6071 13631\n" in run.err
    for archive in run.column("archive"):
        assert kinds(reprise, archive)[4:] == [
            "launch", "read", "upload", "launch", "read", "upload", "launch", "read"]
        assert reprise.run("replay", archive).outcome("hip") == (0, "identical")


def test_a_wrong_value_that_a_collective_replaces_is_found(reprise, two_ranks):
    two_ranks()
    run = reprise.run("replay", "out", env={"DOUBLE_WRONG": "2"})
    for result in run.results:
        verdicts = [output["verdict"] for output in result["outputs"]]
        assert verdicts == ["mismatch", "identical", "identical"]


def test_a_window_may_hold_a_collective(two_ranks):
    run = two_ranks("--launches", "1:3")
    assert (run.status, run.column("verdict")) == (0, ["identical"] * 2), run.err


def test_an_rccl_that_the_user_preloads_comes_after_the_recorder(reprise, library_double):
    rccl = library_double("librccl.so.1")
    run = reprise.plain("record", "-o", "a.reprise", "--", "sh", "-c", "echo $LD_PRELOAD", env={
        "LD_PRELOAD": f"libm.so.6 {rccl}",
        "ASAN_OPTIONS": reprise.env["ASAN_OPTIONS"] + ":verify_asan_link_order=0"})
    names = [path.rpartition("/")[2] for path in run.out.strip().split(":")]
    assert names == ["libm.so.6", "hip.so", "collectives.so", "labels.so", "librccl.so.1"]


@pytest.mark.parametrize("options", [[], ["--launches=0:"]])
def test_tuning_is_left_out_and_work_beside_it_is_not(reprise, capture, library_double, options):
    run = capture("tuning", *options, env={"PLUGIN": library_double("xla_double_plugin.so")})
    assert run.outcome("hip") == (0, "identical"), run.err
    assert "2 launches were left out as XLA's tuning" in run.err
    steps = reprise.run("inspect", "a.reprise").document["steps"]
    assert [step["kernel"] for step in steps if step["kind"] == "launch"] == ["step", "step"]
    assert "fill" not in kinds(reprise, "a.reprise")
