"""Timing a command, and printing a figure beside its baseline and its target."""

import argparse
import json
import math
import os
import shutil
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Callable

MIB = 1 << 20
APPLICATIONS = Path(__file__).resolve().with_name("applications")
Command = list[str]


@dataclass
class Cost:
    seconds: float = math.inf
    resident: int = 0  # bytes, at the peak of the largest process


def python(name: str, *operands: str) -> Command:
    return [sys.executable, str(APPLICATIONS / name), *operands]


def run(command: Command) -> Cost:
    with tempfile.TemporaryFile("w+") as log:
        started = time.perf_counter()
        process = subprocess.Popen(command, stdout=log, stderr=log)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - started
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode:
            log.seek(0)
            sys.exit(f"bench: {' '.join(command)} failed:\n{log.read()[-2000:]}")
    return Cost(seconds, usage.ru_maxrss * 1024)


def results_of(command: Command) -> list[dict[str, Any]]:
    """Of a command of reprise, whether they pass or not."""
    done = subprocess.run([*command, "--json", "-"], capture_output=True, text=True)
    if not done.stdout:
        sys.exit(f"bench: {' '.join(command)} failed:\n{done.stderr[-2000:]}")
    return list(json.loads(done.stdout)["results"])


def row(work: str, figure: str, baseline: str, reach: str, reached: bool) -> None:
    outcome = "reached" if reached else "NOT REACHED"
    print(f"{work:<29} {figure:<22} {baseline:<42} {reach}: {outcome}", flush=True)


def scaling_row(what: str, tenth: Cost, whole: Cost) -> None:
    ratio = whole.seconds / tenth.seconds
    figure = f"{whole.seconds:.2f} s, {ratio:.1f} times"
    row(what, figure, f"a tenth: {tenth.seconds:.3f} s", "at most 12 times", ratio <= 12)


def on_gpu(title: str, usage: str, new_bench: Callable[[str], object], parts: list[str]) -> None:
    """The main function of a bench whose parts are its methods."""
    parser = argparse.ArgumentParser(description=usage)
    parser.add_argument("reprise", nargs="?", default="build/reprise")
    parser.add_argument("--only", default=",".join(parts), help="some of: %(default)s")
    arguments = parser.parse_args()
    bench = new_bench(os.path.abspath(arguments.reprise))
    if not shutil.which("nvidia-smi"):
        print(f"{title}: not measured, since there is no NVIDIA GPU")
        return
    print(f"{title}, with {len(os.sched_getaffinity(0))} cores", flush=True)
    with tempfile.TemporaryDirectory(prefix="reprise-bench-") as folder:
        os.chdir(folder)
        for part in arguments.only.split(","):
            getattr(bench, part)()
