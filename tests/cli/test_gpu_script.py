"""The bundle's test-gpu, around a test double of the command."""

import os
import shutil
import signal
import subprocess
import tarfile

import pytest

from harness import PATIENCE, ROOT, TARGET

pytestmark = [pytest.mark.once, pytest.mark.skipif(TARGET != "cpu", reason="it uses no device")]

COMMAND_DOUBLE = """#!/bin/sh
case $1 in
targets) echo "$DOUBLE_TARGETS" ;;
accept) echo changed > corpus/a.reprise; echo accepted; exit "${DOUBLE_STATUS:-0}" ;;
replay) echo replayed; [ -z "$DOUBLE_HANGS" ] || exec sleep 1000 ;;
esac
"""


@pytest.fixture
def start(reprise):
    bundle = reprise / "a bundle"
    reprise.write("a bundle/reprise", COMMAND_DOUBLE).chmod(0o755)
    reprise.write("a bundle/corpus/a.reprise", "as shipped")
    (bundle / "source").mkdir()
    shutil.copy(ROOT / "tools/test_gpu.sh", bundle / "test-gpu")

    def started(**env):
        return subprocess.Popen(
            [bundle / "test-gpu"], cwd=reprise.folder, stdout=subprocess.PIPE, text=True,
            env={**os.environ, "PYTHON": "true", "DOUBLE_TARGETS": "hip:0   ready: hip/gfx942",
                 **env}, start_new_session=True)

    return started


def summary(reprise):
    (path,) = reprise.folder.glob("reprise-gpu-test-*.tar.gz")
    with tarfile.open(path) as sent:
        return sent.extractfile(f"{path.name[:-7]}/summary.txt").read().decode()


@pytest.mark.parametrize("env, status, line", [
    ({}, 0, "pytorch-tests: exit status 0"),
    ({"DOUBLE_STATUS": "1", "PYTHON": "false"}, 1, "accept: exit status 1: accepted"),
    ({"DOUBLE_STATUS": "125"}, 125, "accept: exit status 125"),
    ({"PYTHON": "false"}, 125, "tests: not run: false lacks"),
    ({"DOUBLE_TARGETS": "hip     broken: no driver"}, 125, "broken: no driver")])
def test_one_file_says_how_each_part_went(reprise, start, env, status, line):
    with start(**env) as process:
        process.communicate(timeout=PATIENCE)
    assert process.returncode == status and line in summary(reprise)
    assert (reprise / "a bundle/corpus/a.reprise").read_text() == "as shipped"


def test_ctrl_c_still_leaves_the_file(reprise, start):
    with start(DOUBLE_HANGS="1") as process:
        assert [process.stdout.readline() for _ in range(2)] == ["== replay\n", "replayed\n"]
        os.killpg(process.pid, signal.SIGINT)
        process.communicate(timeout=PATIENCE)
    assert process.returncode != 0 and "it was stopped" in summary(reprise)
