"""Outputs that depend on the order of atomics are still judged."""

import pytest

from harness import FLAGS, TARGET
from programs import one_kernel

SUM = """__global__ void k(const float *x, float *y) {
    unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
#ifdef REORDERED
    i = i * 40503u % (gridDim.x * blockDim.x);
#endif
    float value = x[i];
#ifdef FACTOR
    value *= FACTOR;
#endif
    atomicAdd(y, value);
}"""

APPEND = """__global__ void k(const float *x, int *y, int *count) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
#ifdef REORDERED
    i = gridDim.x * blockDim.x - 1 - i;
#endif
#ifdef LOSES_ONE
    if (i == 7) i = 8;
#endif
    y[atomicAdd(count, 1)] = i;
}"""


def buffers(count, y):
    return {"x": {"type": "f32", "shape": [count], "init": {"uniform": [-1, 1]}}, "y": y,
            "count": {"type": "i32", "shape": [1], "init": {"fill": 0}}}


def replay(reprise, flags=""):
    return reprise.on_target("replay", "k.reprise", env={FLAGS: flags})


@pytest.mark.once
def test_an_atomic_sum_has_a_reference(reprise):
    total = {"type": "f32", "shape": [1], "init": {"fill": 0}}
    program = one_kernel(reprise, SUM, buffers(1 << 18, total), ["x", "y"], block=256, grid=1024)
    assert reprise.on_target("check", program).outcome() == (0, "close")
    reprise.record(program, "k.reprise")
    assert replay(reprise, "-DREORDERED").status == 0
    for factor in "1.5f", "1.001f", "__int_as_float(0x7fc00000)":
        assert replay(reprise, f"-DFACTOR={factor}").outcome() == (1, "mismatch")


def test_an_atomic_append_may_come_in_any_order(reprise):
    program = one_kernel(reprise, APPEND, buffers(4096, {"type": "i32", "shape": [4096]}),
                         ["x", "y", "count"], grid=64)
    assert reprise.on_target("check", program).outcome() == (0, "close")
    reprise.record(program, "k.reprise")
    assert replay(reprise).status == 0
    run = replay(reprise, "-DREORDERED")
    assert run.outcome() == (0, "close") and "sorted" in run.on()["reason"]
    assert replay(reprise, "-DLOSES_ONE").outcome() == (1, "mismatch")


def test_an_element_may_not_move_to_another_list(reprise):
    source = """__global__ void k(int *y, int *count) {
        int i = blockIdx.x * blockDim.x + threadIdx.x;
    #ifdef REORDERED
        i = i * 77 % 256;
    #endif
        int list = i % 4;
    #ifdef NEXT_LIST
        list = (list + 1) % 4;
    #endif
        y[list * 64 + atomicAdd(count + list, 1)] = i;
    }"""
    lists = {"y": {"type": "i32", "shape": [256]},
             "count": {"type": "i32", "shape": [4], "init": {"fill": 0}}}
    reprise.record(one_kernel(reprise, source, lists, ["y", "count"], grid=4), "k.reprise")
    assert replay(reprise, "-DREORDERED").outcome() == (0, "close")
    assert replay(reprise, "-DNEXT_LIST").outcome() == (1, "mismatch")


def test_a_race_is_not_excused_by_atomics_in_another_kernel(reprise):
    reprise.write("k.hip", """__global__ void tally(int *count) { atomicAdd(count, 1); }
        __global__ void k(const float *x, float *y) { *y = __ldcg(x + threadIdx.x); }""")
    launch = {"source": "k.hip", "block": [64], "grid": [1], "options": ["-DREPRISE_ALLOW_RACES"]}
    program = reprise.write("k.yaml", {
        "buffers": buffers(64, {"type": "f32", "shape": [1]}),
        "steps": [{"kernel": "tally", **launch, "args": ["count"]},
                  {"kernel": "k", **launch, "args": ["x", "y"]}],
        "outputs": {"y": {}, "count": {}}})
    run = reprise.run("check", program, "--target", "ref")
    assert run.outcome("ref") == (1, "mismatch") and "a race, with no atomics" in run.err


UNSTEADY = """__global__ void k(const float *x, float *y) {
    float value = x[threadIdx.x];
#ifdef FACTOR
    value *= FACTOR;
#endif
    y[threadIdx.x] = value + (SOURCE() * 2654435761u >> 12 & 63) * WIDTH;
}""".replace("SOURCE", "lrand48" if TARGET == "cpu" else "clock64")


@pytest.mark.parametrize("has_spread", [True, False], ids=["stored", "measured at replay"])
def test_with_no_reference_an_output_is_held_to_its_spread(reprise, has_spread):
    program = one_kernel(reprise, "#ifndef WIDTH\n#define WIDTH 2e-8f\n#endif\n" + UNSTEADY,
                         buffers(64, {"type": "f32", "shape": [64]}), ["x", "y"],
                         skip={"ref": "it is noisy"})
    reprise.record(program, "k.reprise")
    if not has_spread:
        pytest.importorskip("archives").forget_variation(reprise / "k.reprise")
    assert replay(reprise).outcome() == (0, "close")
    assert replay(reprise, "-DFACTOR=1.001f").outcome() == (1, "mismatch")
    # Only a stored spread shows that today's is new; without one, it is too wide to tell.
    assert replay(reprise, "-DWIDTH=1e-2f").outcome() == (
        (1, "mismatch") if has_spread else (125, "unchecked"))


def test_a_large_element_lends_no_spread_to_small_ones(reprise):
    source = "#define WIDTH (threadIdx.x ? 2e-8f : 0.02f)\n" + UNSTEADY.replace(
        "= value +", "= (threadIdx.x ? value : 1e7f) +")
    program = one_kernel(reprise, source, buffers(64, {"type": "f32", "shape": [64]}), ["x", "y"],
                         skip={"ref": "it is noisy"})
    reprise.record(program, "k.reprise")
    assert replay(reprise).status == 0
    assert replay(reprise, "-DFACTOR=1.5f").on()["outputs"][0]["bad"] > 55
