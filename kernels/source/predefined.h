/* The macros that the user's source sees: those of the device pass of nvcc or hipcc, and of the C
 * headers. reprise's own preprocessor reads this; no compiler does. */
// clang-format off
#if RP_STANDARD == 11
#define __cplusplus 201103L
#elif RP_STANDARD == 14
#define __cplusplus 201402L
#elif RP_STANDARD == 17
#define __cplusplus 201703L
#else
#define __cplusplus 202002L
#endif
#define __linux__ 1
#define __unix__ 1
#define __LP64__ 1
#define _LP64 1
#if !RP_FOR_HOST
#ifndef __GNUC__
#define __GNUC__ 12
#endif
#define __x86_64__ 1
#define __SIZEOF_POINTER__ 8
#define __ORDER_LITTLE_ENDIAN__ 1234
#define __ORDER_BIG_ENDIAN__ 4321
#define __BYTE_ORDER__ 1234
#endif

/* A GPU's compiler gives its own values for those that are tested first. */
#if RP_FOR_AMD
#define __HIP__ 1
#if !RP_FOR_HOST
#define __clang__ 1
#define __AMDGCN__ 1
#endif
/* Since ROCm 7, this is how source tells that a wave has 64 lanes. */
#if RP_FOR_HOST && !defined(__GFX10__) && !defined(__GFX11__) && !defined(__GFX12__)
#define __GFX9__ 1
#endif
#ifndef __AMDGCN_WAVEFRONT_SIZE
#define __AMDGCN_WAVEFRONT_SIZE RP_LANES
#endif
#define __AMDGCN_WAVEFRONT_SIZE__ __AMDGCN_WAVEFRONT_SIZE
#endif

/* Source that knows only CUDA must take its device branches on AMD's GPUs too. */
#if !RP_FOR_AMD || RP_ONLY_CUDA
#define __CUDACC__ 1
#define __NVCC__ 1
#ifndef __CUDA_ARCH__
#define __CUDA_ARCH__ 900
#endif
/* An option may give the toolkit's version in any of its three forms. */
#if !defined(CUDART_VERSION) && defined(CUDA_VERSION)
#define CUDART_VERSION CUDA_VERSION
#endif
#ifndef CUDART_VERSION
#define CUDART_VERSION (__CUDACC_VER_MAJOR__ * 1000 + __CUDACC_VER_MINOR__ * 10)
#ifndef __CUDACC_VER_MAJOR__
#define __CUDACC_VER_MAJOR__ 13
#endif
#ifndef __CUDACC_VER_MINOR__
#define __CUDACC_VER_MINOR__ 0
#endif
#elif !defined(__CUDACC_VER_MAJOR__)
#define __CUDACC_VER_MAJOR__ (CUDART_VERSION / 1000)
#define __CUDACC_VER_MINOR__ (CUDART_VERSION % 1000 / 10)
#endif
#ifndef CUDA_VERSION
#define CUDA_VERSION CUDART_VERSION
#endif
#endif

#if RP_FOR_AMD || RP_ONLY_HIP
#include <reprise/source/hip.h>
#endif

#define hipThreadIdx_x (threadIdx.x)
#define hipThreadIdx_y (threadIdx.y)
#define hipThreadIdx_z (threadIdx.z)
#define hipBlockIdx_x (blockIdx.x)
#define hipBlockIdx_y (blockIdx.y)
#define hipBlockIdx_z (blockIdx.z)
#define hipBlockDim_x (blockDim.x)
#define hipBlockDim_y (blockDim.y)
#define hipBlockDim_z (blockDim.z)
#define hipGridDim_x (gridDim.x)
#define hipGridDim_y (gridDim.y)
#define hipGridDim_z (gridDim.z)
#define HIP_DYNAMIC_SHARED(type, name) extern __shared__ type name[];
#define HIP_DYNAMIC_SHARED_ATTRIBUTE
#define HIP_KERNEL_NAME(...) __VA_ARGS__
#define HIP_SYMBOL(name) name
#define CUDART_CB

