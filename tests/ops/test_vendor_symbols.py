"""The tables of library calls, against whichever vendors' headers and libraries are installed."""

import re
import subprocess

import pytest

from abi import CUDA, ROCM, complaints, exported, names_in, require
from harness import ROOT

pytestmark = pytest.mark.once

TABLE = """
#include <cstdint>
#define RP_FFT_PLAN PLAN
#include "ops/vendor_symbols.h"
"""

# Their bare names take older codes for types in ROCm 6, and reprise then binds these.
HIP_BLAS = """
#define hipblasGemmEx hipblasGemmEx_v2
#define hipblasGemmStridedBatchedEx hipblasGemmStridedBatchedEx_v2
"""

HIP = {
    "hipblas/hipblas.h": "#if hipblasVersionMajor < 3" + HIP_BLAS + """#else
        RP_BLAS_NEWER_CALLS(HIP)
        #endif
        #define CONSTANT(field, name, value, ...) SAME(value, name)
        #define STATUS(name, value, other) SAME(value, HIPBLAS_STATUS_##name)
        RP_BLAS_CALLS(HIP) RP_BLAS_CONSTANTS(CONSTANT) RP_BLAS_STATUSES(STATUS)""",
    "hipfft/hipfftXt.h": """
        #define STATUS(name, value, other) SAME(value, HIPFFT_##name)
        RP_FFT_CALLS(HIP) RP_FFT_HIP_CALLS(HIP) RP_FFT_STATUSES(STATUS) RP_FFT_HIP_STATUSES(STATUS)
        SAME(RP_FFT_FORWARD, HIPFFT_FORWARD) SAME(RP_FFT_INVERSE, HIPFFT_BACKWARD)""",
    "rocfft/rocfft.h": """
        #define CONSTANT(name, value) SAME(value, rocfft_##name)
        #define STATUS(name, value, other) SAME(value, rocfft_status_##name)
        RP_ROCFFT_CALLS(HIP) RP_ROCFFT_NEWER_CALLS(HIP) RP_ROCFFT_CONSTANTS(CONSTANT)
        RP_ROCFFT_STATUSES(STATUS)""",
    "hipsparse/hipsparse.h": """
        #define CONSTANT(name, value) SAME(value, HIPSPARSE_##name)
        #define STATUS(name, value, other) SAME(value, HIPSPARSE_STATUS_##name)
        RP_SPARSE_CALLS(HIP) RP_SPARSE_NEWER_CALLS(HIP) RP_SPARSE_CONSTANTS(CONSTANT)
        RP_SPARSE_STATUSES(STATUS)""",
}

NVIDIA = {
    "cublas_v2.h": """
        #define CONSTANT(field, hip, other, name, value) SAME(value, name)
        #define STATUS(name, other, value) SAME(value, CUBLAS_STATUS_##name)
        RP_BLAS_CALLS(CUDA) RP_BLAS_NEWER_CALLS(CUDA) RP_BLAS_CUDA_CALLS(CUDA)
        RP_BLAS_CONSTANTS(CONSTANT) RP_BLAS_STATUSES(STATUS)""",
    "cufftXt.h": """
        #define STATUS(name, other, value) SAME(value, CUFFT_##name)
        #define CONSTANT(name, value) SAME(value, CUFFT_##name)
        #define PLACE(ours, mine, theirs, its) SAME(offsetof(ours, mine), offsetof(theirs, its))
        RP_FFT_CALLS(CUDA) RP_FFT_STATUSES(STATUS) RP_FFT_CUDA_CALLS(CUDA)
        RP_FFT_CUDA_NEWER_CALLS(CUDA) RP_FFT_CUDA_STATUSES(STATUS) RP_CUFFT_CONSTANTS(CONSTANT)
        PLACE(rp_cufft_array, parts, cudaLibXtDesc, descriptor)
        PLACE(rp_cufft_parts, count, cudaXtDesc, nGPUs)
        PLACE(rp_cufft_parts, devices, cudaXtDesc, GPUs)
        PLACE(rp_cufft_parts, addresses, cudaXtDesc, data)
        PLACE(rp_cufft_parts, sizes, cudaXtDesc, size)
        SAME(RP_FFT_INVALID_SIZE, CUFFT_INVALID_SIZE)
        SAME(RP_FFT_FORWARD, CUFFT_FORWARD) SAME(RP_FFT_INVERSE, CUFFT_INVERSE)
        SAME(RP_FFT_NOT_SUPPORTED, CUFFT_NOT_SUPPORTED)
        SAME(RP_FFT_NOT_IMPLEMENTED, CUFFT_NOT_IMPLEMENTED)""",
    "cusparse.h": """
        #define CONSTANT(name, value) SAME(value, CUSPARSE_##name)
        #define STATUS(name, other, value) SAME(value, CUSPARSE_STATUS_##name)
        RP_SPARSE_CALLS(CUDA) RP_SPARSE_NEWER_CALLS(CUDA) RP_SPARSE_CONSTANTS(CONSTANT)
        RP_SPARSE_STATUSES(STATUS)""",
}


def problems(folder, header, plan, checks):
    require(folder, header)
    # cuBLAS overloads two of its calls for C++, which would hide the ones that it exports.
    start = """#include <cuda_fp16.h>
        #include <cuda_bf16.h>
        #include <cuComplex.h>
        #undef __cplusplus
        """ if header == "cublas_v2.h" else ""
    end = "#define __cplusplus 201703L\n" if start else ""
    return complaints(f"{start}#include <{header}>\n{end}" + TABLE.replace(" PLAN", plan), checks)


@pytest.mark.parametrize("header", HIP)
def test_hip_libraries(header):
    assert problems(ROCM, header, " uintptr_t", HIP[header]) == ""


@pytest.mark.parametrize("header", NVIDIA)
def test_cuda_libraries(header):
    assert problems(CUDA, header, " int", NVIDIA[header]) == ""


def hip_names(*tables):
    return names_in("ops/vendor_symbols.h", *(f"RP_{table}_CALLS" for table in tables))


@pytest.mark.parametrize("name, tables", [
    ("hipblas", ["BLAS", "BLAS_NEWER"]),
    ("hipfft", ["FFT", "FFT_HIP"]),
    ("rocfft", ["ROCFFT", "ROCFFT_NEWER"]),
    ("hipsparse", ["SPARSE", "SPARSE_NEWER"])])
def test_hip_libraries_have_our_sonames_and_export_every_call(name, tables):
    found = sorted(ROCM.parent.glob(f"lib*/lib{name}.so")) + sorted(
        ROCM.parent.glob(f"lib/*-linux-gnu/lib{name}.so"))
    if not found:
        pytest.skip(f"no lib{name}.so in {ROCM.parent}")
    headers = subprocess.check_output(["objdump", "-p", found[0]], text=True)
    soname = re.search(r"SONAME +(\S+)", headers)[1]
    assert soname in re.findall(r"lib\w+\.so\.\d+", (ROOT / "src/library/libraries.h").read_text())
    wanted = hip_names(*tables)
    if soname == "libhipblas.so.2":
        wanted = {re.sub("Ex$", "Ex_v2", call) for call in wanted - hip_names("BLAS_NEWER")}
    assert wanted and wanted - exported(found[0]) == set()
