"""The survey of a failing output, against NumPy."""

import numpy as np
import pytest

from programs import fault, record_scale


def steps(values):
    return values.view(np.int32).astype(np.int64)


def expected_map(differs, bad, width, cell):
    """Pads to whole cells, with elements that are not there."""
    rows = -(-differs.size // width)
    shape = (-(-rows // cell[0]), cell[0], -(-width // cell[1]), cell[1])

    def count(flags):
        flat = np.pad(flags.ravel(), (0, rows * width - flags.size)).reshape(rows, width)
        padded = np.pad(flat, ((0, -rows % cell[0]), (0, -width % cell[1])))
        return padded.reshape(shape).sum(axis=(1, 3))

    return [
        "".join(str(-(-9 * b // n)) if b else "-" if d else "." for n, d, b in zip(*row) if n)
        for row in zip(count(np.ones_like(bad)), count(differs), count(bad))]


@pytest.mark.parametrize("shape, width, cell", [
    ([], 64, [1, 1]),
    ([70], 64, [1, 1]),
    ([5000, 1], 192, [1, 3]),
    ([3, 25, 131], 131, [3, 3]),
    ([1100, 1001], 1001, [35, 16]),  # two chunks, with a row and a cell across the cut
])
def test_every_element_is_counted_in_its_place(reprise, shape, width, cell):
    random = np.random.default_rng(1)
    count = int(np.prod(shape))
    expected = random.uniform(1, 2, count).astype(np.float32)
    chance = np.linspace(1, 0, count) ** 8
    moves = (random.random(count) < chance) * 2 ** random.integers(0, 6, count)
    moves[0] = 1000
    actual = (steps(expected) + moves).astype(np.int32).view(np.float32)
    nans = np.arange(count) == 66
    actual[nans] = np.nan
    np.save(reprise / "expected.npy", expected.reshape(shape))
    np.save(reprise / "actual.npy", actual.reshape(shape))
    reprise.write("p.yaml", {
        "name": "p",
        "buffers": {"x": {"init": {"file": "actual.npy"}}, "y": {"type": "f32", "shape": shape}},
        "steps": [{"copy": "x", "to": "y"}],
        "outputs": {"y": {"ulp": 4, "expect": "expected.npy"}},
    })

    (output,) = reprise.on_target("check", "p.yaml").on()["outputs"]
    survey, bad = output["survey"], (moves > 4) | nans
    bins = np.frexp(moves)[1]
    assert (output["bad"], output["bad_nan"]) == (bad.sum(), nans.sum())
    assert survey["good_by_ulp"] == np.bincount(bins[~bad], minlength=1).tolist()
    assert survey["bad_by_ulp"] == np.bincount(bins[bad & ~nans]).tolist()
    assert (survey["shape"], survey["width"], survey["cell"]) == (shape, width, cell)
    assert survey["map"] == expected_map((moves > 0) | nans, bad, width, cell)


def test_a_pass_has_none(reprise):
    record_scale(reprise)
    result = reprise.on_target("replay", "scale.reprise", env=fault("LAST_BIT")).on()
    assert result["verdict"] == "drift" and "survey" not in result["outputs"][0]
