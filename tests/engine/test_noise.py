"""The default tolerance sees every element, and forgives what rounding explains."""

from pathlib import Path

import numpy as np
import pytest

from harness import FLAGS, ROOT, TARGET
from programs import KINDS, fault, kinds_program, one_kernel, record_scale

FUSED = "-ffp-contract=fast -mfma" if TARGET == "cpu" else "-ffp-contract=fast"
UNFUSED = "-ffp-contract=off"


def floats(*shape, **init):
    return {"type": "f32", "shape": list(shape), **({"init": init} if init else {})}


def replay(reprise, flags, *options, archive="k.reprise"):
    return reprise.on_target("replay", archive, *options, env={FLAGS: flags})


@pytest.mark.once
def test_twelve_healthy_kinds_pass_and_their_small_elements_count(reprise):
    reprise.record(kinds_program(reprise, KINDS), "k.reprise")
    for flags in FUSED, UNFUSED:
        run = replay(reprise, flags)
        assert run.status == 0, run.err
    reprise.plain("extract", "k.reprise", "-o", "out")
    run = replay(reprise, "-DZEROED")
    assert run.outcome() == (1, "mismatch")
    assert [output["name"] for output in run.on()["outputs"]] == KINDS
    for output in run.on()["outputs"]:
        not_zero = np.count_nonzero(np.load(reprise / f"out/golden/ref/{output['name']}.npy"))
        # The far tail of GELU is 1 + tanh, which is all rounding error.
        least = 0.95 if output["name"] == "gelu" else 0.99
        assert output["bad"] >= least * not_zero, output["name"]


DOT = """#include <hip/hip_fp16.h>
__device__ float as_read(float x) {
#ifdef TF32
    x = __uint_as_float((__float_as_uint(x) + 0x1000) & ~0x1fff);
#endif
    return x;
}
__global__ void k(const float *a, const float *b, float *y, int n) {
    float sum = 0;
    for (int j = 0; j < n; j++) {
        sum += as_read(a[threadIdx.x * n + j]) * as_read(b[j]);
#ifdef F16
        sum = __half2float(__float2half(sum));
#endif
    }
    y[threadIdx.x] = sum;
}"""


@pytest.mark.once
@pytest.mark.parametrize("terms", [1024, 4096, 16384])
def test_less_precision_still_fails_in_long_sums(reprise, terms):
    buffers = {"a": floats(64, terms, normal=[0, 1]), "b": floats(terms, normal=[0, 1]),
               "y": floats(64)}
    reprise.record(one_kernel(reprise, DOT, buffers, ["a", "b", "y", {"i32": terms}]), "k.reprise")
    assert replay(reprise, FUSED).status == replay(reprise, UNFUSED).status == 0
    for flags in "-DTF32", "-DF16":
        run = replay(reprise, flags)
        assert run.outcome() == (1, "mismatch") and run.on()["outputs"][0]["bad"] > 32


MASKED = """#include <cfloat>
__global__ void k(const float *x, float *y) {
    float value = x[threadIdx.x] * 3;
#ifdef NEGATED
    value = -value;
#endif
#ifdef A_LITTLE
    value *= 1.000005f;
#endif
    y[threadIdx.x] = threadIdx.x < %d ? -FLT_MAX : value;
}"""


def masked(reprise, masks=1, **changes):
    buffers = {"x": floats(64, uniform=[1, 2]), "y": floats(64)}
    return one_kernel(reprise, MASKED % masks, buffers, ["x", "y"], **changes)


@pytest.mark.parametrize("masks", [1, 60])
def test_with_no_noise_a_mask_still_hides_nothing(reprise, masks):
    reprise.record(masked(reprise, masks, skip={"ref": "to have no noise"}), "k.reprise")
    run = replay(reprise, "-DNEGATED")
    (output,) = run.on()["outputs"]
    assert (run.status, output["bad"]) == (1, 64 - masks)
    assert output["noise_unmeasured"] == "the program skips ref" and "skips ref" in run.err
    assert replay(reprise, "-DA_LITTLE").outcome() == (0, "drift")


def test_noise_catches_what_the_formula_allows_and_bisect_follows_it(reprise):
    reprise.record(masked(reprise), "k.reprise")
    assert replay(reprise, "-DA_LITTLE").outcome() == (1, "mismatch")
    result = reprise.on_target("bisect", "k.reprise", env={FLAGS: "-DA_LITTLE"}).on()
    assert (result["found"], result["step"], result["confirmed"]) == ("fault", 0, True)


def test_a_mask_does_not_widen_the_bound_of_an_operator_after_it(reprise):
    reprise.write("k.hip", MASKED % 1)
    program = reprise.write("k.yaml", {
        "buffers": {"x": floats(64, uniform=[1, 2]), "scores": floats(64), "y": floats(64)},
        "steps": [{"kernel": "k", "source": "k.hip", "block": [64], "grid": [1],
                   "args": ["x", "scores"]}, {"op": "Relu", "in": ["scores"], "out": ["y"]}],
        "outputs": {"y": {}}})
    reprise.record(program, "k.reprise")
    assert replay(reprise, "-DNEGATED").outcome() == (1, "mismatch")


