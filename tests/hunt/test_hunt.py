"""Hunts on the real compiler, and on one with a planted fault."""

import shutil
import signal
import subprocess
from pathlib import Path

import pytest

from harness import FLAGS, TARGET
from programs import record_scale
from ranks import launcher
from running import OnTerminal

DOUBLE = Path(__file__).with_name("compiler_double.py")
FIND = "finds/cpu-wrong-brev_32.reprise"
FAILING = 7  # of the first 200 kernels
on_the_host = pytest.mark.skipif(TARGET != "cpu", reason="the fault is in the host's compiler")
once = pytest.mark.once


def faulty(fault):
    return {"REPRISE_CXX": str(DOUBLE), "DOUBLE_FAULT": fault}


def hunt(reprise, *options, count=10, env=None):
    """Of the first 10 kernels, number 3 calls __brev."""
    return reprise.on_target("hunt", "-o", "finds", "--seed", 1, "--count", count, *options,
                             env=env)


def states(run):
    return [(it["name"], it["find"]["state"]) for it in run.results if "find" in it]


def totals(run):
    return run.results[-1]["hunt"]


@on_the_host
def test_a_planted_fault_is_found_reduced_and_later_mended(reprise):
    run = hunt(reprise, count=200, env=faulty("wrong"))
    find, _ = run.results
    assert (run.status, find["verdict"], find["archive"]) == (1, "mismatch", FIND)
    assert find["find"]["goes_away_at"] == "-O1" and find["find"]["statements"] <= 3
    assert find["find"]["kernels"] == totals(run)["failed"] == FAILING
    assert totals(run)["right"] + totals(run)["failed"] == 200
    assert "a new kind" in run.err and "__brev(" in run.err
    assert "out0: 1 of 1 differs" in reprise.on_target("replay", FIND, env=faulty("wrong")).err

    stored = (reprise / FIND).read_bytes()
    run = hunt(reprise, env=faulty("wrong"))
    assert (run.status, states(run)) == (1, [("cpu-wrong-brev_32", "remains")])
    assert run.results[0]["find"]["kernels"] == 1
    run = hunt(reprise)
    assert (run.status, states(run)) == (0, [("cpu-wrong-brev_32", "mended")])
    assert [path.read_bytes() for path in (reprise / "finds").iterdir()] == [stored]


@once
@on_the_host
def test_a_find_shows_where_it_is_mended_and_stands_alone(reprise):
    """Its name is taken, as it is when a kind comes back after its find was mended."""
    taken = record_scale(reprise, FIND).read_bytes()
    find = hunt(reprise, env=faulty("wrong")).results[0]["archive"]
    assert find == "finds/cpu-wrong-brev_32-2.reprise" and (reprise / FIND).read_bytes() == taken
    sound = [{"name": name, "env": {FLAGS: f"-D{name}"}} for name in ("v2", "v3", "v4")]
    reprise.write("stacks.yaml", [{"name": "v1", "env": faulty("wrong")}, *sound])
    run = reprise.on_target("bisect", find, "--stacks", "stacks.yaml",
                            env={"XDG_STATE_HOME": str(reprise / "state")})
    assert (run.status, run.on()["first_bad_stack"], run.on()["mended_stack"]) == (1, "v1", "v2")
    path = reprise.run("extract", find, "-o", "out").document["standalone"]
    source = (reprise / path).read_text()
    assert "int main()" in source and "The fault goes away at -O1." in source


@once
@on_the_host
@pytest.mark.parametrize("fault, name, verdict", [
    ("internal error", "cpu-crash-brev_32", "error"), ("hang", "cpu-hang-brev_32", "hang"),
    ("trap", "cpu-fault-brev_32", "crash")])
def test_what_ends_a_batch_is_a_find_and_ends_no_other(reprise, clock, fault, name, verdict):
    env = {**faulty(fault), "DOUBLE_CLOCK_AHEAD": str(reprise.write("ahead", bytes(8)))}
    run = hunt(reprise, "--jobs", 1, count=200 if fault == "internal error" else 4, env=env)
    assert (run.status, states(run), run.results[0]["verdict"]) == (1, [(name, "new")], verdict)
    assert run.results[0]["find"]["goes_away_at"] == "-O1"
    if fault == "internal error":
        assert totals(run)["lost"] == 99 and totals(run)["left_out"] > 0
        assert totals(run)["right"] + totals(run)["left_out"] == 100


@once
@on_the_host
def test_an_intrinsic_that_the_compiler_lacks_is_no_find(reprise):
    run = hunt(reprise, env=faulty("lack"))
    assert (run.status, states(run), totals(run)["lacking"]) == (0, [], ["__brev"])
    assert (totals(run)["right"], totals(run)["left_out"]) == (9, 1)


