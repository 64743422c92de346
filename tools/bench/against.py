#!/usr/bin/env python3
"""Checks real models against earlier captures on an NVIDIA GPU, after harmless changes and faults.

usage: against.py [REPRISE] [--only NAME,...]

It needs PyTorch and transformers. Only `generate` is timed; the other parts run side by side.
"""

import json
import os
import subprocess
import threading
import time
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import calls
from measure import MIB, Command, Cost, on_gpu, python, row, run


class Trial(NamedTuple):
    """The words are those of applications/changes.py."""

    model: str
    before: str
    after: str
    module: str = ""  # that a fault is in

    def __str__(self) -> str:
        return f"{self.model}: {self.before or 'plain'} -> {self.after or 'plain'}"


LLAMA, LLAMA_16 = "llama float32", "llama bfloat16"
RESNET, RESNET_16 = "resnet float32", "resnet bfloat16"
TRAIN, TRAIN_16 = "train float32", "train bfloat16"
FIRST_IN_TF32 = "*"
HARMLESS = [
    Trial(LLAMA, "", "cublaslt"), Trial(LLAMA_16, "", "cublaslt"), Trial(TRAIN_16, "", "cublaslt"),
    Trial(LLAMA, "", "math"), Trial(LLAMA_16, "", "math"), Trial(LLAMA_16, "math", "efficient"),
    Trial(LLAMA_16, "efficient", "flash"), Trial(LLAMA_16, "flash", ""),
    Trial(TRAIN, "", "math"), Trial(TRAIN, "math", ""), Trial(TRAIN_16, "", "math"),
    Trial(TRAIN_16, "math", "efficient"), Trial(TRAIN_16, "efficient", "flash"),
    Trial(TRAIN_16, "flash", ""), Trial(TRAIN_16, "math", "flash"),
    Trial(RESNET, "", "benchmark graph"), Trial(RESNET, "ieee", "ieee benchmark"),
    Trial(RESNET_16, "", "benchmark"), Trial(RESNET_16, "benchmark", "graph"),
    Trial(LLAMA_16, "", "flash clone"),
    Trial(TRAIN, "atomics", "atomics cublaslt"), Trial(TRAIN_16, "atomics", "atomics flash"),
    Trial(TRAIN, "dropout", "dropout cublaslt"),
]
FAULTS = [
    Trial(LLAMA, "", "tf32", FIRST_IN_TF32), Trial(RESNET, "ieee", "", FIRST_IN_TF32),
    Trial(LLAMA, "", "math large-norm", "model.layers.2.post_attention_layernorm"),
    Trial(LLAMA_16, "", "flash large-norm", "model.layers.2.post_attention_layernorm"),
    Trial(RESNET_16, "", "benchmark large-norm", "6.body.1"),
    Trial(TRAIN_16, "", "large-norm", "1.layers.1.norm2"),
    Trial(LLAMA_16, "mask", "efficient mask ahead", "model.layers.3.self_attn"),
    Trial(TRAIN, "host-mask", "math host-mask ahead", "1.layers.1.self_attn"),
    Trial(LLAMA_16, "", "math swap", "model.layers.5.mlp"), Trial(RESNET, "", "swap", "6.body.1"),
    Trial(LLAMA_16, "", "flash weight", "model.layers.4.mlp.down_proj"),
    Trial(TRAIN, "", "weight", "1.layers.2.linear1"),
    Trial(TRAIN_16, "custom", "math custom short", "1.layers.2.linear1"),
    Trial(RESNET, "custom", "custom short", "8.body.3"),
    Trial(TRAIN_16, "function", "flash function steep", "1.layers.2.linear1"),
]
GENERATION = Trial(LLAMA_16, "long", "long math cublaslt")


def device_memory() -> int:
    query = ["nvidia-smi", "--query-gpu=memory.used", "--format=csv,noheader,nounits", "--id=0"]
    return int(subprocess.check_output(query)) * MIB


