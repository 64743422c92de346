/* The calls of the vendors' libraries, as rows of (field, HIP name, CUDA name, parameters); all
 * return 0 for success. tests/ops/test_vendor_symbols.py checks this file against their headers. */
#ifndef RP_OPS_VENDOR_SYMBOLS_H
#define RP_OPS_VENDOR_SYMBOLS_H

#include <stddef.h>
#include <stdint.h>

/* clang-format off */
#define RP_BLAS_CALLS(X) \
    X(create, hipblasCreate, cublasCreate_v2, (void **)) \
    X(sgemm, hipblasSgemm, cublasSgemm_v2, \
      (void *, int, int, int, int, int, const float *, uint64_t, int, uint64_t, int, \
       const float *, uint64_t, int)) \
    X(dgemm, hipblasDgemm, cublasDgemm_v2, \
      (void *, int, int, int, int, int, const double *, uint64_t, int, uint64_t, int, \
       const double *, uint64_t, int)) \
    X(gemm, hipblasGemmEx, cublasGemmEx, \
      (void *, int, int, int, int, int, const void *, uint64_t, int, int, uint64_t, int, int, \
       const void *, uint64_t, int, int, int, int)) \
    X(batched, hipblasGemmStridedBatchedEx, cublasGemmStridedBatchedEx, \
      (void *, int, int, int, int, int, const void *, uint64_t, int, int, int64_t, uint64_t, int, \
       int, int64_t, const void *, uint64_t, int, int, int64_t, int, int, int))

/* Missing from ROCm 6. */
#define RP_BLAS_NEWER_CALLS(X) \
    X(set_workspace, hipblasSetWorkspace, cublasSetWorkspace_v2, (void *, uint64_t, size_t))

#define RP_BLAS_CUDA_CALLS(X) \
    X(set_math_mode, none, cublasSetMathMode, (void *, int))

/* Rows of (field, HIP name, HIP value, CUDA name, CUDA value). */
#define RP_BLAS_CONSTANTS(X) \
    X(plain, HIPBLAS_OP_N, 111, CUBLAS_OP_N, 0) \
    X(transposed, HIPBLAS_OP_T, 112, CUBLAS_OP_T, 1) \
    X(algorithm, HIPBLAS_GEMM_DEFAULT, 160, CUBLAS_GEMM_DEFAULT, -1) \
    X(compute_f32, HIPBLAS_COMPUTE_32F, 2, CUBLAS_COMPUTE_32F, 68) \
    X(compute_f64, HIPBLAS_COMPUTE_64F, 7, CUBLAS_COMPUTE_64F, 70)

/* Rows of (name without its prefix, HIP value, CUDA value). */
#define RP_BLAS_STATUSES(X) \
    X(NOT_INITIALIZED, 1, 1) X(ALLOC_FAILED, 2, 3) X(INVALID_VALUE, 3, 7) X(MAPPING_ERROR, 4, 11) \
    X(EXECUTION_FAILED, 5, 13) X(INTERNAL_ERROR, 6, 14) X(NOT_SUPPORTED, 7, 15) \
    X(ARCH_MISMATCH, 8, 8)

/* Rows of (name after HIP_ or CUDA_, value). */
#define RP_DATA_TYPES(X) \
    X(R_32F, 0) X(R_64F, 1) X(R_16F, 2) X(C_32F, 4) X(C_64F, 5) X(C_16F, 6) X(R_16BF, 14)
/* clang-format on */

#define RP_DATA_TYPE(name, value) RP_DATA_##name = (value),
enum { RP_DATA_TYPES(RP_DATA_TYPE) };

enum { RP_CUBLAS_NO_NARROW_REDUCTION = 16 };

#endif
