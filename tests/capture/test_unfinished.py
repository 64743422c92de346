"""Whatever stops record once the application has ended, accept completes the capture."""

import os
import signal
import struct
import subprocess

import pytest

from harness import PATIENCE, REPRISE, TARGET
from running import wait_until

# Sanitizers cannot run under the double of the C library.
pytestmark = [pytest.mark.once, pytest.mark.skipif(TARGET != "cpu", reason="it needs the doubles")]


def names(reprise):
    return sorted(name for name in os.listdir(reprise.folder) if name != "counter")


def record_with_fault(reprise, double, application, fault, *options, scenes="weights"):
    """Calls are counted from the application's end. Gives None if there were too few."""
    (reprise / "counter").write_bytes(struct.pack("qq", -1 << 40, 0))
    script = f'"$0" {scenes}; head -c 8 /dev/zero | dd of=counter conv=notrunc status=none'
    run = reprise.plain(
        "record", "-o", "a.reprise", "--repeat", 1, *options, "--", "sh", "-c", script, application,
        env={"LD_PRELOAD": double, "DOUBLE_COUNTER": str(reprise / "counter"),
             "DOUBLE_FAULT": fault})
    calls = struct.unpack("qq", (reprise / "counter").read_bytes())[0]
    return run if calls >= int(fault.split()[1]) else None


def check_complete(reprise):
    assert names(reprise) == ["a.reprise"]
    assert reprise.run("verify", "a.reprise").status == 0
    assert reprise.run("replay", "a.reprise").outcome("hip") == (0, "identical")
    assert reprise.run("replay", "a.reprise", env={"DOUBLE_WRONG": "1"}).status == 1


@pytest.mark.parametrize("kind", ["kill", "full"])
def test_a_fault_at_any_call(reprise, system_double, application, kind):
    number, left = 1, 0
    while run := record_with_fault(reprise, system_double, application, f"{kind} {number}"):
        if (reprise / "a.reprise").exists():
            assert reprise.plain("verify", "a.reprise").status == 0, number
        if any(".capture-" in name for name in names(reprise)):
            left += 1
            assert kind == "kill" or "`reprise accept a.reprise` completes it" in run.out + run.err
        accepted = reprise.run("accept", "a.reprise", "--repeat", 1)
        if number == 1:
            # The shell's status was never noted, and the application's own does not stand for it.
            assert accepted.status == 1 and "not known how" in accepted.err
            accepted = reprise.run("accept", "a.reprise", "--repeat", 1, "--force")
        assert accepted.status == 0, (number, run, accepted.err)
        check_complete(reprise)
        (reprise / "a.reprise").unlink()
        number += int(os.environ.get("REPRISE_TEST_STRIDE", 3))
    assert left >= 5


@pytest.fixture
def stopped_in_replay(reprise, application):
    def stop(number, *options, output="a.reprise", appears="a.reprise"):
        command = [REPRISE, "record", "-o", output, *options, "--", "env", "-u", "DOUBLE_TROUBLE",
                   application, "many"]
        with subprocess.Popen(command, cwd=reprise.folder, stdout=subprocess.PIPE, text=True,
                              env={**reprise.env, "DOUBLE_TROUBLE": "hang"}) as process:
            wait_until((reprise / appears).exists)
            process.send_signal(number)
            return process.communicate(timeout=PATIENCE)[0]

    return stop


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_the_archive_is_there_before_its_golden(reprise, stopped_in_replay, number):
    text = stopped_in_replay(number, "--rule", "read.0={type: i32}")
    assert number == signal.SIGKILL or "`reprise accept a.reprise` completes it" in text
    assert reprise.goldens("a.reprise") == []
    reprise.write("elsewhere/b.reprise", (reprise / "a.reprise").read_bytes())
    again = reprise.plain("record", "-o", "a.reprise", "--", "true")
    assert again.status == 2 and "holds an unfinished capture" in again.err

    for archive in "a.reprise", "elsewhere/b.reprise":
        assert reprise.run("accept", archive).status == 0
        assert reprise.run("replay", archive).outcome("hip") == (0, "identical")
        assert reprise.run("inspect", archive).document["outputs"][0]["type"] == "i32"
    assert names(reprise) == ["a.reprise", "elsewhere"]


