"""Many cases on one machine."""

import json
import os
import signal
import time

import pytest

from programs import fault, write_scale
from running import OnTerminal, Running, descendants, is_alive, wait_until


def on_terminal(reprise, *arguments, **env):
    for name in ("NO_COLOR", "FORCE_COLOR", "CLICOLOR", "CLICOLOR_FORCE"):
        reprise.env.pop(name, None)
    return OnTerminal(reprise, *arguments, env={"TERM": "xterm", **env})


def test_any_number_of_jobs_gives_the_same_report(reprise, corpus):
    paths = corpus("copy", "scale", "copy", "scale", "scale", "copy")
    reprise.write(paths[2], "no archive")
    arguments = ["replay", "corpus", "--target", "ref,cpu", "--jobs"]
    one, four = (reprise.run(*arguments, jobs, env=fault("ONE_WRONG")) for jobs in (1, 4))
    assert (one.status, one.err) == (four.status, four.err) and one.status == 1
    assert four.column("archive") == [path for path in paths for _ in range(2)]
    on_cpu = ["identical", "mismatch", "invalid", "mismatch", "mismatch", "identical"]
    assert four.column("verdict")[1::2] == on_cpu


def test_a_hang_holds_up_only_its_own_lane(reprise, corpus):
    corpus("stuck", "scale", "scale", "scale")
    with on_terminal(reprise, "replay", "corpus", "--jobs", 2, **fault("ENDLESS_LOOP")) as command:
        command.wait_for("] 3 of 4 done")
        os.kill(command.spinning_case(), signal.SIGKILL)
        run = command.finish()
    assert (run.status, run.column("verdict")) == (1, ["crash"] + ["identical"] * 3)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_ends_every_worker_and_the_run_can_be_resumed(reprise, corpus, clock, number):
    corpus("scale", "stuck", "scale")
    arguments, env = ["replay", "corpus", "--jobs", 1], fault("ENDLESS_LOOP")
    with Running(reprise, *arguments, "--target", "cpu", env=env) as command:
        family = [command.spinning_case(), *descendants(command.process.pid)]
        command.process.send_signal(number)
        run = command.finish()
    wait_until(lambda: not any(map(is_alive, family)))
    assert run.status == -number
    assert run.column("verdict") == ["identical", "error", "error"]
    assert run.column("unfinished") == [None, True, True]
    assert run.column("reason")[1:] == [
        "step 1 (kernel scale): interrupted",
        "not finished: interrupted",
    ]
    assert "corpus/02.reprise" in run.out and "2 FAILED" in run.out
    assert reprise.run("report", "out.json").status == 1

    run = clock.run_with_hangs(*arguments, "--resume", "out.json", env=env)
    assert (run.status, run.column("verdict")) == (1, ["identical", "hang", "identical"])
    assert run.column("resumed") == [True, None, None]


def test_workers_that_a_batch_system_ends_first_have_not_crashed(reprise, corpus):
    corpus("stuck")
    with Running(reprise, "replay", "corpus", env=fault("ENDLESS_LOOP")) as command:
        case = command.spinning_case()
        os.kill(case, signal.SIGTERM)
        wait_until(lambda: not is_alive(case))
        command.process.terminate()
        assert command.finish().column("unfinished") == [True]


def test_cases_that_share_a_device_are_charged_their_share_of_the_time(reprise, corpus):
    corpus("stuck", "stuck", "stuck")
    started = time.monotonic()
    run = reprise.run("replay", "corpus", "--jobs", 3, "--timeout", 0.5, env=fault("ENDLESS_LOOP"))
    assert run.column("verdict") == ["hang"] * 3 and time.monotonic() - started > 1.2


def test_a_killed_run_leaves_no_worker_and_no_earlier_pass(reprise, corpus):
    corpus("stuck")
    assert reprise.plain("replay", "corpus", "--json", "out.json").status == 0
    with Running(reprise, "replay", "corpus", env=fault("ENDLESS_LOOP")) as command:
        family = [command.spinning_case(), *descendants(command.process.pid)]
    wait_until(lambda: not any(map(is_alive, family)))
    assert reprise.run("report", "out.json").outcome("default") == (1, "error")


def test_an_interrupted_record_writes_no_archive(reprise, originals):
    arguments = ["record", originals / "scale.yaml", "-o", "new.reprise"]
    with Running(reprise, *arguments, env=fault("ENDLESS_LOOP")) as command:
        command.spinning_case()
        command.process.terminate()
        run = command.finish()
    assert (run.status, run.column("verdict")) == (-signal.SIGTERM, ["error"] * 2)
    assert not any(run.column("stored"))
    assert not (reprise / "new.reprise").exists()


