"""The installed HIP: that of ROCM_PATH, or else the system's."""

import os
import re
from pathlib import Path

_ROOTS = [os.environ["ROCM_PATH"]] if os.environ.get("ROCM_PATH") else ["/opt/rocm", "/usr"]
_RUNTIMES = [path for root in _ROOTS for path in sorted(
    [*Path(root).glob("lib/libamdhip64.so.?"), *Path(root).glob("lib/*-gnu/libamdhip64.so.?")],
    reverse=True)]
RUNTIME = _RUNTIMES[0] if _RUNTIMES else None
SONAME = RUNTIME.name if RUNTIME else "libamdhip64.so.5"
MAJOR = int(SONAME[-1])
INCLUDE = next((Path(root, "include") for root in _ROOTS if Path(root, "include/hip").exists()),
               Path(_ROOTS[0], "include"))
# Declares the dispatch tables, and the type of every function in them. It came with ROCm 6.
TABLES = INCLUDE / "hip/amd_detail/hip_api_trace.hpp"

# The GPUs to compile for, where no GPU is used.
ARCHITECTURES = os.environ.get("REPRISE_TEST_ARCHITECTURES", "gfx90a").split()


def table_entries():
    return re.findall(r"^\s+t_\w+\s+(\w+)_fn;", TABLES.read_text(), flags=re.M)