def test_the_old_archive_stays_until_the_new_has_a_golden(reprise, capture, stopped_in_replay):
    capture("chain")
    (reprise / "a.reprise").chmod(0o600)
    old = (reprise / "a.reprise").read_bytes()
    stopped_in_replay(signal.SIGKILL, "--force", appears="a.reprise.new")
    assert (reprise / "a.reprise").read_bytes() == old
    assert (reprise / "a.reprise.new").stat().st_mode & 0o077 == 0
    assert reprise.run("accept", "a.reprise").on("hip")["application"]["launches"] == 300
    assert (reprise / "a.reprise").stat().st_mode & 0o777 == 0o600
    check_complete(reprise)


def test_a_copy_by_link_is_never_written_to(reprise, stopped_in_replay):
    stopped_in_replay(signal.SIGKILL)
    os.link(reprise / "a.reprise", reprise / "backup")
    before = (reprise / "backup").read_bytes()
    assert reprise.run("accept", "a.reprise").status == 0
    assert (reprise / "backup").read_bytes() == before
    (reprise / "backup").unlink()
    check_complete(reprise)


def test_a_folder_has_its_captures_completed_and_its_archives_accepted(reprise, capture,
                                                                       stopped_in_replay):
    stopped_in_replay(signal.SIGKILL, output="out", appears="out/application-0-gpu0.reprise")
    capture("chain", output="out/b.reprise")
    run = reprise.run("accept", "out")
    assert (run.status, sorted(run.column("archive"))) == (
        0, ["out/application-0-gpu0.reprise", "out/b.reprise"])
    assert [len(reprise.goldens(path)) for path in sorted((reprise / "out").iterdir())] == [1, 2]


@pytest.mark.parametrize("scenes, verdict, reason", [
    ("chain fault", "crash", "faulted"), ("chain killed", "error", "not known how"),
    ("chain", "error", "not known how")])
def test_a_failure_that_record_never_heard_of_is_no_pass(reprise, application, scenes, verdict,
                                                         reason):
    reprise.plain("record", "-o", "a.reprise", "--", "sh", "-c", f'"$0" {scenes}; kill -9 $PPID',
                  application)
    assert "`reprise accept a.reprise` completes it" in reprise.plain("replay", "a.reprise").err
    run = reprise.run("accept", "a.reprise")
    assert run.outcome("hip") == (1, verdict) and reason in run.err
    assert reprise.run("replay", "a.reprise").status != 0


@pytest.mark.parametrize("options, scenes, status", [
    ([], "chain orphan", 0), (["--launches=0:2"], "chain orphan killed", 1)])
def test_the_command_itself_tells_how_it_ended(reprise, capture, application, options, scenes,
                                               status):
    reprise.plain("record", "-o", "a.reprise", *options, "--", application, *scenes.split())
    assert reprise.run("accept", "a.reprise").status == status


def test_a_replay_of_a_folder_tells_of_an_unfinished_capture(reprise, capture, application):
    capture("chain", output="out/b.reprise")
    reprise.plain("record", "-o", "out/", "--force", "--", application, "chain", "orphan")
    assert "`reprise accept out` completes it" in reprise.plain("replay", "out").err


@pytest.mark.parametrize("output", ["out/deep/", "out/deep/a.reprise"])
def test_an_unfinished_capture_is_found_beneath_a_folder(reprise, capture, application, output):
    capture("chain", output="out/b.reprise")
    reprise.plain("record", "-o", output, "--", application, "chain", "orphan")
    (reprise / "out/link").symlink_to("deep")
    assert "`reprise accept out` completes it" in reprise.plain("replay", "out").err
    assert reprise.run("accept", "out").status == 0
    (archive,) = (reprise / "out/deep").iterdir()
    assert len(reprise.goldens(archive)) == 1


def test_force_spares_a_capture_that_is_running_where_flock_fails(reprise, capture, application,
                                                                  system_double):
    env = {"LD_PRELOAD": system_double, "DOUBLE_NFS": "1"}
    command = [REPRISE, "record", "-o", "a.reprise", "--", application, "chain", "waiting"]
    with subprocess.Popen(command, cwd=reprise.folder, stdout=subprocess.PIPE,
                          env={**reprise.env, **env}) as first:
        try:
            assert b"waiting\n" in first.stdout
            (folder,) = reprise.folder.glob("*.capture-*")
            assert capture("chain", "--force", env=env).status == 0
            assert (folder / "settings").exists()
        finally:
            first.terminate()
            first.communicate(timeout=PATIENCE)
