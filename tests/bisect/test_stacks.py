import os
import shutil
import signal
import subprocess

import pytest

from chains import BAD, DRIFT, GOOD, ODD, SOUND, chain, floats, launch, record, write
from harness import FLAGS, REPRISE, TARGET


@pytest.fixture(autouse=True)
def own_state(reprise):
    reprise.env["XDG_STATE_HOME"] = str(reprise / "state")


def stacks(reprise, pattern):
    """A letter for each: good, bad, one whose launcher fails, and one that compiles nothing."""
    kinds = {"g": {"env": GOOD}, "b": {"env": BAD}, "x": {"launcher": ["false"]},
             "c": {"env": {FLAGS: "--no-such-flag"}}}
    entries = [{"name": f"v{i}", **kinds[kind]} for i, kind in enumerate(pattern)]
    reprise.write("stacks.yaml", entries)


def search(reprise, *arguments, status=1):
    run = reprise.on_target("bisect", "--stacks", "stacks.yaml", *arguments)
    assert run.status == status, run.err
    return run


def script(reprise, name, text):
    reprise.write(name, "#!/bin/sh\n" + text).chmod(0o755)
    return f"./{name}"


@pytest.mark.once
def test_the_first_bad_stack_and_then_the_step(reprise):
    stacks(reprise, "g" * 11 + "b" * 20)
    result = search(reprise, record(reprise, chain(DRIFT, SOUND, ODD)), "-o", "s.reprise").on()
    assert (result["last_good_stack"], result["first_bad_stack"]) == ("v10", "v11")
    assert (result["step"], result["found"]) == (2, "fault")
    assert len(result["stacks"]) == 5
    assert any("the good stack" in line for line in result["evidence"])
    assert reprise.on_target("replay", "s.reprise", env=BAD).status == 1
    assert not list((reprise / "state/reprise").iterdir())


def test_no_bad_stack(reprise):
    stacks(reprise, "ggg")
    result = search(reprise, record(reprise, chain(ODD)), status=0).on()
    assert "first_bad_stack" not in result
    assert [stack.get("same_as") for stack in result["stacks"]] == [None, "v1"]


@pytest.mark.parametrize("pattern", ["gxxbb", pytest.param("gcxbb", marks=pytest.mark.once)])
def test_stacks_that_cannot_run_give_a_range(reprise, pattern):
    stacks(reprise, pattern)
    run = search(reprise, record(reprise, chain(ODD)))
    assert (run.on()["first_bad_stack"], run.on()["stack_range"]) == ("v3", ["v1", "v2", "v3"])
    assert "one of v1, v2, v3" in run.err


def test_it_is_no_pass_if_the_newest_stack_did_not_run(reprise):
    stacks(reprise, "gx")
    assert search(reprise, record(reprise, chain(ODD)), status=125).on()["verdict"] == "skipped"


def test_all_finds_a_regression_that_was_mended_and_groups_archives(reprise):
    stacks(reprise, "gbgg")
    for name, role in {"odd": ODD, "drift": DRIFT, "sound": SOUND}.items():
        record(reprise, chain(SOUND, role), f"suite/{name}.reprise")
    run = search(reprise, "suite", "--all", "-o", "small")
    assert [(result.get("first_bad_stack"), result.get("found")) for result in run.results] == [
        ("v1", "change"), ("v1", "fault"), (None, None)]
    rows = [line.split() for line in run.err.splitlines()]
    assert ["suite/odd.reprise", "identical", "mismatch", "identical", "identical"] in rows
    assert run.err.count("culprit: v1") == 1
    assert sorted(os.listdir(reprise / "small")) == ["drift-small.reprise", "odd-small.reprise"]


@pytest.mark.once
def test_it_resumes_after_an_interruption(reprise):
    """The launcher stands for one that reboots the machine, the first time."""
    counting = script(reprise, "count", 'echo "$STACK $2" >> log; echo "banner {"; exec "$@"')
    rebooting = script(reprise, "reboot", '[ -e up ] && exec "$@"; touch up; kill -9 $PPID')
    reprise.write("stacks.yaml", [
        {"name": "a", "env": GOOD, "launcher": [rebooting]},
        {"name": "b", "env": {**BAD, "STACK": "b"}, "launcher": [counting]},
        {"name": "c", "env": BAD}])
    archive = record(reprise, chain(ODD))
    search(reprise, archive, status=-9)
    assert search(reprise, archive).on()["first_bad_stack"] == "b"
    assert (reprise / "log").read_text().count("b replay") == 1


@pytest.mark.once
def test_it_waits_for_a_stack_that_the_machine_must_be_brought_to(reprise):
    machine = script(reprise, "machine", f'{FLAGS}=$(cat booted) exec "$@"')
    reprise.write("stacks.yaml", [
        {"name": "old", "launcher": [machine], "needs": {FLAGS: "*NOISY"}},
        {"name": "new", "launcher": [machine], "needs": {FLAGS: "*PLANTED"}}])
    archive = record(reprise, chain(SOUND, ODD))
    reprise.write("booted", GOOD[FLAGS])
    assert search(reprise, archive, status=125).on()["next_stack"] == "new"
    reprise.write("booted", BAD[FLAGS])
    result = search(reprise, archive).on()
    assert (result["last_good_stack"], result["first_bad_stack"]) == ("old", "new")
    assert result["step"] == 1