def run_watching_device(command: Command) -> tuple[Cost, int]:
    """With the most memory that it was seen to take on the GPU."""
    seen, ended = [device_memory()], threading.Event()

    def watch() -> None:
        while not ended.wait(0.2):
            seen.append(device_memory())

    threading.Thread(target=watch).start()
    try:
        return run(command), max(seen) - seen[0]
    finally:
        ended.set()


class Bench(calls.Bench):
    def capture(self, words: str) -> None:
        self.record(words, python("changes.py", *words.split()))

    def capture_all(self, trials: list[Trial]) -> None:
        wanted = {f"{it.model} {way}" for it in trials for way in (it.before, it.after)}
        calls.side_by_side([partial(self.capture, words) for words in sorted(wanted)
                            if not os.path.exists(f"{words}.reprise")], 16)

    def operands(self, trial: Trial) -> list[str]:
        return [f"{trial.model} {trial.after}.reprise", "--against",
                f"{trial.model} {trial.before}.reprise"]

    def judge(self, trial: Trial, status: int, result: Any) -> None:
        counts = result.get("calls", {})
        used = max((it["allowance_used"] for it in counts.get("kinds", [])), default=0)
        figure = f"{counts.get('changed')} harmless, at most {used:.2f} of the limit"
        if not trial.module:
            row(str(trial), figure, result["reason"] or result["verdict"], "passes", not status)
            return
        module = trial.module
        if module == FIRST_IN_TF32:
            module = self.first_in_tf32(self.operands(trial)[0])["scope"]
        scope = result.get("call", {}).get("scope", "")
        row(str(trial), figure, result["reason"], f"exits 1 in {module}",
            status == 1 and f"{scope}.".startswith(f"{module}."))

    def compare(self, trial: Trial) -> None:
        self.judge(trial, *self.check(*self.operands(trial)))

    def compare_all(self, trials: list[Trial]) -> None:
        self.capture_all(trials)
        calls.side_by_side([partial(self.compare, it) for it in trials], 6)

    def pairs(self) -> None:
        self.compare_all(HARMLESS + FAULTS)

    def stacks(self) -> None:
        changes = ["", "flash", "flash", "flash large-norm", "flash large-norm"]
        Path("stacks.json").write_text(json.dumps(
            [{"name": f"stack {at}", "env": {"CHANGES": it}} for at, it in enumerate(changes, 1)]))
        status, document, _ = self.ask("bisect", "--stacks", "stacks.json", "--",
                                       *python("changes.py", *TRAIN_16.split()))
        (result,) = document["results"]
        found = status, result.get("first_bad_stack"), result.get("call", {}).get("scope")
        row("bisect of five stacks", str(found[1]), result["reason"], "stack 4, and the norm",
            found == (1, "stack 4", "1.layers.1.norm2"))

    def generate(self) -> None:
        self.capture_all([GENERATION])
        operands = self.operands(GENERATION)
        time.sleep(1)  # for the driver to take back the captures' memory
        alone, alone_device = run_watching_device([self.reprise, "replay", operands[0]])
        both, both_device = run_watching_device(
            [self.reprise, "check", *operands, "--json", "generate.json"])
        (result,) = json.loads(Path("generate.json").read_text())["results"]
        self.judge(GENERATION, 0, result)
        details = result.get("details", "")
        row("  its tokens", "", details, "diverge", "a choice flips" in details)
        row("  its time", f"{both.seconds:.1f} s, {result['calls']['checked']} calls",
            f"one replay: {alone.seconds:.1f} s", "under 60 s", both.seconds < 60)
        row("  the GPU's memory", f"{both_device // MIB} MiB",
            f"one replay: {alone_device // MIB} MiB", "at most 2.5 times",
            both_device <= 2.5 * alone_device)
        row("  the largest process", f"{both.resident // MIB} MiB",
            f"one replay: {alone.resident // MIB} MiB", "at most 2.5 times",
            both.resident <= 2.5 * alone.resident)


if __name__ == "__main__":
    on_gpu("against", __doc__, Bench, ["pairs", "stacks", "generate"])
