/* The calls of hipFFT or cuFFT, for the files that make plans with them. */
#ifndef RP_OPS_FFT_GPU_H
#define RP_OPS_FFT_GPU_H

#include "ops/fft/plan.h"
#include "ops/vendor.h"

typedef struct {
    RP_FFT_CALLS(RP_VENDOR_FIELD)
    RP_FFT_HIP_CALLS(RP_VENDOR_FIELD)
    RP_FFT_CUDA_CALLS(RP_VENDOR_FIELD)
    RP_FFT_CUDA_NEWER_CALLS(RP_VENDOR_FIELD)
} rp_fft_gpu_calls;

extern rp_fft_gpu_calls rp_fft_gpu;
extern const rp_vendor_library rp_fft_gpu_library;

#define RP_FFT_GPU(call, field, ...)                                                               \
    RP_VENDOR_CALL(call, &rp_fft_gpu_library, rp_fft_gpu.field, __VA_ARGS__)

/* Loads the library, and makes a handle for the call's life. `handle` must last as long. */
rp_error *rp_fft_gpu_create(rp_op_call *call, RP_FFT_PLAN *handle);
/* For the status of `plan`. */
rp_error *rp_fft_gpu_plan_error(const rp_op_call *call, int status);

#endif
