"""Whatever fails, an archive is the old one or the new one, and nothing is left behind."""

import os
import re
import shutil
import signal
import struct
from pathlib import Path

import pytest

from harness import PATIENCE
from programs import fault, record_scale, write_scale
from running import Running, is_alive, proc_text, wait_until

# Sanitizers cannot run under the double.
pytestmark = pytest.mark.once
ACCEPT = ["accept", "a.reprise", "--target", "cpu", "--repeat", "1"]


@pytest.fixture(autouse=True)
def own_temporary_folder(reprise):
    (reprise / "tmp").mkdir()
    reprise.env["TMPDIR"] = str(reprise / "tmp")


def litter(reprise):
    # Unlike Path.glob, os.walk puts up with a folder that is removed meanwhile.
    names = [name for _, folders, files in os.walk(reprise.folder) for name in folders + files]
    return os.listdir(reprise / "tmp") + [name for name in names if name.startswith(".reprise")]


def processes(reprise):
    """Those that a command in this workspace started."""
    pids = (int(entry.name) for entry in Path("/proc").iterdir() if entry.name.isdigit())
    return [pid for pid in pids if is_alive(pid) and any(
        f"{reprise.folder}/tmp" in proc_text(pid, name) for name in ("environ", "cmdline"))]


def targets(reprise, archive="a.reprise"):
    return [golden["target"] for golden in reprise.goldens(archive)]


def status_for(kind, text):
    """A fault may do no harm, as in a cache. Where it does, the status agrees with the text."""
    if kind == "kill":
        return -signal.SIGKILL
    if re.search(r"(cannot write \w+\.reprise|creating out\S*): No space", text):
        return 2  # a destination that cannot be made is bad usage
    return 1 if " FAILED: " in text or ("reprise: " in text and "passed: " not in text) else 0


def each_fault(reprise, double, kind, command, **env):
    """Runs the command with its first call of the kind going wrong, then its second, and so on."""
    counter = reprise / "counter"
    env.update(LD_PRELOAD=double, DOUBLE_COUNTER=str(counter))
    number = failures = 0
    while True:
        number += 1
        counter.write_bytes(bytes(16))
        # This returns once all processes that have its output have ended.
        run = reprise.plain(*command, env={**env, "DOUBLE_FAULT": f"{kind} {number}"})
        assert litter(reprise) == [], (number, run.err)
        if struct.unpack("qq", counter.read_bytes())[0] < number:
            assert run.status == 0 and failures > 5, run.err
            return
        assert run.status == status_for(kind, run.out + run.err), (number, run)
        failures += run.status != 0
        yield run


def check_accepts(reprise, runs):
    archive = reprise / "a.reprise"
    old, goldens = archive.read_bytes(), targets(reprise)
    for run in runs:
        if archive.read_bytes() == old:
            assert run.status != 0
            continue
        assert reprise.plain("verify", archive).status == 0
        assert targets(reprise) == goldens + ["cpu"]
        archive.write_bytes(old)


@pytest.mark.parametrize("system", [{}, {"DOUBLE_NFS": "1"}], ids=["local", "nfs"])
@pytest.mark.parametrize("kind", ["write", "full", "kill"])
def test_accept(reprise, copying, system_double, kind, system):
    check_accepts(reprise, each_fault(reprise, system_double, kind, ACCEPT, **system))


def test_accept_out_of_memory(reprise, copying, system_double):
    check_accepts(reprise, each_fault(reprise, system_double, "allocation", ACCEPT))


@pytest.mark.parametrize("kind", ["write", "kill"])
def test_record(reprise, copying, system_double, kind):
    reprise.env["PATH"] = str(reprise.folder)  # with no compiler for ref to ask
    command = ["record", "a.yaml", "-o", "new.reprise", "--target", "cpu", "--repeat", "1"]
    for run in each_fault(reprise, system_double, kind, command):
        if run.status == 0 or (reprise / "new.reprise").exists():
            assert reprise.plain("verify", "new.reprise").status == 0
            assert run.status != 0 or targets(reprise, "new.reprise") == ["ref", "cpu"]
            (reprise / "new.reprise").unlink()


@pytest.mark.parametrize("kind", ["write", "kill"])
def test_extract(reprise, copying, system_double, kind):
    def files(folder):
        paths = (path for path in (reprise / folder).glob("**/*") if path.is_file())
        return {path.relative_to(reprise / folder): path.read_bytes() for path in paths}

    assert reprise.plain("extract", copying, "-o", "whole").status == 0
    for run in each_fault(reprise, system_double, kind, ["extract", copying, "-o", "out"]):
        assert files("out").items() <= files("whole").items()
        assert run.status != 0 or files("out") == files("whole")
        shutil.rmtree(reprise / "out", ignore_errors=True)


def write_stuck_compiler(reprise):
    """Compiles the probe, and no kernel. Like the real ones, it has files of its own."""
    path = reprise.write("c++", f"""#!/bin/sh
        case "$*" in *unit.cpp*) mktemp; : >{reprise / "compiling"}; sleep 600;; esac
        exec c++ "$@"
    """)
    path.chmod(0o755)
    return {"REPRISE_CXX": str(path)}


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
@pytest.mark.parametrize("stage", ["compiler", "kernel"])
def test_nothing_outlives_the_command(reprise, stage, number):
    old = record_scale(reprise).read_bytes()
    env = write_stuck_compiler(reprise) if stage == "compiler" else fault("ENDLESS_LOOP")
    with Running(reprise, "accept", "scale.reprise", "--target", "cpu", env=env) as running:
        if stage == "compiler":
            wait_until((reprise / "compiling").exists)
        else:
            running.spinning_case()
        assert litter(reprise) and len(processes(reprise)) > 2
        running.process.send_signal(number)
        assert running.process.wait(PATIENCE) == -number
    wait_until(lambda: not processes(reprise) and not litter(reprise))
    assert (reprise / "scale.reprise").read_bytes() == old


def test_nothing_outlives_a_timeout(reprise):
    record_scale(reprise)
    run = reprise.on_target("replay", "scale.reprise", "--timeout", 0.2, env=fault("ENDLESS_LOOP"))
    assert run.outcome() == (1, "hang")
    assert litter(reprise) == []
    wait_until(lambda: not processes(reprise))  # one that is killed ends only when it next runs


def test_a_damaged_cache_entry_is_rebuilt(reprise):
    reprise.env["XDG_CACHE_HOME"] = str(reprise / "cache")
    check = ["check", write_scale(reprise), "--target", "ref"]
    assert reprise.plain(*check).status == 0
    entry = max((reprise / "cache/reprise").iterdir(), key=os.path.getsize)
    size = entry.stat().st_size
    os.truncate(entry, size // 2)
    assert reprise.plain(*check).status == 0 and entry.stat().st_size == size
    assert "in the cache" in reprise.plain(*check, "--trace").err