@once
@on_the_host
def test_what_ref_does_not_confirm_is_no_find(reprise):
    (reprise / "bin").mkdir()
    (reprise / "bin/c++").symlink_to(DOUBLE)
    run = hunt(reprise, env={"PATH": f"{reprise / 'bin'}:{reprise.env['PATH']}",
                             "DOUBLE_FAULT": "wrong"})
    assert (run.status, states(run)) == (125, [("cpu-wrong-brev_32", "unconfirmed")])
    assert "ref does not confirm" in run.err and not list(reprise.folder.glob("finds/*.reprise"))
    assert reprise.on_target("check", run.results[0]["find"]["program"]).status == 0


@once
@on_the_host
@pytest.mark.parametrize("fault, name", [("wrong", "cpu-wrong-once"), ("trap", "cpu-lost")])
def test_a_failure_that_no_kernel_repeats_by_itself_still_fails(reprise, fault, name):
    run = hunt(reprise, count=4, env=faulty(f"{fault} in company"))
    assert (run.status, states(run)) == (1, [(name, "unconfirmed")])
    assert run.results[0]["verdict"] == "unstable"


@once
@on_the_host
def test_ctrl_c_keeps_the_finds(reprise):
    arguments = "hunt", "-o", "finds", "--seed", 1, "--for", "1h", "--target", "cpu", "--jobs", 1
    with OnTerminal(reprise, *arguments, env={**faulty("wrong"), "TERM": "xterm"}) as command:
        command.wait_for("1 new kind")
        command.process.send_signal(signal.SIGINT)
        run = command.finish()
    assert run.status == -signal.SIGINT and states(run)[0] == ("cpu-wrong-brev_32", "new")
    assert run.results[-1]["unfinished"] and reprise.run("verify", FIND).status == 0


@once
@on_the_host
def test_ranks_test_the_same_kernels_as_one_machine_and_share_their_finds(reprise):
    ranks = launcher(reprise, faulty("wrong"), faulty("wrong"))
    run = hunt(reprise, "--jobs", 1, *ranks, count=200)
    assert (run.status, states(run)) == (1, [("cpu-wrong-brev_32", "new")])
    assert (totals(run)["right"], run.results[0]["find"]["kernels"]) == (200 - FAILING, FAILING)
    assert "__brev(" in run.results[0]["find"]["source"]


@on_the_host
def test_a_compiler_or_a_rank_that_does_not_work_is_an_error_and_no_find(reprise):
    run = hunt(reprise, env={FLAGS: "-no-such-flag"})
    assert (run.status, run.column("verdict")) == (1, ["error"]) and "no-such-flag" in run.err
    run = hunt(reprise, *launcher(reprise, {}, {"REPRISE_CXX": "/no/compiler"}))
    assert (run.status, run.column("verdict")) == (1, ["close", "error"])
    assert "rank 1: " in run.err and not list((reprise / "finds").iterdir())


@once
def test_generated_kernels_have_one_right_answer(reprise):
    """On the host, undefined behaviour traps. Fast math is the user's choice, and no fault."""
    flags = "-ffast-math"
    if TARGET == "cpu":
        flags += " -O1 -fsanitize=undefined -fsanitize-undefined-trap-on-error"
    run = hunt(reprise, count=600, env={FLAGS: flags})
    assert totals(run)["right"] > 590 and not totals(run)["lost"]
    assert {state for _, state in states(run)} <= (set() if TARGET == "cpu" else {"new"})


@once
@pytest.mark.skipif(not shutil.which("hipcc"), reason="needs hipcc")
def test_cuda_s_intrinsics_stand_alone_under_hipcc(reprise):
    reprise.write("k.cu", """__global__ void k(unsigned *y) {
        unsigned x = __vsubus2(threadIdx.x, __sad(-1, 3, 0u));
        y[threadIdx.x] = __reduce_add_sync(~0u, __shfl_sync(~0u, x, 3)) + __ballot_sync(~0u, x);
    }""")
    reprise.write("k.yaml", {
        "wave": 32, "buffers": {"y": {"type": "u32", "shape": [64]}}, "outputs": {"y": {}},
        "steps": [{"kernel": "k", "source": "k.cu", "block": [64], "grid": [1], "args": ["y"]}]})
    reprise.record("k.yaml", "k.reprise")
    reprise.run("extract", "k.reprise", "-o", "out")
    architecture = ["--offload-arch=gfx90a"] * (TARGET != "hip")
    subprocess.run(["hipcc", *architecture, "-std=c++17", "main.cu", "-o", "main"], check=True,
                   cwd=reprise / "out/standalone")
    if TARGET == "hip":
        subprocess.run(["./main"], cwd=reprise / "out/standalone", check=True)


@pytest.mark.parametrize("arguments, complaint", [
    ("", "needs -o"), ("-o f --for 10", "with its unit"), ("-o f --for 0s", "with its unit"),
    ("-o f --target ref", "one target"), ("-o f --target cpu,hip", "one target"),
    ("-o f --launcher mpirun", "needs --target"), ("-o f --seed 9007199254740992", "2^53"),
    ("-o file", "file"), ("-o f --jobs 5000", "at most 1024")])
def test_bad_usage_is_refused_at_once(reprise, arguments, complaint):
    reprise.write("file", "")
    run = reprise.plain("hunt", *arguments.split())
    assert run.status == 2 and complaint in run.err
