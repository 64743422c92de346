import os
import signal
import subprocess
from pathlib import Path

import pytest

from clock import Clock
from harness import REPRISE, ROOT, Workspace

# A shell starts a background job with SIGINT ignored, and the commands under test would inherit it.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session")
def code_cache():
    """One for all tests, since compiling is most of their cost."""
    return Path(os.environ.get("REPRISE_TEST_CACHE", REPRISE.parent / "cache"))


@pytest.fixture
def reprise(tmp_path, code_cache):
    return Workspace(tmp_path, code_cache)


@pytest.fixture(scope="session")
def clock_double(tmp_path_factory):
    library = tmp_path_factory.mktemp("double") / "clock_double.so"
    subprocess.run(["cc", "-shared", "-fPIC", "-O1", "-D_GNU_SOURCE", ROOT / "tests/clock_double.c",
                    "-o", library], check=True)
    return library


@pytest.fixture
def clock(reprise, clock_double):
    return Clock(reprise, clock_double)


@pytest.fixture(scope="session")
def system_double(tmp_path_factory):
    library = tmp_path_factory.mktemp("double") / "system_double.so"
    source = ROOT / "tests/safety/system_double.c"
    flags = ["-shared", "-fPIC", "-O1", "-D_GNU_SOURCE", f"-I{ROOT}/src", f"-I{ROOT}"]
    subprocess.run(["cc", *flags, source, "-o", library], check=True)
    return str(library)
