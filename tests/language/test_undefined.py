"""Values that are not defined fail a check only where an output depends on them."""

from pathlib import Path

CAUSES = [
    "a read of shared variable tile at offset 0, which nothing has written (k.cu:30, in kernel k",
    "a read of buffer other at offset 0, which nothing has written (k.cu:31",
    "local variable largest before it is set (k.cu:23",
    "local variable sums before it is set (k.cu:24",
    "a shuffle that reads lane 16, which takes no part in it (k.cu:35",
    "assumes a wave of 64 where there is one of 32 (k.cu:48",
    "local variable either before it is set (k.cu:41",
    "local variable after_comparison before it is set (k.cu:42",
    "local variable counts before it is set (k.cu:43",
]
FLOATS = {"type": "f32", "shape": [32]}


def program(buffers, **step):
    return {"buffers": {**buffers, "y": FLOATS}, "outputs": {"y": {}},
            "steps": [{"kernel": "k", "source": "k.cu", "block": 32, "grid": 1, **step}]}


def test_the_read_that_matters_is_named_among_harmless_ones(reprise):
    reprise.write("k.cu", Path(__file__).with_name("undefined.cu").read_text())
    buffers = {"x": {**FLOATS, "init": {"uniform": [1, 2]}}, "scratch": FLOATS, "other": FLOATS}
    paths = [reprise.write(f"{bug}.yaml", program(buffers, args=[*buffers, "y", {"i32": bug}]))
             for bug in range(1 + len(CAUSES))]
    sound, *faulty = reprise.run("check", "--target", "ref", *paths).results
    assert sound["verdict"] == "identical", sound["reason"]
    for result, cause in zip(faulty, CAUSES, strict=True):
        assert result["verdict"] == "mismatch"
        assert cause in result["reason"]


def test_a_race_that_changes_nothing_fails_unless_it_is_allowed(reprise):
    reprise.write("k.cu", """__global__ void k(float *count, float *y)
                             { y[threadIdx.x] = ++*count > 0; }""")
    buffers = {"count": {**FLOATS, "init": {"fill": 0}}}
    reprise.write("racy.yaml", program(buffers, args=["count", "y"]))
    reprise.write("meant.yaml",
                  program(buffers, args=["count", "y"], options=["-DREPRISE_ALLOW_RACES"]))
    racy, meant = reprise.run("check", "--target", "ref", "racy.yaml", "meant.yaml").results
    assert racy["verdict"] == "mismatch" and "a race on buffer count" in racy["reason"]
    assert meant["verdict"] == "identical"
