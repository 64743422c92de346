"""Commands that change one archive at once, on a test double of file systems without flock."""

import glob
import os
import signal
from contextlib import ExitStack

import pytest

from harness import Workspace
from running import Running, descendants, wait_until

pytestmark = pytest.mark.once  # sanitizers cannot run under the double
ACCEPT, RECORD = ["accept", "../a.reprise"], ["record", "../a.yaml", "-o", "../a.reprise"]


@pytest.fixture
def start(reprise, copying, system_double):
    """Starts a command in a folder of its own."""
    with ExitStack() as stack:
        def run(name, command=ACCEPT, **env):
            own = Workspace(reprise / name, reprise.env["XDG_CACHE_HOME"])
            own.folder.mkdir()
            own.env = {**reprise.env, "LD_PRELOAD": system_double, "DOUBLE_NFS": "local_lock"}
            return stack.enter_context(
                Running(own, *command, "--target", "cpu", "--repeat", 1, env=env))
        yield run


def litter(reprise):
    return list(reprise.folder.glob(".reprise*"))


def stored(reprise):
    assert reprise.plain("verify", "a.reprise").status == 0
    return [golden["target"] for golden in reprise.goldens("a.reprise")].count("cpu")


def start_holder(reprise, start, command=ACCEPT):
    """One that has the lock, and has only the last rename left to do."""
    holder = start("holder", command, DOUBLE_GATE=str(reprise / "gate"))
    wait_until((reprise / "gate").exists)
    return holder


def start_waiter(reprise, start, command=ACCEPT):
    waiter = start("waiter", command)
    # Unlike Path.glob, this puts up with a folder that is removed meanwhile.
    pattern = glob.escape(str(reprise.folder)) + "/.reprise-[0-9a-f]*/.reprise-*"
    wait_until(lambda: glob.glob(pattern))
    return waiter


@pytest.mark.parametrize("mount", ["nolock", "local_lock"])
@pytest.mark.parametrize("command", [ACCEPT, RECORD], ids=["accept", "a new archive"])
def test_every_golden_is_kept(reprise, copying, start, command, mount):
    if command == RECORD:
        copying.unlink()
    commands = [start(f"host{i}", command, DOUBLE_NFS=mount) for i in range(8)]
    assert [each.finish().status for each in commands] == [0] * 8
    assert stored(reprise) == 8 + (command == ACCEPT) and litter(reprise) == []


def test_a_slow_holder_keeps_its_turn(reprise, copying, start):
    copying.unlink()
    holder = start_holder(reprise, start, RECORD)
    waiter = start_waiter(reprise, start, RECORD)
    (own,) = reprise.folder.glob(".reprise-lock-*/*")
    first = own.stat().st_mtime
    wait_until(lambda: own.stat().st_mtime > first + 11)
    (reprise / "gate").unlink()
    assert (holder.finish().status, waiter.finish().status, stored(reprise)) == (0, 0, 2)


def test_a_link_to_the_archive_shares_its_lock(reprise, copying, start):
    (reprise / "links").mkdir()
    (reprise / "links/b.reprise").symlink_to(copying)
    holder = start_holder(reprise, start)
    waiter = start_waiter(reprise, start, ["accept", "../links/b.reprise"])
    (reprise / "gate").unlink()
    assert (holder.finish().status, waiter.finish().status, stored(reprise)) == (0, 0, 3)


def test_a_signal_ends_the_wait(reprise, start):
    holder, waiter = start_holder(reprise, start), start_waiter(reprise, start)
    waiter.process.terminate()
    assert waiter.finish().status == -signal.SIGTERM
    (reprise / "gate").unlink()
    assert (holder.finish().status, stored(reprise), litter(reprise)) == (0, 2, [])


@pytest.mark.parametrize("whole_machine", [False, True])
def test_a_holder_that_is_killed(reprise, start, whole_machine):
    holder = start_holder(reprise, start)
    for pid in descendants(holder.process.pid) if whole_machine else []:
        os.kill(pid, signal.SIGKILL)
    holder.process.kill()
    holder.process.wait()
    wait_until(lambda: bool(litter(reprise)) == whole_machine)
    assert (start("next").finish().status, stored(reprise), litter(reprise)) == (0, 2, [])


def test_a_holder_that_stood_still_replaces_nothing(reprise, start):
    holder = start_holder(reprise, start)
    holder.process.send_signal(signal.SIGSTOP)
    assert start("next").finish().status == 0
    after = (reprise / "a.reprise").read_bytes()
    (reprise / "gate").unlink()
    holder.process.send_signal(signal.SIGCONT)
    late = holder.finish()
    assert late.status == 1 and "another took its turn" in late.out
    assert (reprise / "a.reprise").read_bytes() == after and litter(reprise) == []
