"""A command that is still running, and the processes under it."""

import json
import os
import pty
import select
import subprocess
import time
from pathlib import Path

from harness import PATIENCE, REPRISE, Run, check_schema, steady_text


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE
    while not (value := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)
    return value


def descendants(pid):
    try:
        tasks = os.listdir(f"/proc/{pid}/task")
    except OSError:
        return []
    children = [int(word) for task in tasks
                for word in proc_text(pid, f"task/{task}/children").split()]
    return children + [deeper for child in children for deeper in descendants(child)]


def proc_text(pid, name):
    try:
        return Path(f"/proc/{pid}/{name}").read_text(errors="replace")
    except OSError:
        return ""


def status_fields(pid):
    """Those of /proc/PID/stat from the state on; none if there is no such process."""
    return proc_text(pid, "stat").rpartition(")")[2].split()


def is_alive(pid):
    return status_fields(pid)[:1] not in ([], ["Z"])


class Running:
    """Writes out.json. Leaving the `with` ends it, if a failed test has not."""

    def __init__(self, reprise, *arguments, env=None):
        self.json = reprise / "out.json"
        self.log = reprise / "out.log"
        with self.open_output() as log:
            self.process = subprocess.Popen(
                [REPRISE, *map(str, arguments), "--json", self.json],
                cwd=reprise.folder,
                env={**reprise.env, **(env or {})},
                stdout=log,
                stderr=log,
            )

    def open_output(self):
        return open(self.log, "w")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()

    def spinning_case(self, or_end=False):
        """Waits for a worker's child that has been busy for a while, as no sound case here is.
        With `or_end`, gives None if the command ends first."""

        def find():
            for pid in descendants(self.process.pid):
                fields = status_fields(pid)
                both = proc_text(pid, "cmdline") + proc_text(fields[1], "cmdline") if fields else ""
                if both.count("--internal-worker") == 2 and int(fields[11]) > 20:
                    return pid

        found = wait_until(lambda: self.process.poll() is not None or find())
        if self.process.returncode is None:
            return found
        assert or_end, self.log.read_text()

    def finish(self):
        status = self.process.wait(PATIENCE)
        document = json.loads(self.json.read_text())
        check_schema(document)
        return Run(status, steady_text(self.log.read_bytes().decode()), "", document)


class OnTerminal(Running):
    """Its output goes to a terminal, which is read whenever the test waits."""

    def open_output(self):
        self.terminal, theirs = pty.openpty()
        self.shown = b""
        self.log.touch()
        return open(theirs, "w")

    def __exit__(self, *_):
        super().__exit__()
        os.close(self.terminal)

    def read(self):
        """Takes what has come so far. True once no process has the terminal any more."""
        try:
            while select.select([self.terminal], [], [], 0)[0]:
                self.shown += os.read(self.terminal, 1 << 16)
        except OSError:
            self.log.write_bytes(self.shown)
            return True
        return False

    def wait_for(self, text):
        wait_until(lambda: self.read() or text.encode() in self.shown)
        assert text.encode() in self.shown, self.shown

    def finish(self):
        wait_until(self.read)
        return super().finish()
