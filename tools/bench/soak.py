#!/usr/bin/env python3
"""Soaks GPT-2 on an NVIDIA GPU beside a bare loop of its launches, and with a planted fault.

usage: soak.py [REPRISE] [--only NAME,...]

It needs PyTorch, transformers and CuPy, and tools/bench/bare_loop built beside REPRISE.
"""

import json
import subprocess
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from statistics import mean

from measure import Command, on_gpu, python, results_of, row, run

SECONDS = 4
SAMPLES_A_SECOND = 5
# Kernels of a few microseconds, and kernels that fill the GPU.
SHAPES = [("1", "128"), ("8", "1024")]


def watch(command: Command) -> tuple[str, float]:
    """What it prints, and the percentage of its last seconds in which a kernel ran."""
    query = ["nvidia-smi", "--id=0", "--query-gpu=utilization.gpu", "--format=csv,noheader,nounits",
             f"--loop-ms={1000 // SAMPLES_A_SECOND}"]
    with subprocess.Popen(query, stdout=subprocess.PIPE, text=True) as monitor:
        printed = subprocess.run(command, capture_output=True, text=True).stdout
        monitor.terminate()
        samples = [int(line) for line in monitor.communicate()[0].split()]
    # The very last is spent ending.
    return printed, mean(samples[-SECONDS * SAMPLES_A_SECOND:-SAMPLES_A_SECOND])


@dataclass
class Bench:
    reprise: str

    def record(self, *operands: str) -> str:
        archive = "-".join(operands) + ".reprise"
        run([self.reprise, "record", "-o", archive, "--", *python("gpt2.py", *operands)])
        return archive

    def busy(self) -> None:
        bare_loop = Path(self.reprise).parent / "tools/bench/bare_loop"
        with ThreadPoolExecutor() as pool:
            archives = list(pool.map(lambda shape: self.record(*shape), SHAPES))
        for (batch, length), archive in zip(SHAPES, archives):
            printed, bare_busy = watch([str(bare_loop), archive, "cuda", str(SECONDS)])
            with_fills, alone = map(float, printed.split())
            printed, busy = watch([self.reprise, "replay", archive, f"--for={2 * SECONDS}s",
                                   "--json=-"])
            (result,) = json.loads(printed)["results"]
            rate = result["soak"]["runs"] / result["soak"]["seconds"]
            row(f"soak of {batch} x {length} tokens", f"the GPU {busy:.1f}% busy",
                f"its launches in a bare loop: {bare_busy:.1f}%", "90% of that, and identical",
                busy >= 0.9 * bare_busy and result["verdict"] == "identical")
            row("  its runs a second", f"{rate:.1f}, {rate / with_fills:.1%}",
                f"with the fills: {with_fills:.1f}; without: {alone:.1f}", "90% of the first",
                rate >= 0.9 * with_fills)

    def flip(self) -> None:
        archive = self.record(*SHAPES[0], "flip")
        (result,) = results_of([self.reprise, "replay", archive, "--for=1s", "--repeat=8000"])
        soak = result["soak"]
        bits = {it.get("bits") for it in soak.get("examples", []) if it["traced"]}
        row("a flip in 1 run of 1,000", f"{soak['wrong_runs']} of {soak['runs']} runs",
            f"in {result.get('kernel')}; bits: {bits}", "traced to its step and its bit",
            result.get("kernel") == "faulty_copy" and bits == {1})


if __name__ == "__main__":
    on_gpu("soak", __doc__, Bench, ["busy", "flip"])
