"""A command that is still running, and the processes under it."""

import json
import subprocess
import time
from pathlib import Path

from harness import REPRISE, Run, check_schema


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)
    return value


def descendants(pid):
    try:
        tasks = list(Path(f"/proc/{pid}/task").iterdir())
        children = [int(word) for task in tasks for word in (task / "children").read_text().split()]
    except OSError:
        return []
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
        with open(self.log, "w") as log:
            self.process = subprocess.Popen(
                [REPRISE, *map(str, arguments), "--json", self.json],
                cwd=reprise.folder,
                env={**reprise.env, **(env or {})},
                stdout=log,
                stderr=log,
            )

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()

    def spinning_case(self):
        """Waits for a worker's child that has been busy for a while, as no sound case here is."""

        def find():
            for pid in descendants(self.process.pid):
                fields = status_fields(pid)
                both = proc_text(pid, "cmdline") + proc_text(fields[1], "cmdline") if fields else ""
                if both.count("--internal-worker") == 2 and int(fields[11]) > 20:
                    return pid

        return wait_until(find)

    def finish(self):
        status = self.process.wait(60)
        document = json.loads(self.json.read_text())
        check_schema(document)
        return Run(status, self.log.read_text(), "", document)
