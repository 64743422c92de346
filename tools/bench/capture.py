#!/usr/bin/env python3
"""Records real applications on an NVIDIA GPU, each beside its time alone.

usage: capture.py [REPRISE] [--only NAME,...]

It needs PyTorch, transformers, JAX and nvcc. Its files go to TMPDIR: up to 40 GB.
"""

import json
import os
import random
import select
import shutil
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from measure import APPLICATIONS, MIB, Command, Cost, on_gpu, python, row, run, scaling_row

PASSES = {"identical", "close"}


def torchrun(ranks: int, name: str) -> Command:
    launcher = [sys.executable, "-m", "torch.distributed.run", f"--nproc-per-node={ranks}"]
    return [*launcher, str(APPLICATIONS / name)]


def memory_below(pid: int) -> int:
    """All that reprise's processes have resident, and of the others what is not files."""
    try:
        lines = Path(f"/proc/{pid}/status").read_text().splitlines()
        lists = [path.read_text() for path in Path(f"/proc/{pid}/task").glob("*/children")]
        is_reprise = "reprise" in os.readlink(f"/proc/{pid}/exe").rpartition("/")[2]
    except OSError:
        return 0
    keys = ("VmRSS:",) if is_reprise else ("RssAnon:", "RssShmem:")
    own = sum(int(line.split()[1]) * 1024 for line in lines if line.startswith(keys))
    return own + sum(memory_below(int(child)) for child in " ".join(lists).split())


def run_watching_memory(command: Command) -> Cost:
    cost, started = Cost(), time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            cost.resident = max(cost.resident, memory_below(process.pid))
            time.sleep(0.05)
    if process.returncode:
        sys.exit(f"bench: {' '.join(command)} failed")
    cost.seconds = time.perf_counter() - started
    return cost