@pytest.mark.once
@pytest.mark.skipif(TARGET != "cpu", reason="these are the host's compilers")
def test_real_compilers_and_flags(reprise):
    program = {
        "buffers": {"x": floats(uniform=[1, 2]), "p": floats(), "y": floats()},
        "steps": [{"copy": "x", "to": "p"},
                  launch("rounding_error", "p", "y", {"f32": 65536}, source="causes.hip")],
        "outputs": {"y": {}},
    }
    reprise.write("stacks.yaml", """
- {name: gcc, env: {REPRISE_CXX: g++}}
- {name: absent, env: {REPRISE_CXX: no-such-compiler}}
- {name: clang, env: {REPRISE_CXX: clang++}}
- {name: clang-fast, env: {REPRISE_CXX: clang++, REPRISE_CXXFLAGS: -ffast-math}}
- {name: gcc-fast, env: {REPRISE_CXX: g++, REPRISE_CXXFLAGS: -ffast-math}}
""".replace("\n", "\r\n"))
    result = search(reprise, record(reprise, program, env={}), "--all").on()
    assert (result["first_bad_stack"], result["step"], result["cause"]) == (
        "clang-fast", 1, "fast-math")
    assert [stack["verdict"] for stack in result["stacks"]] == [
        "identical", "skipped", "identical", "mismatch", "mismatch"]


@pytest.mark.parametrize("text, complaint", [
    ("[]", "no stack"),
    ("- {name: a, evn: {}}", "stacks.yaml:1:13"),
    ("- {name: a}\n- {name: a}", "stacks.yaml:2:10: the name 'a' is used twice"),
    ("- {name: a, launcher: docker run}", "'launcher'"),
])
def test_a_bad_stacks_file(reprise, text, complaint):
    reprise.write("stacks.yaml", text)
    assert complaint in search(reprise, "a.reprise", status=2).err


def test_a_damaged_archive_is_no_stacks_fault(reprise):
    stacks(reprise, "ggg")
    reprise.write("a.reprise", "not an archive")
    assert search(reprise, "a.reprise", status=2).on()["verdict"] == "invalid"


def test_a_series_names_the_first_recording_that_departs(reprise):
    program = chain(SOUND, DRIFT, SOUND, SOUND)
    record(reprise, program, "1.reprise")
    shutil.copy(reprise / "1.reprise", reprise / "2.reprise")
    record(reprise, program, "3.reprise", BAD)
    program["steps"][3]["args"][1] = "q"
    record(reprise, program, "4.reprise", BAD)
    names = [f"{i}.reprise" for i in (1, 2, 3, 4)]

    def departure(*arguments):
        run = reprise.run("bisect", "--series", *arguments)
        return run.status, run.on().get("departs"), run.on().get("step")

    assert departure(*names[:2]) == (0, None, None)
    assert departure(*names[:3]) == departure(*names, "--exact") == (1, "3.reprise", 1)
    assert departure(*names) == (1, "4.reprise", 3)
    changes = reprise.run("bisect", "--series", *names[:3]).on()["stack_changes"]
    assert FLAGS in [change["what"] for change in changes]


@pytest.mark.once
@pytest.mark.parametrize("over", ["kernels", "toolchain"])
def test_as_the_command_of_git_bisect_run(reprise, over):
    def git(*arguments):
        return subprocess.run(
            ["git", "-c", "user.name=test", "-c", "user.email=test@example.invalid", *arguments],
            cwd=reprise.folder, env={**reprise.env, **GOOD}, check=True, capture_output=True,
            text=True).stdout

    record(reprise, chain(ODD))
    source = (reprise / write(reprise, chain(ODD))).with_name("steps.hip").read_text()
    git("init")
    for number, state in enumerate(["good", "good", "broken", "good", "bad", "bad"]):
        macro = {"good": "", "broken": "mix (", "bad": "PLANTED"}[state]
        if over == "kernels":
            reprise.write("steps.hip", (f"#define {macro}\n" if macro else "") + source)
        reprise.write("flags", f"-DNOISY -D{macro.replace(' ', '=')}" if macro else "-DNOISY")
        git("add", "steps.hip", "flags")
        git("commit", "--allow-empty", "-m", f"commit {number}")
    git("bisect", "start", "HEAD", "HEAD~5")
    command = "check program.yaml --against" if over == "kernels" else "replay"
    flags = "" if over == "kernels" else f'{FLAGS}="$(cat flags)"'
    git("bisect", "run", "sh", "-c",
        f"{flags} '{REPRISE}' {command} a.reprise --target {TARGET} --skip-broken")
    assert git("log", "-1", "--format=%s", "refs/bisect/bad").strip() == "commit 4"
    assert "git bisect skip" in git("bisect", "log")


@pytest.mark.once
def test_each_stack_keeps_the_signal_that_ended_it(reprise):
    """The C library's name for a real-time signal lasts only until it is asked for another."""
    numbers = [40, 41, 42]
    reprise.write("stacks.yaml", [
        {"name": f"s{number}", "launcher": [script(reprise, f"s{number}", f"kill -{number} $$")]}
        for number in numbers])
    result = search(reprise, record(reprise, chain(ODD)), "--all", status=125).on()
    assert [stack["reason"] for stack in result["stacks"]] == [
        signal.strsignal(number) for number in numbers]
