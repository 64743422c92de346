"""The table of driver calls, against the vendors' own headers and libraries."""

import pytest

from abi import CUDA, complaints, exported, names_in, require
from rocm import INCLUDE, MAJOR, RUNTIME

pytestmark = pytest.mark.once

HIP = """
#if HIP_VERSION < 50700000
hipError_t hipDeviceSetLimit(hipLimit_t, size_t);
hipError_t hipModuleLaunchCooperativeKernel(hipFunction_t, unsigned, unsigned, unsigned, unsigned,
                                            unsigned, unsigned, unsigned, hipStream_t, void **);
#endif
RP_DRIVER_CALLS(HIP) RP_DRIVER_OPTIONAL_CALLS(HIP) RP_HIP_CALLS(OWN) RP_COMPILER_CALLS(HIP)
SAME(RP_GPU_INVALID_VALUE, hipErrorInvalidValue)
SAME(RP_GPU_OUT_OF_MEMORY, hipErrorOutOfMemory) SAME(RP_GPU_NO_DEVICE, hipErrorNoDevice)
SAME(RP_GPU_INVALID_DEVICE, hipErrorInvalidDevice)
SAME(RP_GPU_NO_BINARY, hipErrorNoBinaryForGpu)
SAME(RP_GPU_TOO_MANY_BLOCKS, hipErrorCooperativeLaunchTooLarge)
SAME(RP_HIP_BLOCK_MEMORY, hipDeviceAttributeMaxSharedMemoryPerBlock)
SAME(RP_HIP_WAVE_SIZE, hipDeviceAttributeWarpSize)
SAME(RP_GPU_HEAP_LIMIT, hipLimitMallocHeapSize)
SAME(RP_GPU_UNTIMED_EVENT, hipEventDisableTiming)
SAME(RP_HIP_PROPERTIES_SIZE, sizeof(old_properties))
SAME(RP_HIP_ARCHITECTURE_OFFSET, offsetof(old_properties, gcnArchName))
#if HIP_VERSION_MAJOR >= 6
RP_HIP_NEWER_CALLS(OWN) SAME(RP_GPU_STACK_LIMIT, hipLimitStackSize)
SAME(sizeof(rp_gpu_memory_properties), sizeof(hipMemAllocationProp))
SAME(offsetof(rp_gpu_memory_properties, location), offsetof(hipMemAllocationProp, location))
SAME(sizeof(rp_gpu_memory_access), sizeof(hipMemAccessDesc))
#endif
"""

NVIDIA = """
RP_DRIVER_OPTIONAL_CALLS(CUDA)
RP_DRIVER_CALLS(CUDA) RP_CUDA_CALLS(OWN) RP_CUDA_NEWER_CALLS(OWN) RP_COMPILER_CALLS(CUDA)
RP_CUDA_COMPILER_NEWER_CALLS(OWN)
SAME(RP_GPU_STACK_LIMIT, CU_LIMIT_STACK_SIZE)
SAME(RP_CUDA_LARGE_CLUSTERS, CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED)
SAME(RP_CUDA_COOPERATIVE, CU_LAUNCH_ATTRIBUTE_COOPERATIVE)
SAME(RP_CUDA_CLUSTER, CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION)
SAME(sizeof(rp_gpu_memory_properties), sizeof(CUmemAllocationProp))
SAME(sizeof(rp_gpu_memory_access), sizeof(CUmemAccessDesc))
SAME(sizeof(rp_cuda_launch_attribute), sizeof(CUlaunchAttribute))
SAME(offsetof(rp_cuda_launch_config, attribute_count), offsetof(CUlaunchConfig, numAttrs))
SAME(RP_GPU_INVALID_VALUE, CUDA_ERROR_INVALID_VALUE)
SAME(RP_GPU_OUT_OF_MEMORY, CUDA_ERROR_OUT_OF_MEMORY) SAME(RP_GPU_NO_DEVICE, CUDA_ERROR_NO_DEVICE)
SAME(RP_GPU_INVALID_DEVICE, CUDA_ERROR_INVALID_DEVICE)
SAME(RP_GPU_NO_BINARY, CUDA_ERROR_NO_BINARY_FOR_GPU)
SAME(RP_CUDA_STUB_LIBRARY, CUDA_ERROR_STUB_LIBRARY)
SAME(RP_GPU_TOO_MANY_BLOCKS, CUDA_ERROR_COOPERATIVE_LAUNCH_TOO_LARGE)
SAME(RP_CUDA_BLOCK_MEMORY, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN)
SAME(RP_CUDA_WAVE_SIZE, CU_DEVICE_ATTRIBUTE_WARP_SIZE)
SAME(RP_CUDA_MAJOR, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR)
SAME(RP_CUDA_MINOR, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR)
SAME(RP_CUDA_DYNAMIC_SHARED_LIMIT, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES)
"""

TABLE = '#include "target/gpu/symbols.h"\n'
# The headers send hipGetDeviceProperties to a newer function, but its symbol is the old one.
HIP_HEADERS = TABLE + """#include <hip/hip_runtime_api.h>
#include <hip/hiprtc.h>
#if HIP_VERSION_MAJOR >= 6
#include <hip/hip_deprecated.h>
template <size_t, class... T> void pArgs(T...); // the next header has it from hipcc
#include <hip/hip_ext.h>
#undef hipGetDeviceProperties
using old_properties = hipDeviceProp_tR0000;
hipError_t hipGetDeviceProperties(old_properties *, int);
#else
using old_properties = hipDeviceProp_t;
#endif
"""
CUDA_HEADERS = TABLE + "#include <cuda.h>\n#include <nvrtc.h>\n"


def test_hip_calls_fit_the_headers():
    require(INCLUDE, "hip/hiprtc.h")
    assert complaints(HIP_HEADERS, HIP) == ""


def test_cuda_calls_fit_the_headers():
    require(CUDA, "nvrtc.h")
    assert complaints(CUDA_HEADERS, NVIDIA) == ""


@pytest.mark.parametrize("parameters", ["(uint64_t *, unsigned)", "(int *, size_t)", "(size_t)"])
def test_the_check_finds_a_wrong_row(parameters):
    require(INCLUDE, "hip/hiprtc.h")
    assert complaints(HIP_HEADERS, "OWN(allocate, hipMalloc, (uint64_t *, size_t))") == ""
    assert "error" in complaints(HIP_HEADERS, f"OWN(allocate, hipMalloc, {parameters})")


def test_the_real_runtime_exports_every_hip_call():
    newer = ["RP_DRIVER_OPTIONAL_CALLS", "RP_HIP_NEWER_CALLS"] if MAJOR >= 6 else []
    compiler = RUNTIME.with_name(f"libhiprtc.so.{MAJOR}") if MAJOR >= 6 else RUNTIME
    for library, tables in [(RUNTIME, ["RP_DRIVER_CALLS", "RP_HIP_CALLS", *newer]),
                            (compiler, ["RP_COMPILER_CALLS"])]:
        names = names_in("target/gpu/symbols.h", *tables)
        assert len(names) >= 10 and names - exported(library) == set()
