"""When a replay prepares its source, and when it compiles it."""

import shutil
import subprocess

import pytest

from harness import REPRISE
from programs import one_kernel

SOURCE = """
#if defined(__HIP_PLATFORM_AMD__) && WIDE
#define VALUE 1
#else
#define VALUE 2
#endif
__global__ void k(int *y) { y[threadIdx.x] = VALUE; }
"""
STAGES = {"prepares": "preparing the source", "asks": "for its macros", "compiles": "unit.cpp"}


@pytest.fixture
def stages(reprise):
    """Those that a replay of a recorded program goes through."""
    reprise.env["XDG_CACHE_HOME"] = str(reprise / "cache")
    program = one_kernel(reprise, SOURCE, {"y": {"type": "i32", "shape": [64]}}, ["y"])
    assert reprise.plain("record", program, "-o", "k.reprise", "--target", "cpu").status == 0

    def replay(*options, command=REPRISE):
        trace = subprocess.run(
            [command, "replay", "k.reprise", "--target", "cpu", "--exact", "--trace", *options],
            cwd=reprise.folder, env=reprise.env, capture_output=True, text=True, check=True).stderr
        return {stage for stage, line in STAGES.items() if line in trace}

    return replay


def test_a_source_is_prepared_once(stages):
    assert "compiles" not in stages()
    assert stages() == set()
    assert stages("--no-cache") == set(STAGES)


@pytest.mark.once
def test_another_build_of_reprise_prepares_it_again(reprise, stages):
    stages()
    copy = shutil.copy(REPRISE, reprise / "reprise")
    assert stages(command=copy) == set()
    subprocess.run(["objcopy", "--remove-section", ".note.gnu.build-id", copy], check=True)
    assert stages(command=copy) == {"prepares", "asks"}
    assert stages(command=copy) == set()
