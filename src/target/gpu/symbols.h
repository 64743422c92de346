/* The calls that HIP and CUDA share, as rows of (field, HIP name, CUDA name, parameters); all
 * return 0 for success. Only calls with the same ABI share a row.
 * CUDA's bare names are its 32-bit ABI, hence the _v2.
 * tests/target/gpu/test_symbols.py checks this file against the vendors' headers. */
#ifndef RP_TARGET_GPU_SYMBOLS_H
#define RP_TARGET_GPU_SYMBOLS_H

#include <stddef.h>
#include <stdint.h>

#define RP_HIP_SONAMES "libamdhip64.so.7 libamdhip64.so.6 libamdhip64.so.5"
#define RP_CUDA_SONAME "libcuda.so.1"
#define RP_NVRTC_SONAMES "libnvrtc.so.13 libnvrtc.so.12 libnvrtc.so.11.2"

/* clang-format off */
#define RP_DRIVER_CALLS(X) \
    X(init, hipInit, cuInit, (unsigned)) \
    X(version, hipRuntimeGetVersion, cuDriverGetVersion, (int *)) \
    X(device_count, hipGetDeviceCount, cuDeviceGetCount, (int *)) \
    X(device_get, hipDeviceGet, cuDeviceGet, (int *, int)) \
    X(device_name, hipDeviceGetName, cuDeviceGetName, (char *, int, int)) \
    X(attribute, hipDeviceGetAttribute, cuDeviceGetAttribute, (int *, int, int)) \
    X(synchronize, hipDeviceSynchronize, cuCtxSynchronize, (void)) \
    X(allocate, hipMalloc, cuMemAlloc_v2, (uint64_t *, size_t)) \
    X(free, hipFree, cuMemFree_v2, (uint64_t)) \
    X(host_allocate, hipHostMalloc, cuMemHostAlloc, (void **, size_t, unsigned)) \
    X(host_free, hipHostFree, cuMemFreeHost, (void *)) \
    X(upload, hipMemcpyHtoD, cuMemcpyHtoD_v2, (uint64_t, const void *, size_t)) \
    X(download, hipMemcpyDtoH, cuMemcpyDtoH_v2, (void *, uint64_t, size_t)) \
    X(copy, hipMemcpyDtoD, cuMemcpyDtoD_v2, (uint64_t, uint64_t, size_t)) \
    X(module_load, hipModuleLoadData, cuModuleLoadData, (void **, const void *)) \
    X(module_unload, hipModuleUnload, cuModuleUnload, (void *)) \
    X(module_function, hipModuleGetFunction, cuModuleGetFunction, (void **, void *, const char *)) \
    X(module_global, hipModuleGetGlobal, cuModuleGetGlobal_v2, \
      (uint64_t *, size_t *, void *, const char *)) \
    X(launch, hipModuleLaunchKernel, cuLaunchKernel, \
      (void *, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, void *, \
       void **, void **)) \
    X(event_create, hipEventCreateWithFlags, cuEventCreate, (void **, unsigned)) \
    X(event_destroy, hipEventDestroy, cuEventDestroy_v2, (void *)) \
    X(event_record, hipEventRecord, cuEventRecord, (void *, void *)) \
    X(event_wait, hipEventSynchronize, cuEventSynchronize, (void *)) \
    X(event_elapsed, hipEventElapsedTime, cuEventElapsedTime, (float *, void *, void *))

/* A driver may lack these. Those from limit_set to memory_open serve captures. */
#define RP_DRIVER_OPTIONAL_CALLS(X) \
    X(total_memory, hipDeviceTotalMem, cuDeviceTotalMem_v2, (size_t *, int)) \
    X(free_memory, hipMemGetInfo, cuMemGetInfo_v2, (size_t *, size_t *)) \
    X(bus_address, hipDeviceGetPCIBusId, cuDeviceGetPCIBusId, (char *, int, int)) \
    X(fill_bytes, hipMemsetD8, cuMemsetD8_v2, (uint64_t, unsigned char, size_t)) \
    X(fill_words, hipMemsetD32, cuMemsetD32_v2, (uint64_t, unsigned, size_t)) \
    X(limit_set, hipDeviceSetLimit, cuCtxSetLimit, (int, size_t)) \
    X(address_reserve, hipMemAddressReserve, cuMemAddressReserve, \
      (uint64_t *, size_t, size_t, uint64_t, uint64_t)) \
    X(address_free, hipMemAddressFree, cuMemAddressFree, (uint64_t, size_t)) \
    X(memory_create, hipMemCreate, cuMemCreate, (uint64_t *, size_t, const void *, uint64_t)) \
    X(memory_release, hipMemRelease, cuMemRelease, (uint64_t)) \
    X(memory_map, hipMemMap, cuMemMap, (uint64_t, size_t, size_t, uint64_t, uint64_t)) \
    X(memory_unmap, hipMemUnmap, cuMemUnmap, (uint64_t, size_t)) \
    X(memory_open, hipMemSetAccess, cuMemSetAccess, (uint64_t, size_t, const void *, size_t)) \
    X(launch_cooperative, hipModuleLaunchCooperativeKernel, cuLaunchCooperativeKernel, \
      (void *, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, void *, \
       void **))

