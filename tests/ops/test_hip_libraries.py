"""Operators on test doubles of the HIP runtime, hipSPARSE, hipBLAS, hipFFT and rocFFT."""

import re
import subprocess

import pytest

from bricks import ON_DEVICES, brick, token
from harness import ROOT

pytestmark = pytest.mark.once

SKEWED = "spmv_f32_csr_{}_skewed_m_200_n_30000_nnz_40000"


@pytest.fixture(scope="module")
def rocm(tmp_path_factory):
    root = tmp_path_factory.mktemp("rocm")
    (root / "lib").mkdir()
    back_ends = [root / "lib/librocblas.so.5", root / "lib/libhipblaslt.so.1"]
    for path in back_ends:
        subprocess.run(["cc", "-shared", "-xc", "/dev/null", "-o", path], check=True)
    for source, name, needed in [("inject/runtime_double.c", "libamdhip64.so.6", []),
                                 ("ops/hipsparse_double.c", "libhipsparse.so.1", []),
                                 ("ops/hipfft_double.c", "libhipfft.so.0", []),
                                 ("ops/rocfft_double.c", "librocfft.so.0", ["-lm"]),
                                 ("ops/hipblas_double.c", "libhipblas.so.3", back_ends)]:
        subprocess.run(["cc", "-std=c11", "-D_GNU_SOURCE", f"-I{ROOT}", f"-I{ROOT}/src", "-shared",
                        "-fPIC", "-Wl,-Bsymbolic", ROOT / "tests" / source, "-o",
                        root / "lib" / name, "-Wl,--no-as-needed", *needed], check=True)
    return str(root)


def verdict(reprise, rocm, text, **env):
    run = reprise.run("check", "--target", "hip", text, env={"ROCM_PATH": rocm, **env})
    return run.on("hip")["verdict"]


@pytest.mark.parametrize("text", [
    SKEWED.format("alg1"), SKEWED.format("alg2"), SKEWED.format("alg1") + "_transposed"])
def test_reading_the_old_result_is_no_mismatch(reprise, rocm, text):
    assert verdict(reprise, rocm, text) == "close"


@pytest.mark.parametrize("text, how", [
    (SKEWED.format("alg1"), "skips"), ("spmv_f32_csr_alg1_banded_m_99_n_99_nnz_500", "adds")])
def test_keeping_the_old_result_is_one(reprise, rocm, text, how):
    assert verdict(reprise, rocm, text, DOUBLE_SPARSE=how) == "mismatch"


def test_the_stack_has_both_libraries_that_may_run_a_product(reprise, rocm):
    run = reprise.run("record", "gemm_f32_nn_m_3_n_4_k_5", "-o", "a.reprise", "--target", "hip",
                      env={"ROCM_PATH": rocm})
    assert run.outcome("hip") == (0, "close")
    stack = str(reprise.goldens("a.reprise"))
    assert "librocblas.so.5" in stack and "libhipblaslt.so.1" in stack


def test_a_plan_that_fails_is_an_error_with_its_name(reprise, rocm):
    result = reprise.run("check", "--target", "hip", "real_inverse_len_16_8_double_op_batch_3",
                         env={"ROCM_PATH": rocm}).on("hip")
    assert result["verdict"] == "error"
    assert "hipfftXtMakePlanMany: PARSE_ERROR (12)" in result["reason"]


def check_bricks(reprise, rocm, *tokens, **env):
    run = reprise.run("check", "--target", "hip:0", *tokens, "--repeat", 1,
                      env={"ROCM_PATH": rocm, "DOUBLE_PAIR": "1", **env})
    return run, [it for it in run.results if it["target"] == "hip:0"]


def test_rocfft_is_given_each_brick_as_the_token_has_it(reprise, rocm):
    transposed = "_".join([brick([0, 0, 0], [2, 6, 1], 0, 1, [1, 5, 99]),
                           brick([0, 0, 1], [2, 6, 4], 0, 0, [40, 1, 7])])
    run, results = check_bricks(
        reprise, rocm,
        token("complex_forward", [5, 4, 3], {1: 2}, {3: 2}, ON_DEVICES, batch=2) + "_scale",
        token("complex_inverse", [6, 4], {1: [0, 1, 6]}, {2: 2}, ON_DEVICES, placement="ip"),
        "complex_forward_len_6_4_single_op_batch_2_istride_9_2_CI_ioffset_3_ofield_" + transposed,
        "complex_inverse_len_6_4_single_op_batch_1_multigpu_2",
        "complex_inverse_len_6_single_ip_batch_3_multigpu_2")
    assert [(it["verdict"], it.get("warnings")) for it in results] == [("close", None)] * 5, run.err
    assert run.status == 0
    assert "".join(re.findall(r"brick on device (\d)", run.err)) == "0101" "0101" "10" "0101" "0101"


def test_a_wrong_brick_is_named_by_its_device(reprise, rocm):
    text = token("complex_forward", [6, 4], {1: 2}, {2: 2}, [(0, 1), (0, 0)])
    (result,) = check_bricks(reprise, rocm, text, DOUBLE_BRICK="1")[1]
    assert result["verdict"] == "mismatch"
    assert result["reason"].endswith("only in brick 1 (rank 0, dev 0)")


def test_bricks_share_a_device_and_the_result_says_so(reprise, rocm):
    run, results = check_bricks(reprise, rocm, *(
        token("complex_forward", [8, 4], {1: count}, {2: count}, ON_DEVICES) for count in (4, 3)))
    assert (run.status, [it["verdict"] for it in results]) == (0, ["close"] * 2)
    assert results[0]["warnings"] == [
        "the token names 4 devices and the machine has 2, so bricks share a device"]
    assert "".join(re.findall(r"brick on device (\d)", run.err)).startswith("01010101")


def test_what_rocfft_cannot_split(reprise, rocm):
    def reason(*arguments, **rest):
        result = check_bricks(reprise, rocm, token(*arguments, **rest))[1][0]
        return f"{result['verdict']}: {result['reason']}"

    cuts = [6, 4], {1: 2}, {2: 2}
    assert re.match("skipped: .* built with MPI", reason("complex_forward", *cuts))
    assert re.match("skipped: .* an output brick for each input brick",
                    reason("complex_forward", [6, 4], {1: 2}, None, ON_DEVICES, placement="ip"))
    assert re.match("skipped: .* no real transform of bricks in place",
                    reason("real_forward", *cuts, ON_DEVICES, placement="ip"))
    # Devices 0 and 2 are the same one here.
    shared = [(0, 0), (0, 2)]
    assert re.match("skipped: .* cannot exchange data", reason("complex_forward", *cuts, shared))
    # The double has no plan for a real transform. Only sharing excuses that.
    assert re.match("skipped: .* too few devices", reason("real_forward", *cuts, shared))
    assert re.match("error: .*rocfft_plan_create", reason("real_forward", *cuts, ON_DEVICES))
