"""CUB, rocPRIM, wmma and rocWMMA: their results, and the mistakes in using them that ref finds."""

from pathlib import Path

import numpy as np
import pytest

from harness import TARGET

pytestmark = pytest.mark.once

HERE = Path(__file__).parent
ON_GPU = TARGET != "cpu"
INPUT = (np.arange(1, 1025, dtype=np.uint64) ** 3 * 0x9e3779b97f4a7c15 >> 32).astype(np.uint32)
# What CUB's own code gives on an H100.
FLOAT_ORDER = [3564531700, 1178625183, 206634895, 2687162191, 1151240035, 3426980814, 1140910959]
KERNELS = {
    "cub.cu": {"combine<128>": 128, "combine<44>": 44, "warps": [64, 2], "tiles": 128,
               "sorts": 128},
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


@pytest.mark.parametrize("source", KERNELS)
@pytest.mark.parametrize("wave", [32, 64])
def test_each_primitive_gives_what_a_plain_loop_does(reprise, source, wave):
    if TARGET == "cuda" and wave == 64:
        pytest.skip("NVIDIA's waves have 32 lanes")
    target = TARGET if ON_GPU else "ref"
    run = reprise.run("check", "--target", target, write_program(reprise, source, wave))
    assert run.outcome(target) in [(0, "close"), (0, "exact")], run.err