def test_a_bound_that_has_grown_too_wide_passes_nothing_plainly_wrong(reprise):
    reprise.write("k.hip", """#include <hip/hip_fp16.h>
    __global__ void k(const __half *x, __half *y) {
        unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
        y[i] = x[i];
    #ifdef WRONG
        y[i] = __float2half(1.25f * __half2float(x[i]));
    #endif
    }""")
    matrix = {"type": "f16", "shape": [256, 256]}
    names = ["w", "a", "b", "c", "d"]
    program = reprise.write("k.yaml", {
        "buffers": {**dict.fromkeys([*names, "y"], matrix),
                    "w": {**matrix, "init": {"normal": [0, 0.0625]}}},
        "steps": [*({"op": "MatMul", "in": [x, "w"], "out": [y]} for x, y in zip(names, names[1:])),
                  {"kernel": "k", "source": "k.hip", "block": [256], "grid": [256],
                   "args": ["d", "y"]}],
        "outputs": {"y": {"expect": {"buffer": "d"}}}})
    assert reprise.on_target("check", program).outcome() == (0, "close")
    assert reprise.on_target("check", program, env={FLAGS: "-DWRONG"}).outcome() == (
        125, "unchecked")


def test_a_rule_of_the_user_keeps_its_meaning(reprise):
    reprise.record(masked(reprise, outputs={"y": {"rtol": 1e-5}}), "k.reprise")
    assert replay(reprise, "-DA_LITTLE").outcome() == (0, "drift")


def test_an_edit_does_not_excuse_itself_by_its_own_noise(reprise):
    program = masked(reprise)
    reprise.record(program, "k.reprise")
    reprise.write("k.hip", (MASKED % 1).replace("x[threadIdx.x] * 3",
                                                "(x[threadIdx.x] * 3 + 4096) - 4096"))
    assert reprise.on_target("check", program).status == 0
    run = reprise.on_target("check", program, "--against", "k.reprise")
    assert run.outcome() == (1, "mismatch")


@pytest.mark.once
@pytest.mark.skipif(TARGET != "cpu", reason="the released archive has goldens of cpu")
def test_an_archive_of_the_release_gains(reprise):
    archive = Path(ROOT, "tests/frozen/masked-v1.reprise")
    assert replay(reprise, FUSED, archive=archive).status == 0
    assert replay(reprise, "-DNEGATED", archive=archive).outcome() == (1, "mismatch")


@pytest.mark.parametrize("call, error", [("__sinf(x)", "3e-7f"), ("__logf(1 + x)", "3e-7f")])
def test_a_fast_function_may_have_its_documented_error(reprise, call, error):
    """Near zero that is thousands of ULP, which the exact function may not be off by."""
    source = """__global__ void k(const float *in, float *y) {
        float x = in[threadIdx.x] * in[threadIdx.x] * in[threadIdx.x];
        y[threadIdx.x] = %s;
    #ifdef OFF
        y[threadIdx.x] += %s;
    #endif
    }"""
    buffers = {"x": floats(64, uniform=[0, 1]), "y": floats(64)}
    reprise.record(one_kernel(reprise, source % (call, error), buffers, ["x", "y"]), "k.reprise")
    assert replay(reprise, "-DOFF").outcome() == (0, "drift")
    reprise.record(one_kernel(reprise, source % ("sinf(x)", error), buffers, ["x", "y"]),
                   "exact.reprise")
    assert replay(reprise, "-DOFF", archive="exact.reprise").outcome() == (1, "mismatch")


def test_half_precision_may_be_fused(reprise):
    source = """#include <hip/hip_fp16.h>
    __global__ void k(const __half *x, __half *y) {
        unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
        __half other = __hneg(__hmul(x[i ^ 2], x[i ^ 7]));
    #ifdef FUSED
        y[i] = __hfma(x[i], x[i ^ 1], other);
    #else
        y[i] = __hadd(__hmul(x[i], x[i ^ 1]), other);
    #endif
    }"""
    halves = {"type": "f16", "shape": [16384]}
    buffers = {"x": {**halves, "init": {"uniform": [-1, 1]}}, "y": halves}
    program = one_kernel(reprise, source, buffers, ["x", "y"], grid=256)
    run = reprise.on_target("check", program, env={FLAGS: "-DFUSED"})
    assert run.status == 0 and run.on()["outputs"][0]["max_ulp"] > 100


