#!/usr/bin/env python3
"""Hunts for a minute on an NVIDIA GPU, and builds each find with plain nvcc.

usage: hunt.py [REPRISE]
"""

import os
import subprocess
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from measure import on_gpu, results_of, row, run


@dataclass
class Bench:
    reprise: str

    def fails_under_nvcc(self, archive: str) -> bool:
        """With the command that its main.cu gives."""
        run([self.reprise, "extract", archive, "-o", f"{archive}.files"])
        folder = f"{archive}.files/standalone"
        with open(f"{folder}/main.cu") as source:
            (command,) = [line[2:] for line in source if line.startswith("//   nvcc")]
        done = subprocess.run(command, shell=True, cwd=folder, capture_output=True, text=True)
        return "are wrong" in done.stdout

    def minute(self) -> None:
        before = os.times()
        results = results_of([self.reprise, "hunt", "--for=60s", "--seed=1", "-o", "finds"])
        after = os.times()
        used = sum(after[2:4]) - sum(before[2:4])
        totals = results[-1]["hunt"]
        rate = (totals["right"] + totals["failed"]) / totals["seconds"]
        share = totals["compiler_seconds"] / used
        row("a hunt, with its reductions", f"{rate:.0f} kernels/s",
            f"{share:.1%} in NVRTC; {used / (after.elapsed - before.elapsed):.1f} cores busy",
            "80% in the compiler", share >= 0.8)

        finds = [it for it in results if it.get("find", {}).get("state") == "new"]
        small = [it["archive"] for it in finds if it["find"].get("statements", 9) <= 8]
        with ThreadPoolExecutor() as pool:
            failing = sum(pool.map(self.fails_under_nvcc, small))
        print(f"{totals['failed']} kernels failed, of {len(finds)} kinds; {len(small)} have at most"
              f" 8 statements, and {failing} of those fail under nvcc")


if __name__ == "__main__":
    on_gpu("hunt", __doc__, Bench, ["minute"])
