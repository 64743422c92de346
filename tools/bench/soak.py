#!/usr/bin/env python3
"""Soaks GPT-2 on an NVIDIA GPU beside a bare loop of its launches, and with a planted fault.

usage: soak.py [REPRISE] [--only NAME,...]

It needs PyTorch, transformers and CuPy, and tools/bench/bare_loop built beside REPRISE.
"""

import subprocess
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from measure import on_gpu, python, results_of, row, run

SECONDS = 4
# Kernels of a few microseconds, and kernels that fill the GPU.
SHAPES = [("1", "128"), ("8", "1024")]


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
            bare = subprocess.check_output([bare_loop, archive, "cuda", str(SECONDS)]).split()
            (result,) = results_of([self.reprise, "replay", archive, "--for", f"{3 * SECONDS}s"])
            rate = result["soak"]["runs"] / result["soak"]["seconds"]
            for name, baseline in zip(("with fills", "launches alone"), map(float, bare)):
                row(f"soak of {batch} x {length} tokens",
                    f"{rate:.1f} runs/s, {rate / baseline:.1%}",
                    f"a bare loop, {name}: {baseline:.1f}", "90%, and identical",
                    rate >= 0.9 * baseline and result["verdict"] == "identical")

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