def test_resume_keeps_only_what_still_holds(reprise, corpus):
    corpus("scale", "scale", "copy")
    arguments = ["replay", "corpus", "--resume", "r.json"]
    assert reprise.plain(*arguments, "--json", "r.json").status == 0
    corpus("scale", "stuck", "copy", "copy")
    assert reprise.run(*arguments).column("resumed") == [True, None, True, None]

    run = reprise.run(*arguments, env=fault("ONE_WRONG"))
    assert (run.status, run.column("resumed")) == (1, [None] * 4)
    assert reprise.run(*arguments, "--target", "ref,cpu").column("resumed") == [None] * 8
    run = reprise.run(*arguments, "--repeat", 3)
    assert run.status == 2 and 'r.json: it is of another run: they differ in "repeat"' in run.err


def test_a_resumed_failure_still_fails(reprise, corpus):
    corpus("scale")
    for _ in range(2):
        arguments = ["replay", "corpus", "--resume", "r.json", "--json", "r.json"]
        run = reprise.plain(*arguments, env=fault("ONE_WRONG"))
    assert run.status == 1 and "(resumed)" in run.out


def test_only_failed_narrows_down_until_nothing_fails(reprise, corpus):
    paths = corpus("copy", "scale", "copy", "stuck")
    reprise.plain("replay", "corpus", "--json", "r.json", env=fault("ONE_WRONG"))
    run = reprise.run("replay", paths[0], "--only-failed", "r.json")
    assert run.status == 2 and "what failed in it is not among these cases" in run.err
    for expected in ([paths[1], paths[3]], []):
        run = reprise.plain("replay", "./corpus", "--only-failed", "r.json", "--json", "r.json")
        results = json.loads((reprise / "r.json").read_text())["results"]
        assert (run.status, [result["archive"][2:] for result in results]) == (0, expected)
    assert reprise.run("replay", "corpus", "--only-failed", "none.json").status == 2


def test_only_failed_makes_no_pass_of_what_never_passed(reprise, corpus):
    paths = corpus("copy", "copy")
    assert reprise.plain("replay", paths[0], "--json", "r.json").status == 0
    run = reprise.plain("replay", paths[1], "--only-failed", "r.json")
    assert run.status == 2 and "it has none of these cases" in run.err
    program = write_scale(reprise, skip={"cpu": "not here"})
    assert reprise.plain("check", program, "--json", "check.json").status == 125
    run = reprise.plain("check", program, "--only-failed", "check.json")
    assert run.status == 2 and "nothing passed on cpu" in run.err


def test_only_failed_allows_a_shard_with_no_failure(reprise, corpus):
    corpus("copy", "scale")
    reprise.plain("replay", "corpus", "--json", "r.json", env=fault("ONE_WRONG"))
    runs = [reprise.run("replay", "corpus", "--only-failed", "r.json", "--shard", shard)
            for shard in ("0/2", "1/2")]
    assert sorted((run.status, run.column("name")) for run in runs) == [(0, []), (0, ["scale"])]


def test_a_terminal_gets_a_bar_and_colour(reprise, corpus):
    corpus("scale", "stuck")
    with on_terminal(reprise, "replay", "corpus", "--jobs", 1, **fault("ENDLESS_LOOP")) as command:
        command.wait_for("] 1 of 2 done")
        os.kill(command.spinning_case(), signal.SIGKILL)
        run = command.finish()
    assert run.status == 1 and "\r\x1b[K\x1b[31mcrash\x1b[0m" in run.out
    assert "\x1b[32midentical\x1b[0m" in run.out


def test_colour_follows_the_conventions(reprise, corpus):
    corpus("copy")
    for env in ({}, {"NO_COLOR": "1"}, {"TERM": "dumb"}, {"CLICOLOR": "0"}):
        with on_terminal(reprise, "verify", "corpus", **env) as command:
            run = command.finish()
        assert run.status == 0 and "identical" in run.out
        assert ("\x1b[32m" in run.out) == (env == {})
    assert "\x1b" not in reprise.plain("verify", "corpus").out
    assert "\x1b[32m" in reprise.plain("verify", "corpus", env={"CLICOLOR_FORCE": "1"}).out


@pytest.mark.parametrize(
    "option, value",
    [
        ("jobs", "0"),
        ("memory", "1X"),
        ("memory", "G"),
        ("memory", "99999999999T"),
        ("shard", "2/2"),
        ("shard", "0/0"),
        ("shard", "1"),
        ("shard", "-1/2"),
        ("launcher", " "),
        ("launcher", "a | b"),
        ("launcher", "'a"),
    ],
)
def test_bad_values_are_named(reprise, option, value):
    run = reprise.plain("replay", "corpus", f"--{option}", value)
    assert run.status == 2 and f"--{option} '{value}'" in run.err