/* So that "#ifdef __forceinline__" and the like answer as they do for the vendors. */
#define __host__ __host__
#define __device__ __device__
#define __global__ __global__
#define __shared__ __shared__
#define __constant__ __constant__
#define __forceinline__ __forceinline__

/* It only silences warnings, and NVRTC does not know it. */
#ifndef __extension__
#define __extension__
#endif

#if RP_FOR_HOST || !RP_FOR_AMD
#define __builtin_nontemporal_load(from) (*(from))
#define __builtin_nontemporal_store(value, to) ((void)(*(to) = (value)))
#endif

#define cudaStream_t rp_host_handle
#define cudaEvent_t rp_host_handle
#define cublasHandle_t rp_host_handle
#define hipStream_t rp_host_handle
#define hipEvent_t rp_host_handle
#define hipblasHandle_t rp_host_handle
#define rocblas_handle rp_host_handle
#define CUtexObject cudaTextureObject_t
#define CUsurfObject cudaSurfaceObject_t
#if RP_FOR_HOST
#define cudaTextureObject_t uint64_t
#define cudaSurfaceObject_t uint64_t
#define hipTextureObject_t uint64_t
#define hipSurfaceObject_t uint64_t
#elif RP_FOR_AMD
#define cudaTextureObject_t hipTextureObject_t
#define cudaSurfaceObject_t hipSurfaceObject_t
#define cudaBoundaryModeZero hipBoundaryModeZero
#define cudaBoundaryModeTrap hipBoundaryModeTrap
#define cudaBoundaryModeClamp hipBoundaryModeClamp
#else
#define hipTextureObject_t cudaTextureObject_t
#define hipSurfaceObject_t cudaSurfaceObject_t
#define hipBoundaryModeZero cudaBoundaryModeZero
#define hipBoundaryModeTrap cudaBoundaryModeTrap
#define hipBoundaryModeClamp cudaBoundaryModeClamp
#endif

#include <reprise/source/assert.h>

#define NULL 0L
#define EXIT_SUCCESS 0
#define EXIT_FAILURE 1
#define CLOCKS_PER_SEC 1000000L
#define RAND_MAX 2147483647

#define CHAR_BIT 8
#define CHAR_MIN (-128)
#define CHAR_MAX 127
#define SCHAR_MIN (-128)
#define SCHAR_MAX 127
#define UCHAR_MAX 255
#define SHRT_MIN (-32768)
#define SHRT_MAX 32767
#define USHRT_MAX 65535
#define INT_MIN (-2147483647 - 1)
#define INT_MAX 2147483647
#define UINT_MAX 4294967295U
#define LONG_MIN (-9223372036854775807L - 1)
#define LONG_MAX 9223372036854775807L
#define ULONG_MAX 18446744073709551615UL
#define LLONG_MIN (-9223372036854775807LL - 1)
#define LLONG_MAX 9223372036854775807LL
#define ULLONG_MAX 18446744073709551615ULL

#define INT8_MIN (-128)
#define INT8_MAX 127
#define UINT8_MAX 255
#define INT16_MIN (-32768)
#define INT16_MAX 32767
#define UINT16_MAX 65535
#define INT32_MIN (-2147483647 - 1)
#define INT32_MAX 2147483647
#define UINT32_MAX 4294967295U
#define INT64_MIN (-9223372036854775807L - 1)
#define INT64_MAX 9223372036854775807L
#define UINT64_MAX 18446744073709551615UL
#define SIZE_MAX 18446744073709551615UL
#define UINTPTR_MAX 18446744073709551615UL
#define PTRDIFF_MAX 9223372036854775807L
#define INT8_C(value) value
#define INT16_C(value) value
#define INT32_C(value) value
#define INT64_C(value) value##L
#define UINT8_C(value) value
#define UINT16_C(value) value
#define UINT32_C(value) value##U
#define UINT64_C(value) value##UL
#define PRId64 "ld"
#define PRIu64 "lu"
#define PRIx64 "lx"

