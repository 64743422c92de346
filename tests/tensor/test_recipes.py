"""The Python implementation of recipes. Equal digests carry its distributions over to C."""

import hashlib
import math
from pathlib import Path

import numpy as np
import pytest

from reprise_recipes import INTEGER_SIZES, generate

LINES = Path(__file__).with_name("recipes.txt").read_text().splitlines()
COUNT = 100_000


def draw(dtype, **recipe):
    return np.frombuffer(generate({"seed": 11, **recipe}, 0, COUNT), dtype)


def assert_follows(values, cdf):
    """Kolmogorov-Smirnov at the 0.1 % level, and no correlation between neighbours."""
    gaps = np.array([cdf(x) for x in np.sort(values)]) - (np.arange(COUNT) + 0.5) / COUNT
    assert np.abs(gaps).max() < 1.95 / math.sqrt(COUNT)
    assert abs(np.corrcoef(values[1:], values[:-1])[0, 1]) < 3.3 / math.sqrt(COUNT)


def test_frozen_vectors():
    vectors = [line.split() for line in LINES if not line.startswith("#")]
    assert len(vectors) > 50
    for kind, type_name, seed, start, end, first, count, digest in vectors:
        recipe = {"kind": kind, "type": type_name, "seed": int(seed, 0)}
        if type_name in INTEGER_SIZES:
            recipe.update(low=int(start) % 2**64, high=int(end) % 2**64)
        else:
            recipe.update(a=float(start), b=float(end))
        data = generate(recipe, int(first), int(count))
        assert hashlib.sha256(data).hexdigest() == digest, recipe


def test_fill():
    assert generate({"kind": "fill", "type": "u16", "value": b"ab"}, 5, 3) == b"ababab"


def test_uniform_floats_are_uniform():
    assert_follows(draw("<f4", kind="uniform", type="f32", a=-1, b=3), lambda x: (x + 1) / 4)


def test_normal_floats_are_normal():
    values = draw("<f8", kind="normal", type="f64", a=5, b=2)
    assert_follows(values, lambda x: (1 + math.erf((x - 5) / 2 / math.sqrt(2))) / 2)
    assert 4 < np.abs(values - 5).max() / 2 < 6


def test_uniform_integers_include_both_ends_evenly():
    values, counts = np.unique(draw("i1", kind="uniform", type="i8", low=-3, high=3),
                               return_counts=True)
    assert values.tolist() == [-3, -2, -1, 0, 1, 2, 3]
    assert ((counts - COUNT / 7) ** 2 / (COUNT / 7)).sum() < 22.5  # chi-squared at 0.1 %


@pytest.mark.parametrize("type_name, dtype", [("f16", "<f2"), ("f32", "<f4")])
def test_narrow_types_round_as_numpy_does(type_name, dtype):
    wide = draw("<f8", kind="normal", type="f64", b=1e-3)
    assert draw(dtype, kind="normal", type=type_name, b=1e-3).tobytes() == \
        wide.astype(dtype).tobytes()