@dataclass
class Bench:
    reprise: str

    def record(self, application: Command, *options: str, output: str = "out/") -> Command:
        shutil.rmtree(output, ignore_errors=True)
        return [self.reprise, "record", "-o", output, *options, "--", *application]

    def outputs(self, *arguments: str) -> tuple[str, bool]:
        """What a command says of every output, and whether all pass."""
        started = time.perf_counter()
        done = subprocess.run([self.reprise, *arguments, "--json", "-"], capture_output=True)
        seconds = time.perf_counter() - started
        results = json.loads(done.stdout or "{}").get("results", [])
        verdicts = [output["verdict"] for result in results for output in result["outputs"]]
        counts = ", ".join(f"{verdicts.count(name)} {name}" for name in sorted(set(verdicts)))
        passed = not done.returncode and bool(verdicts) and set(verdicts) <= PASSES
        return f"{seconds:.1f} s: {counts}", passed

    def replay_row(self, path: str = "out") -> None:
        text, passed = self.outputs("replay", path)
        size = sum(archive.stat().st_size for archive in Path(path).iterdir())
        row("  its replay", f"{size / 1e6:.0f} MB", text, "every output checked", passed)

    def twice_alone(self, name: str, application: Command, warm: bool = False) -> None:
        """The first run of a framework fills the page cache, and is not counted."""
        if not warm:
            run(application)
        alone, recorded = run(application), run(self.record(application))
        ratio = recorded.seconds / alone.seconds
        figure = f"{recorded.seconds:.1f} s, {ratio:.2f} times"
        row(name, figure, f"alone: {alone.seconds:.1f} s", "at most 2 times", ratio <= 2)
        self.replay_row()

    def generate(self) -> None:
        self.twice_alone("Llama, 64 tokens", python("llama.py", "generate"))

    def train(self) -> None:
        self.twice_alone("20 training steps", python("train.py"))
        expandable = ["env", "PYTORCH_CUDA_ALLOC_CONF=expandable_segments:True"]
        self.twice_alone("  with expandable_segments", [*expandable, *python("train.py")], True)
        self.twice_alone("  with DDP over NCCL", torchrun(1, "train.py"), True)

    def one_step(self) -> None:
        """Short runs, in which the fixed costs of record weigh most."""
        for model in ("llama", "resnet", "train"):
            for dtype in ("float32", "bfloat16"):
                self.twice_alone(f"{model}, {dtype}", python("models.py", model, dtype, "plain"))

    def jax(self) -> None:
        self.twice_alone("JAX with its defaults", python("jax_train.py"))

    def ranks(self) -> None:
        run(self.record(torchrun(2, "ranks.py")))
        archives = sorted(Path("out").iterdir())
        for archive in archives:
            text, passed = self.outputs("replay", str(archive))
            row("one of two ranks, alone", "", text, "replays", passed and len(archives) == 2)

    def windows(self, name: str, application: Command, launches: str, alone: Cost) -> None:
        options = ["--launches", launches]
        first = run(self.record(application, *options))
        run(self.record(application, *options, output="second/"))
        text, passed = self.outputs("diff", "out", "second")
        figure = f"{first.seconds:.1f} s, alone {alone.seconds:.1f}"
        row(name, figure, f"diff of two: {text}", "they diff", passed)
        self.replay_row()
        shutil.rmtree("second")

    def window(self) -> None:
        application = python("train.py")
        self.windows("a window of training", application, "3000:4000", run(application))

    def model(self) -> None:
        run(python("llama.py", "save", "4.5", "model"))
        os.sync()
        self.twice_alone("a model of 4.5 GB", python("llama.py", "load", "model"), True)
        shutil.rmtree("model")

    def large_model(self) -> None:
        run(python("llama.py", "save", "16", "model"))
        os.sync()
        application = python("llama.py", "load", "model")
        alone = run_watching_memory(application)
        ways: dict[str, Command] = {"a model of 16 GB": [], "  a window": ["--launches=500:900"]}
        for name, options in ways.items():
            recorded = run_watching_memory(self.record(application, *options))
            beyond, memory = recorded.seconds - alone.seconds, recorded.resident / 1024 / MIB
            baseline = f"alone: {alone.seconds:.1f} s"
            row(name, f"{beyond:.1f} s beyond", baseline, "at most 60 s", beyond <= 60)
            baseline = f"alone: {alone.resident / 1024 / MIB:.2f} GiB"
            row("  its host memory", f"{memory:.2f} GiB", baseline, "under 4 GiB", memory < 4)
            self.replay_row()
        shutil.rmtree("model")

    def bare(self, launches: int, mib: int) -> Command:
        if not os.path.exists("bare"):
            source = str(APPLICATIONS / "launches.cu")
            run(["nvcc", "-O2", "-arch=native", source, "-lcuda", "-o", "bare"])
        return ["./bare", str(launches), str(mib)]

    def launches(self) -> None:
        rounds, counts = 11, (1, 20000, 200000)
        recorded = [run(self.record(self.bare(n, 1), output=f"{n}/")) for n in counts]
        best, loop = [Cost() for _ in counts], float("inf")
        for turn in range(rounds):
            loop = min(loop, float(subprocess.check_output(self.bare(counts[1], 1)).split()[1]))
            for known, count in zip(best, counts if turn < 2 else counts[:2]):
                replay = [self.reprise, "replay", str(count), "--exact"]
                known.seconds = min(known.seconds, run(replay).seconds)
        own = best[1].seconds - best[0].seconds
        figure = f"{own * 1e3:.0f} ms, {own / loop:.2f} times"
        baseline = f"a bare loop: {loop * 1e3:.0f} ms; start-up: {best[0].seconds:.2f} s"
        row("20,000 small launches", figure, baseline, "at most 1.5 times", own <= 1.5 * loop)
        scaling_row("replay, ten times those", *best[1:])
        scaling_row("record, ten times those", *recorded[1:])
        scaling_row(
            "record, ten times 400 MiB", *(run(self.record(self.bare(1, n))) for n in (400, 4000))
        )

    def record_and_kill(self, output: str, delay: float | None) -> float | None:
        """Gives the seconds from the application's end to record's; None if it was killed."""
        command = self.record(self.bare(2000, 256), output=output)
        with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
            assert process.stdout
            application = int(process.stdout.readline().split()[0])
            try:
                with open(os.pidfd_open(application)) as ended:
                    select.select([ended], [], [])
            except ProcessLookupError:
                pass
            started = time.perf_counter()
            if delay is not None:
                time.sleep(delay)
                process.kill()
            process.communicate()
        return None if process.returncode == -signal.SIGKILL else time.perf_counter() - started

    def kills(self) -> None:
        span = self.record_and_kill("whole/", None) or sys.exit("bench: record was killed")

        def survives(number: int) -> bool:
            folder, generator = f"killed{number}/", random.Random(number)
            while self.record_and_kill(folder, generator.uniform(0, span)) is not None:
                pass
            return self.outputs("accept", folder)[1] and self.outputs("replay", folder)[1]

        with ThreadPoolExecutor(4) as pool:
            kept = sum(pool.map(survives, range(20)))
        baseline = f"at random in the {span:.1f} s after the application"
        row("kill -9, and accept", f"{kept} of 20", baseline, "20 of 20", kept == 20)


PARTS = ["generate", "train", "one_step", "jax", "ranks", "window", "model", "large_model",
         "launches", "kills"]


if __name__ == "__main__":
    on_gpu("capture", __doc__, Bench, PARTS)