#define FLT_RADIX 2
#define FLT_MANT_DIG 24
#define FLT_DIG 6
#define FLT_MIN_EXP (-125)
#define FLT_MAX_EXP 128
#define FLT_MIN 1.17549435082228750797e-38F
#define FLT_MAX 3.40282346638528859812e+38F
#define FLT_EPSILON 1.1920928955078125e-7F
#define FLT_TRUE_MIN 1.40129846432481707092e-45F
#define DBL_MANT_DIG 53
#define DBL_DIG 15
#define DBL_MIN_EXP (-1021)
#define DBL_MAX_EXP 1024
#define DBL_MIN 2.22507385850720138309e-308
#define DBL_MAX 1.79769313486231570815e+308
#define DBL_EPSILON 2.22044604925031308085e-16
#define DBL_TRUE_MIN 4.94065645841246544177e-324

#define INFINITY (__builtin_huge_valf())
#define HUGE_VALF (__builtin_huge_valf())
#define HUGE_VAL (__builtin_huge_val())
#define NAN (__builtin_nanf(""))
#define MAXFLOAT 3.40282346638528859812e+38F
#define M_E 2.7182818284590452354
#define M_LOG2E 1.4426950408889634074
#define M_LOG10E 0.43429448190325182765
#define M_LN2 0.69314718055994530942
#define M_LN10 2.30258509299404568402
#define M_PI 3.14159265358979323846
#define M_PI_2 1.57079632679489661923
#define M_PI_4 0.78539816339744830962
#define M_1_PI 0.31830988618379067154
#define M_2_PI 0.63661977236758134308
#define M_2_SQRTPI 1.12837916709551257390
#define M_SQRT2 1.41421356237309504880
#define M_SQRT1_2 0.70710678118654752440

/* Where a run-time compiler's own declaration is of no use, the prelude has one by another name. */
#if !RP_FOR_HOST
#define int64_t rp_int64_t
#define uint64_t rp_uint64_t
#define intptr_t rp_int64_t
#define uintptr_t rp_uint64_t
#define warpSize rp_warp_size
#endif
#if !RP_FOR_HOST && RP_FOR_AMD
#define __activemask rp_active_mask
#define __syncwarp rp_sync_wave
#define __shfl_sync rp__shfl_sync
#define __shfl_up_sync rp__shfl_up_sync
#define __shfl_down_sync rp__shfl_down_sync
#define __shfl_xor_sync rp__shfl_xor_sync
#define __ballot_sync rp_ballot_sync
#define __any_sync rp_any_sync
#define __all_sync rp_all_sync
#define __match_any_sync rp_match_any_sync
#define __match_all_sync rp_match_all_sync
#define __reduce_add_sync rp_reduce_add_sync
#define __reduce_min_sync rp_reduce_min_sync
#define __reduce_max_sync rp_reduce_max_sync
#define __reduce_and_sync rp_reduce_and_sync
#define __reduce_or_sync rp_reduce_or_sync
#define __reduce_xor_sync rp_reduce_xor_sync
#define __grid_constant__
/* HIP's own take the whole wave, which may be two of such a program's warps. */
#if RP_ONLY_CUDA && RP_LANES == 32
#define __shfl rp__shfl
#define __shfl_up rp__shfl_up
#define __shfl_down rp__shfl_down
#define __shfl_xor rp__shfl_xor
#define __ballot rp_ballot
#define __ballot64 rp_ballot
#define __any rp_any
#define __all rp_all
#define __lane_id rp_lane_id
#endif
#elif !RP_FOR_HOST
#define __any rp_any
#define __all rp_all
#define __ballot __ballot64
#endif
