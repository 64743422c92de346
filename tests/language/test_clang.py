"""The corpus is replayed with the default compiler. These programs reach every header."""

from pathlib import Path

import pytest

CONFORMANCE = Path(__file__).parents[2] / "corpus" / "conformance"


@pytest.mark.parametrize("name", ["math_f32", "rounding", "narrow_intrinsics", "vectors",
                                  "collectives", "spin_wait"])
def test_clang_agrees_with_the_reference(check, name):
    results = check([CONFORMANCE / f"{name}.yaml"], "cpu", compiler="clang++")
    assert [result["verdict"] for result in results if result["target"] == "cpu"] == ["close"]
