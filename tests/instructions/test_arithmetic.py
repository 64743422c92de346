"""PTX that goes from registers to registers, against a GPU's results."""

import os
import zlib
from pathlib import Path

import numpy as np
import pytest

import ptx
from harness import TARGET

# All of them take half a minute to compile for ref.
EVERY_ONE = TARGET == "cuda" or "REPRISE_TEST_ALL_PTX" in os.environ


@pytest.mark.once
@pytest.mark.skipif(TARGET == "hip", reason="some of the instructions need NVIDIA's warps")
def test_statements_give_what_the_gpu_gave(reprise):
    lines = (Path(__file__).parent / "statements.txt").read_text().splitlines()
    rows = [line.split(maxsplit=3)[1:] for line in lines if line[0] in ("+-" if EVERY_ONE else "+")]
    ptx.write_program(reprise, [(*kinds.split("="), text) for _, kinds, text in rows],
                      skip={} if EVERY_ONE else {"ref": "it compiles more slowly"})
    reprise.record("p.yaml", "p.reprise")
    assert reprise.plain("extract", "p.reprise", "-o", "p").status == 0
    for target in ["ref", TARGET] if EVERY_ONE else [TARGET]:
        results = np.load(reprise / f"p/golden/{target}/out.npy")
        assert len(results) == len(rows) > 0
        assert [text for (crc, _, text), result in zip(rows, results)
                if zlib.crc32(result) != int(crc, 16)] == [], target


@pytest.mark.once
def test_the_default_tolerance_covers_other_ways_to_sum(reprise):
    """Truncation loses each of these products, and the true sum is what another GPU may give."""
    reprise.write("k.cu", """__global__ void k(float4 *out) {
        float4 c = {1, 1, 1, 1};
        for (int i = 0; i < 256; i++)
            asm("mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {%0, %1, %2, %3}, {%4, %4},"
                "{0x3a00}, {%0, %1, %2, %3};"
                : "+f"(c.x), "+f"(c.y), "+f"(c.z), "+f"(c.w) : "r"(threadIdx.x % 4 ? 0 : 2));
        out[threadIdx.x] = c;
    }""")
    lost = 256 * 0.75 * 2.0**-23
    np.save(reprise / "truth.npy", np.full(128, 1 + lost, np.float32))
    reprise.write("p.yaml", {
        "buffers": {"c": {"type": "f32", "shape": [128]}},
        "steps": [{"kernel": "k", "source": "k.cu", "block": 32, "grid": 1, "args": ["c"]}],
        "outputs": {"c": {"expect": "truth.npy"}}})
    run = reprise.run("check", "--target", "ref", "p.yaml")
    assert run.outcome("ref") == (0, "close"), run.err
    assert run.on("ref")["outputs"][0]["max_abs_error"] == pytest.approx(lost, 1e-4)