/* Rows of (field, name, parameters). */
#define RP_HIP_CALLS(X) \
    X(set_device, hipSetDevice, (int)) \
    X(properties, hipGetDeviceProperties, (void *, int))

/* Before ROCm 6.1 it has only a C++ name. It counts threads, and not blocks. */
#define RP_HIP_NEWER_CALLS(X) \
    X(launch_threads, hipExtModuleLaunchKernel, \
      (void *, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, size_t, void *, \
       void **, void **, void *, void *, unsigned))

#define RP_CUDA_CALLS(X) \
    X(error_name, cuGetErrorName, (int, const char **)) \
    X(context_retain, cuDevicePrimaryCtxRetain, (void **, int)) \
    X(context_reset, cuDevicePrimaryCtxReset_v2, (int)) \
    X(limit_get, cuCtxGetLimit, (size_t *, int)) \
    X(context_set, cuCtxSetCurrent, (void *)) \
    X(function_set, cuFuncSetAttribute, (void *, int, int))

/* Missing from drivers before CUDA 12.4. */
#define RP_CUDA_NEWER_CALLS(X) \
    X(launch_with, cuLaunchKernelEx, (const void *, void *, void **, void **)) \
    X(parameter_info, cuFuncGetParamInfo, (void *, size_t, size_t *, size_t *))

#define RP_COMPILER_CALLS(X) \
    X(version, hiprtcVersion, nvrtcVersion, (int *, int *)) \
    X(create, hiprtcCreateProgram, nvrtcCreateProgram, \
      (void **, const char *, const char *, int, const char **, const char **)) \
    X(destroy, hiprtcDestroyProgram, nvrtcDestroyProgram, (void **)) \
    X(add_name, hiprtcAddNameExpression, nvrtcAddNameExpression, (void *, const char *)) \
    X(compile, hiprtcCompileProgram, nvrtcCompileProgram, (void *, int, const char **)) \
    X(log_size, hiprtcGetProgramLogSize, nvrtcGetProgramLogSize, (void *, size_t *)) \
    X(log, hiprtcGetProgramLog, nvrtcGetProgramLog, (void *, char *)) \
    X(linked_name, hiprtcGetLoweredName, nvrtcGetLoweredName, \
      (void *, const char *, const char **)) \
    X(code_size, hiprtcGetCodeSize, nvrtcGetCUBINSize, (void *, size_t *)) \
    X(code, hiprtcGetCode, nvrtcGetCUBIN, (void *, char *))

/* For code that is compiled with -dlto. Missing before CUDA 12.0. */
#define RP_CUDA_COMPILER_NEWER_CALLS(X) \
    X(unlinked_code_size, nvrtcGetLTOIRSize, (void *, size_t *)) \
    X(unlinked_code, nvrtcGetLTOIR, (void *, char *))
/* clang-format on */

typedef struct {
    int type, handle_types, location, device;
    void *unused[2];
} rp_gpu_memory_properties;

typedef struct {
    int location, device, flags;
} rp_gpu_memory_access;

typedef struct {
    uint64_t id;
    unsigned values[16];
} rp_cuda_launch_attribute;

typedef struct {
    unsigned grid[3], block[3], shared;
    void *stream;
    rp_cuda_launch_attribute *attributes;
    unsigned attribute_count;
} rp_cuda_launch_config;

enum {
    /* Statuses with the same number in both. */
    RP_GPU_INVALID_VALUE = 1,
    RP_GPU_OUT_OF_MEMORY = 2,
    RP_GPU_NO_DEVICE = 100,
    RP_GPU_INVALID_DEVICE = 101,
    RP_GPU_NO_BINARY = 209,
    RP_GPU_TOO_MANY_BLOCKS = 720,

    RP_GPU_STACK_LIMIT = 0,
    RP_GPU_HEAP_LIMIT = 2,
    RP_GPU_UNTIMED_EVENT = 2,

    RP_CUDA_STUB_LIBRARY = 34,
    RP_CUDA_WAVE_SIZE = 10,
    RP_CUDA_MAJOR = 75,
    RP_CUDA_MINOR = 76,
    RP_CUDA_BLOCK_MEMORY = 97,
    RP_CUDA_DYNAMIC_SHARED_LIMIT = 8,
    RP_CUDA_LARGE_CLUSTERS = 14,
    RP_CUDA_COOPERATIVE = 2,
    RP_CUDA_CLUSTER = 4,

    RP_HIP_BLOCK_MEMORY = 74,
    RP_HIP_WAVE_SIZE = 87,
    /* The symbol hipGetDeviceProperties fills the struct of ROCm 5 in every version. */
    RP_HIP_PROPERTIES_SIZE = 792,
    RP_HIP_ARCHITECTURE_OFFSET = 396,
};

#endif