def each_element(reprise, body, count=4096, **changes):
    """`body` makes v from x[i]; -DBUG=CODE then spoils it."""
    source = """__global__ void k(const float *x, float *y) {
        unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
        float v = x[i];
        %s
    #ifdef BUG
        BUG;
    #endif
        y[i] = v;
    }""" % body
    buffers = {"x": floats(count, uniform=[-1, 1]), "y": floats(count)}
    return one_kernel(reprise, source, buffers, ["x", "y"], grid=count // 64, **changes)


@pytest.mark.parametrize("body, bug", [
    ("v = rintf(v * 1000.3f + 17.7f);", "v+=3"),
    ("v = (v * 1000.3f + 17.7f + 12582912) - 12582912;", "v+=3"),
    ("v = i ? rintf(v * 9) : -3e38f;", "v+=1"),
    ("for (int j = 0; j < 60; j++) v = 1 - 1.9f * v * v;", "v*=1.5f")],
    ids=["rounded", "rounded by addition", "rounded and masked", "chaotic"])
def test_a_jump_is_no_noise(reprise, body, bug):
    program = each_element(reprise, body, 65536)
    reprise.record(program, "k.reprise", env={FLAGS: UNFUSED})
    run = replay(reprise, f"{UNFUSED} -DBUG={bug}")
    assert run.status == 1 and run.on()["outputs"][0]["bad"] > 30000


@pytest.mark.once
def test_a_loop_that_never_ends_when_it_rounds_up_still_has_noise(reprise):
    body = """float sum = 1, term = 1, before; int n = 1;
        do { before = sum; term = term * v / n++; sum += term; } while (sum != before);
        v = sum * v - 0.3f;"""
    reprise.record(each_element(reprise, body, 512), "k.reprise")
    (output,) = replay(reprise, "-DBUG=v*=1.00002f").on()["outputs"]
    assert output["verdict"] == "mismatch" and "noise_unmeasured" not in output


def test_with_no_noise_a_decaying_output_passes_and_zeros_beside_a_mask_count(reprise):
    skip = {"ref": "to have no noise"}
    body = "v = expf(i * -0.0003f) * (v * x[i ^ 1] - x[i ^ 2] * x[i ^ 3]);"
    reprise.record(each_element(reprise, body, 65536, skip=skip), "k.reprise")
    assert replay(reprise, FUSED).status == replay(reprise, UNFUSED).status == 0
    reprise.record(each_element(reprise, "v = i ? 0 : -3e38f;", skip=skip), "k.reprise", "--force")
    assert replay(reprise, "-DBUG=v-=1").outcome() == (1, "mismatch")


def test_diff_knows_what_noise_excused_at_record(reprise):
    program = kinds_program(reprise, ["laplacian"])
    reprise.record(program, "a.reprise", env={FLAGS: UNFUSED})
    reprise.record(program, "b.reprise", env={FLAGS: FUSED})
    assert reprise.run("diff", "a.reprise", "b.reprise").outcome() == (0, "drift")


def test_an_expected_buffer_brings_its_own_noise(reprise):
    reprise.write("k.hip", """#define T threadIdx.x
        __global__ void good(const float *x, float *y) { y[T] = log1pf(x[T]); }
        __global__ void naive(const float *x, float *y) { y[T] = logf(1 + x[T]); }
        """)
    np.save(reprise / "x.npy", np.geomspace(1e-6, 1, 64, dtype="f4"))
    program = reprise.write("k.yaml", {
        "buffers": {"x": {"init": {"file": "x.npy"}}, "y": floats(64), "want": floats(64)},
        "steps": [{"kernel": kernel, "source": "k.hip", "block": [64], "grid": [1],
                   "args": ["x", to]} for kernel, to in [("good", "y"), ("naive", "want")]],
        "outputs": {"y": {"expect": {"buffer": "want"}}}})
    run = reprise.on_target("check", program)
    assert run.status == 0 and run.on()["outputs"][0]["max_ulp"] > 1000


def test_a_mismatch_and_a_drift_say_how_wrong(reprise):
    record_scale(reprise, "k.reprise")
    reprise.plain("extract", "k.reprise", "-o", "out")
    y = np.load(reprise / "out/golden/ref/y.npy").astype("f8")
    last_bit = float(np.spacing(np.float32(y[42])))
    for macro, error, at in ("ONE_WRONG", 2 * y[40], 40), ("LAST_BIT", last_bit, 42):
        run = reprise.on_target("replay", "k.reprise", env=fault(macro))
        (output,) = run.on()["outputs"]
        figures = [error, error / y[at], error / len(y) ** 0.5]
        assert [output[f"{key}_error"] for key in ("max_abs", "max_rel", "rms")] == pytest.approx(
            figures, rel=1e-5)
        assert "errors: at most %.3g absolute and %.3g relative; RMS %.3g" % (*figures,) in run.err


def test_a_nan_is_no_error_of_zero(reprise):
    reprise.record(each_element(reprise, ""), "k.reprise")
    run = replay(reprise, "-DBUG=v=NAN")
    assert run.status == 1 and "NaN against a number" in run.err and "errors:" not in run.err
