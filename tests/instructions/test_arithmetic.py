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
