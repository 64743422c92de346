/* The loops of ATen/cuda/detail/KernelUtils.h, for reprise's own preprocessor. The count has 64
 * bits, so that it cannot overflow past the end. */
#pragma once
// clang-format off

#define CUDA_KERNEL_LOOP_TYPE(i, n, Index) \
    for (long rp_element = long(blockIdx.x) * blockDim.x + threadIdx.x, rp_once = 0; !rp_once; rp_once++) \
        for (Index i = rp_element; rp_element < (n); i = rp_element += blockDim.x * gridDim.x)
#define CUDA_KERNEL_LOOP(i, n) CUDA_KERNEL_LOOP_TYPE(i, n, int)
