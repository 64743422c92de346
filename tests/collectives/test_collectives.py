"""CUB, rocPRIM, wmma and rocWMMA: their results, and the mistakes in using them that ref finds."""

from pathlib import Path

import numpy as np
import pytest

from harness import TARGET

pytestmark = pytest.mark.once

HERE = Path(__file__).parent
INPUT = (np.arange(1, 1025, dtype=np.uint64) ** 3 * 0x9e3779b97f4a7c15 >> 32).astype(np.uint32)
# What CUB's own code gives on an H200.
FLOAT_ORDER = [3564531700, 1178625183, 206634895, 2687162191, 1151240035, 3426980814, 1140910959]
KERNELS = {
    "cub.cu": {"combine<44>": 44, "warps": [64, 2], "tiles": 128, "sorts": 128},
    "rocm.hip": {"primitives": 128, "products": 128},
    "wmma.cu": {"products": 64},
}


def write_program(reprise, source, wave):
    for name in source, "checks.h":
        reprise.write(name, (HERE / name).read_text())
    launches = [(kernel, block, np.full(np.prod(block), -1, np.int32))
                for kernel, block in KERNELS[source].items()]
    if source == "cub.cu" and wave == 32 and TARGET != "hip":
        launches.append(("float_order", 128, np.array(FLOAT_ORDER, np.uint32)))
    np.save(reprise / "in.npy", INPUT)
    program = {"wave": wave, "buffers": {"in": {"init": {"file": "in.npy"}}}, "steps": [],
               "outputs": {}}
    for kernel, block, expected in launches:
        name = kernel.replace("<", "_").strip(">")
        np.save(reprise / f"{name}.npy", expected)
        program["buffers"][name] = {"type": f"{expected.dtype.kind}32", "shape": [expected.size]}
        program["outputs"][name] = {"expect": f"{name}.npy"}
        program["steps"].append({"kernel": kernel, "source": source, "block": block, "grid": 1,
                                 "args": ["in", name]})
    return reprise.write("program.yaml", program)


@pytest.mark.parametrize("source, wave", [("cub.cu", 32), ("rocm.hip", 64), ("wmma.cu", 32)])
def test_each_primitive_gives_what_a_plain_loop_does(reprise, source, wave):
    target = "ref" if TARGET == "cpu" else TARGET
    program = write_program(reprise, source, 32 if TARGET == "cuda" else wave)
    run = reprise.run("check", "--target", target, program)
    assert run.outcome(target) == (0, "close"), run.err


def test_ref_finds_each_misuse(reprise):
    faults = {
        "NONE": None,
        "REUSED_STORAGE": "race",
        "SHARED_STORAGE": "race",
        "SORTED_TWICE": "race",
        "REDUCED_ELSEWHERE": "a block's reduction in a thread other than the first",
        "REDUCED_AND_LIMITED": "a warp's reduction in a lane other than the first",
        "REDUCED_FLAG": "a warp's reduction in a lane other than the first",
        "NO_INITIAL_VALUE": "the first result of an exclusive scan",
        "RANK": "an exchange has rank 64, outside its tile of 64 items",
        "BIN": "a histogram of 4 bins is given 4",
        "POINTER": "store_matrix_sync needs a pointer that is aligned to 32 bytes",
        "STRIDE": "a leading dimension that is a multiple of 4, but it is 18",
        "DIFFERENT_POINTERS": "must have the same pointer",
        "HALF_A_WARP": "needs all 32 lanes of a warp, but only 16 take part",
    }
    reprise.write("misuse.cu", (HERE / "misuse.cu").read_text())
    programs = [reprise.write(f"{name}.yaml", {
        "buffers": {"out": {"type": "i32", "shape": [64]}}, "outputs": {"out": {}},
        "steps": [{"kernel": "misuse", "source": "misuse.cu", "block": 64, "grid": 1,
                   "args": ["out", {"i32": number}]}]}) for number, name in enumerate(faults)]
    run = reprise.run("check", "--target", "ref", "--jobs", 1, *programs)
    for result, fault in zip(run.results, faults.values(), strict=True):
        assert (result["verdict"] in ("mismatch", "crash")) == bool(fault), result
        assert not fault or fault in result["reason"], result
