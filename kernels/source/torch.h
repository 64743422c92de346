/* The macros of PyTorch's headers, for reprise's own preprocessor. */
#pragma once
// clang-format off

#ifndef C10_HOST_DEVICE
#define C10_HOST_DEVICE __host__ __device__
#endif
#ifndef C10_DEVICE
#define C10_DEVICE __device__
#endif
#ifndef C10_HOST
#define C10_HOST __host__
#endif
#ifndef C10_ALWAYS_INLINE
#define C10_ALWAYS_INLINE inline
#endif
#ifndef C10_WARP_SIZE
#if !RP_FOR_AMD || (RP_ONLY_CUDA && RP_LANES == 32)
#define C10_WARP_SIZE 32
#else
#define C10_WARP_SIZE __AMDGCN_WAVEFRONT_SIZE
#endif
#endif
#ifndef CUDA_KERNEL_ASSERT
#if RP_FOR_HOST || RP_FOR_AMD
#define CUDA_KERNEL_ASSERT(...) if (!(__VA_ARGS__)) { __assert_fail(#__VA_ARGS__, __FILE__, __LINE__, __func__); }
#else
#define CUDA_KERNEL_ASSERT(...) if (!(__VA_ARGS__)) { __assertfail(#__VA_ARGS__, __FILE__, __LINE__, __func__, 1); }
#endif
#endif
#define C10_RESTRICT __restrict__
#define C10_UNUSED __attribute__((unused))
#define C10_LIKELY(...) (static_cast<bool>(__VA_ARGS__))
#define C10_UNLIKELY(...) (static_cast<bool>(__VA_ARGS__))
#define C10_LAUNCH_BOUNDS_1(threads) __launch_bounds__((threads) <= 1024 ? (threads) : 256)
#define C10_LAUNCH_BOUNDS_2(threads, blocks) C10_LAUNCH_BOUNDS_1(threads)
