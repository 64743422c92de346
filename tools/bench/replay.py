#!/usr/bin/env python3
"""Times whole commands beside their baselines, and says which targets are reached.

usage: replay.py [REPRISE] [--target cuda]

It needs only Python's own library, and zstd and openssl for the baselines. Its files go to TMPDIR:
five times the size of the large input. Times are the best of several rounds, with the contestants
taking turns, the files in the page cache, and the code already compiled.
"""

import argparse
import array
import json
import os
import random
import shutil
import tempfile
from dataclasses import dataclass
from pathlib import Path

from measure import MIB, Command, Cost, row, run, scaling_row

SMALL_ARCHIVES = 1000
KERNEL = """
__global__ void scale(const float *x, float *y, unsigned long long n)
{
    unsigned long long i = blockIdx.x * (unsigned long long)blockDim.x + threadIdx.x;
    if (i < n) y[i] = 2.5f * x[i];
}
"""
BRANCHES = """
#if defined(__HIP_PLATFORM_AMD__) && defined(USE_WIDE_TILES)
#define TILE 64
#elif __CUDA_ARCH__ >= 800
#define TILE 32
#elif PRECISION == 2
#define TILE 16
#else
#define TILE 8
#endif
"""
HOST_FUNCTION = """
int sum_%d(const std::vector<int> &values)
{
    return std::accumulate(values.begin(), values.end(), 0);
}
"""
HOST_CODE = "#include <numeric>\n#include <vector>\n" + "".join(
    HOST_FUNCTION % i for i in range(1000)
)
HEADERS = {f"part{i}.h": f"#pragma once\nconstexpr int PART_{i} = {i};\n" for i in range(50)}
# What comes before the kernel, in sources that are slow to prepare.
AWKWARD_SOURCES = {
    "with a chain of #ifs": BRANCHES,
    "with 5,000 host lines": HOST_CODE,
    "with 50 local headers": "".join(f'#include "{name}"\n' for name in HEADERS),
}


def write_normal(path: str, count: int) -> None:
    """Rotations of one sample of 8 MiB: no two chunks are equal, and zstd's window is shorter."""
    generator = random.Random(1)
    sample = array.array("f", (generator.gauss(0, 1) for _ in range(2 * MIB))).tobytes()
    header = repr({"descr": "<f4", "fortran_order": False, "shape": (count,)}).ljust(117) + "\n"
    with open(path, "wb") as out:
        out.write(b"\x93NUMPY\x01\x00" + len(header).to_bytes(2, "little") + header.encode())
        for turn, at in enumerate(range(0, 4 * count, len(sample))):
            cut = 4 * turn
            out.write((sample[cut:] + sample[:cut])[: 4 * count - at])


