"""Operators on test doubles of the HIP runtime, hipSPARSE, hipBLAS and hipFFT."""

import subprocess

import pytest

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
                                 ("ops/hipblas_double.c", "libhipblas.so.3", back_ends)]:
        subprocess.run(["cc", "-std=c11", "-D_GNU_SOURCE", f"-I{ROOT}", f"-I{ROOT}/src", "-shared",
                        "-fPIC", "-Wl,-Bsymbolic", ROOT / "tests" / source, "-o",
                        root / "lib" / name, "-Wl,--no-as-needed", *needed], check=True)
    return str(root)


def verdict(reprise, rocm, token, **env):
    run = reprise.run("check", "--target", "hip", token, env={"ROCM_PATH": rocm, **env})
    return run.on("hip")["verdict"]


@pytest.mark.parametrize("token", [
    SKEWED.format("alg1"), SKEWED.format("alg2"), SKEWED.format("alg1") + "_transposed"])
def test_reading_the_old_result_is_no_mismatch(reprise, rocm, token):
    assert verdict(reprise, rocm, token) == "close"


@pytest.mark.parametrize("token, how", [
    (SKEWED.format("alg1"), "skips"), ("spmv_f32_csr_alg1_banded_m_99_n_99_nnz_500", "adds")])
def test_keeping_the_old_result_is_one(reprise, rocm, token, how):
    assert verdict(reprise, rocm, token, DOUBLE_SPARSE=how) == "mismatch"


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
