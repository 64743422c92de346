"""Running the command in little memory and time, and the smallest inputs to give it."""

import os
import resource
import subprocess

from harness import PATIENCE, REPRISE

MIB, GIB, TIB = 1 << 20, 1 << 30, 1 << 40
MEMORY, SECONDS = GIB, 10


def cap():
    # Each thread reserves address space for its stack and its heap.
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:2])
    resource.setrlimit(resource.RLIMIT_AS, (MEMORY, MEMORY))
    resource.setrlimit(resource.RLIMIT_CPU, (SECONDS, SECONDS))


def capped(reprise, *arguments):
    return subprocess.run([REPRISE, *arguments], cwd=reprise.folder, env=reprise.env,
                          timeout=PATIENCE, preexec_fn=cap, capture_output=True, text=True)


def assert_refused(reprise, message, *arguments, status=2):
    done = capped(reprise, *arguments)
    assert done.returncode == status and message in done.stdout + done.stderr, done
    assert len(done.stdout + done.stderr) < 2000


def of_buffer(init, size):
    return {"program": {"name": "p", "buffers": [{"name": "x", "shape": [size], "type": "u8",
                                                  "init": init}]}}


def program(**changes):
    return {"buffers": {"x": {"type": "u8", "shape": [1]}}, "steps": [{"fill": "x", "value": 1}],
            "outputs": {"x": {}}, **changes}