@dataclass
class Bench:
    reprise: str
    target: str
    rounds: int

    def race(self, *commands: Command) -> list[Cost]:
        best = [Cost() for _ in commands]
        for _ in range(self.rounds):
            for known, cost in zip(best, map(run, commands)):
                known.seconds = min(known.seconds, cost.seconds)
                known.resident = max(known.resident, cost.resident)
        return best

    def replay(self, path: str, *options: str) -> Command:
        """It fails unless every verdict is `identical`."""
        return [
            self.reprise,
            "replay",
            path,
            "--target",
            self.target,
            "--exact",
            "--strict",
            *options,
        ]

    def record(self, name: str, counts: list[int], stored: bool = False, steps: int = 1) -> str:
        """Into a folder. Replay opens the reference only where bits differ, so it is left out."""
        init: object = {"normal": [0, 1]}
        if stored:
            write_normal("x.npy", counts[0])
            init = {"file": "x.npy"}
        launch = {
            "kernel": "scale",
            "source": "scale.hip",
            "block": [256],
            "threads": ["n"],
            "args": ["x", "y", {"u64": "n"}],
        }
        program = {
            "name": name,
            "sizes": {"n": counts},
            "skip": {"ref": "not timed"},
            "buffers": {
                "x": {"type": "f32", "shape": ["n"], "init": init},
                "y": {"type": "f32", "shape": ["n"]},
            },
            "steps": [{"for": {"k": steps}, "steps": [launch]}],
            "outputs": {"y": {}},
        }
        Path("scale.hip").write_text(KERNEL)
        Path("program.yaml").write_text(json.dumps(program))
        options = ["--target", self.target, "--repeat", "1", "-o", f"{name}/"]
        run([self.reprise, "record", "program.yaml", *options])
        Path("x.npy").unlink(missing_ok=True)
        return name

    def compress_plainly(self, folder: str) -> tuple[Command, float]:
        """The pipeline over the archive's two arrays, and its size over theirs."""
        (archive,) = Path(folder).iterdir()
        run([self.reprise, "extract", str(archive), "-o", "arrays"])
        for name, path in (
            ("x", "inputs/x.npy"),
            ("y", f"golden/{self.target.split(':')[0]}/y.npy"),
        ):
            run(["zstd", "-3", "-T0", "-q", f"arrays/{path}", "-o", f"{name}.zst"])
        shutil.rmtree("arrays")
        ratio = archive.stat().st_size / (os.path.getsize("x.zst") + os.path.getsize("y.zst"))
        script = "zstd -dc x.zst | openssl sha256 && zstd -dc y.zst | openssl sha256"
        return ["bash", "-o", "pipefail", "-c", script], ratio

    def small(self) -> None:
        def copies(recorded: str, count: int) -> str:
            originals, folder = sorted(Path(recorded).iterdir()), f"{count} of {recorded}"
            os.mkdir(folder)
            for i in range(count):
                shutil.copy(originals[i % len(originals)], f"{folder}/{i}.reprise")
            return folder

        def record_with(name: str, preamble: str) -> str:
            Path("scale.hip").write_text(preamble + KERNEL)
            options = ["--target", self.target, "--repeat", "1", "-o", f"{name}/"]
            run([self.reprise, "record", "program.yaml", *options])
            return name

        def rate_row(work: str, cost: Cost, baseline: str) -> None:
            rate, reach = SMALL_ARCHIVES / cost.seconds, 600 if self.target == "cpu" else 200
            row(work, f"{rate:.0f} a second", baseline, f"{reach} a second", rate >= reach)

        plain = self.record("small", list(range(1000, 1020)))
        for name, text in HEADERS.items():
            Path(name).write_text(text)
        awkward = [record_with(name, preamble) for name, preamble in AWKWARD_SOURCES.items()]
        folder = copies(plain, SMALL_ARCHIVES)
        one, few, many, in_turn, *others = self.race(
            self.replay(f"{folder}/0.reprise"),
            self.replay(copies(plain, SMALL_ARCHIVES // 10)),
            self.replay(folder),
            self.replay(folder, "--jobs", "1"),
            *(self.replay(copies(name, SMALL_ARCHIVES)) for name in awkward),
        )
        baseline = f"--jobs 1: {SMALL_ARCHIVES / in_turn.seconds:.0f}; "
        baseline += f"a command each: {1 / one.seconds:.1f}"
        rate_row("1,000 small archives", many, baseline)
        for name, cost in zip(awkward, others):
            rate_row(f"  {name}", cost, f"without: {SMALL_ARCHIVES / many.seconds:.0f}")
        scaling_row("ten times the archives", few, many)

    def long(self, steps: int) -> None:
        short, long = (self.record(f"steps{n}", [256], steps=n) for n in (steps // 10, steps))
        scaling_row(
            f"ten times the steps, {steps}", *self.race(self.replay(short), self.replay(long))
        )

    def large(self, size: int) -> None:
        on_gpu = self.target != "cpu"
        tiny = self.record("tiny", [1000])
        tenth = self.record("tenth", [size // 40], stored=True)
        whole = self.record("whole", [size // 4], stored=True)
        # The pipeline's rate does not depend on the size, and time on a GPU's machine is dear.
        pipeline, size_ratio = self.compress_plainly(tenth if on_gpu else whole)
        idle, part, full, plain = self.race(*map(self.replay, (tiny, tenth, whole)), pipeline)

        rate = 2 * size / full.seconds / 1e9
        plain_rate = 2 * size / (10 if on_gpu else 1) / plain.seconds / 1e9
        row(
            f"{size // MIB} MiB in, and as much out",
            f"{full.seconds:.2f} s, {rate:.2f} GB/s",
            f"zstd -dc | openssl sha256: {plain_rate:.2f} GB/s",
            "15 GB/s" if on_gpu else "no slower",
            rate >= (15 if on_gpu else plain_rate),
        )
        scaling_row("ten times the bytes", part, full)
        row(
            "size, of normal f32",
            f"{size_ratio:.3f}",
            "zstd -3: 1",
            "at most 0.95",
            size_ratio <= 0.95,
        )

        small, large = (
            run([self.reprise, "verify", path]).resident / MIB for path in (tenth, whole)
        )
        baseline = f"a tenth: {small:.0f} MiB"
        row("memory of verify", f"{large:.0f} MiB", baseline, "under 256 MiB", large < 256)
        if on_gpu:
            own, driver = (full.resident - idle.resident) / MIB, idle.resident / MIB
            baseline = f"beside {driver:.0f} MiB for a small archive"
            row("memory of replay", f"{own:.0f} MiB", baseline, "under 1 GiB", own < 1024)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("reprise", nargs="?", default="build/reprise")
    parser.add_argument("--target", default="cpu")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--mib", type=int, help="of the large input; 512 on cpu, else 16384")
    parser.add_argument("--steps", type=int, default=100000, help="of the long program")
    parser.add_argument("--only", default="large,small,long", help="some of: %(default)s")
    arguments = parser.parse_args()
    parts = arguments.only.split(",")
    missing = [tool for tool in ("zstd", "openssl") if not shutil.which(tool)]
    if missing and "large" in parts:
        parser.error(f"the baseline of the large replay needs {' and '.join(missing)} on the PATH")
    bench = Bench(os.path.abspath(arguments.reprise), arguments.target, arguments.rounds)
    cores = len(os.sched_getaffinity(0))
    print(f"replay on {bench.target}, with {cores} cores; the best of {bench.rounds}", flush=True)
    with tempfile.TemporaryDirectory(prefix="reprise-bench-") as folder:
        os.chdir(folder)
        if "large" in parts:
            bench.large((arguments.mib or (512 if bench.target == "cpu" else 16384)) * MIB)
        if "small" in parts:
            bench.small()
        if "long" in parts:
            bench.long(arguments.steps)


if __name__ == "__main__":
    main()
