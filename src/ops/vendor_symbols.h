/* The calls of the vendors' libraries, as rows of (field, HIP name, CUDA name, parameters); all
 * return 0 for success. tests/ops/test_vendor_symbols.py checks this file against their headers. */
#ifndef RP_OPS_VENDOR_SYMBOLS_H
#define RP_OPS_VENDOR_SYMBOLS_H

#include "library/codes.h"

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

/* An FFT plan is a pointer in HIP and an int in CUDA, where it is the low half of this. */
#ifndef RP_FFT_PLAN
#define RP_FFT_PLAN uintptr_t
#endif

#define RP_FFT_CALLS(X) \
    X(create, hipfftCreate, cufftCreate, (RP_FFT_PLAN *)) \
    X(destroy, hipfftDestroy, cufftDestroy, (RP_FFT_PLAN)) \
    X(set_allocation, hipfftSetAutoAllocation, cufftSetAutoAllocation, (RP_FFT_PLAN, int)) \
    X(set_workspace, hipfftSetWorkArea, cufftSetWorkArea, (RP_FFT_PLAN, uint64_t)) \
    X(plan, hipfftXtMakePlanMany, cufftXtMakePlanMany, \
      (RP_FFT_PLAN, int, int64_t *, int64_t *, int64_t, int64_t, int, int64_t *, int64_t, int64_t, \
       int, int64_t, size_t *, int)) \
    X(execute, hipfftXtExec, cufftXtExec, (RP_FFT_PLAN, uint64_t, uint64_t, int))

#define RP_FFT_HIP_CALLS(X) \
    X(set_scale, hipfftExtPlanScaleFactor, none, (RP_FFT_PLAN, double))

/* For several GPUs. An array is an rp_cufft_array. */
#define RP_FFT_CUDA_CALLS(X) \
    X(set_gpus, none, cufftXtSetGPUs, (RP_FFT_PLAN, int, int *)) \
    X(allocate_array, none, cufftXtMalloc, (RP_FFT_PLAN, rp_cufft_array **, int)) \
    X(free_array, none, cufftXtFree, (void *)) \
    X(copy_array, none, cufftXtMemcpy, (RP_FFT_PLAN, void *, void *, int)) \
    X(execute_arrays, none, cufftXtExecDescriptor, (RP_FFT_PLAN, void *, void *, int))

/* Missing before CUDA 13, under this name and with these parameters. */
#define RP_FFT_CUDA_NEWER_CALLS(X) \
    X(set_callback, none, cufftXtSetJITCallback, \
      (RP_FFT_PLAN, const char *, const void *, size_t, int, uint64_t *))

/* Rows of (name after CUFFT_, value). */
#define RP_CUFFT_CONSTANTS(X) \
    X(XT_FORMAT_INPUT, 0) X(XT_FORMAT_OUTPUT, 1) X(XT_FORMAT_INPLACE, 2) \
    X(XT_FORMAT_INPLACE_SHUFFLED, 3) \
    X(COPY_HOST_TO_DEVICE, 0) X(COPY_DEVICE_TO_HOST, 1) X(COPY_DEVICE_TO_DEVICE, 2) \
    X(CB_LD_COMPLEX, 0) X(CB_LD_COMPLEX_DOUBLE, 1) X(CB_LD_REAL, 2) X(CB_LD_REAL_DOUBLE, 3) \
    X(CB_ST_COMPLEX, 4) X(CB_ST_COMPLEX_DOUBLE, 5) X(CB_ST_REAL, 6) X(CB_ST_REAL_DOUBLE, 7)

#define RP_FFT_STATUSES(X) \
    X(INVALID_PLAN, 1, 1) X(ALLOC_FAILED, 2, 2) X(INVALID_TYPE, 3, 3) X(INVALID_VALUE, 4, 4) \
    X(INTERNAL_ERROR, 5, 5) X(EXEC_FAILED, 6, 6) X(SETUP_FAILED, 7, 7) X(INVALID_SIZE, 8, 8) \
    X(UNALIGNED_DATA, 9, 9) X(INVALID_DEVICE, 11, 11) X(NO_WORKSPACE, 13, 13) \
    X(NOT_IMPLEMENTED, 14, 14) X(NOT_SUPPORTED, 16, 16)

/* Missing from CUDA 13. hipFFT gives it when rocFFT finds no plan. */
#define RP_FFT_HIP_STATUSES(X) X(PARSE_ERROR, 12, 12)

/* Missing before CUDA 13. */
#define RP_FFT_CUDA_STATUSES(X) \
    X(MISSING_DEPENDENCY, -1, 17) X(NVRTC_FAILURE, -1, 18) X(NVJITLINK_FAILURE, -1, 19)

#define RP_ROCFFT_CALLS(X) \
    X(setup, rocfft_setup, none, (void)) \
    X(version, rocfft_get_version_string, none, (char *, size_t)) \
    X(description_create, rocfft_plan_description_create, none, (void **)) \
    X(description_destroy, rocfft_plan_description_destroy, none, (void *)) \
    X(set_layout, rocfft_plan_description_set_data_layout, none, \
      (void *, int, int, const size_t *, const size_t *, size_t, const size_t *, size_t, size_t, \
       const size_t *, size_t)) \
    X(set_scale, rocfft_plan_description_set_scale_factor, none, (void *, double)) \
    X(plan_create, rocfft_plan_create, none, \
      (void **, int, int, int, size_t, const size_t *, size_t, void *)) \
    X(plan_destroy, rocfft_plan_destroy, none, (void *)) \
    X(workspace_size, rocfft_plan_get_work_buffer_size, none, (void *, size_t *)) \
    X(info_create, rocfft_execution_info_create, none, (void **)) \
    X(info_destroy, rocfft_execution_info_destroy, none, (void *)) \
    X(set_workspace, rocfft_execution_info_set_work_buffer, none, (void *, uint64_t, size_t)) \
    X(set_load, rocfft_execution_info_set_load_callback, none, \
      (void *, uint64_t *, uint64_t *, size_t)) \
    X(set_store, rocfft_execution_info_set_store_callback, none, \
      (void *, uint64_t *, uint64_t *, size_t)) \
    X(execute, rocfft_execute, none, (void *, uint64_t *, uint64_t *, void *))

/* Missing before ROCm 6.0, and the last before 6.3. */
#define RP_ROCFFT_NEWER_CALLS(X) \
    X(field_create, rocfft_field_create, none, (void **)) \
    X(field_destroy, rocfft_field_destroy, none, (void *)) \
    X(brick_create, rocfft_brick_create, none, \
      (void **, const size_t *, const size_t *, const size_t *, size_t, int)) \
    X(brick_destroy, rocfft_brick_destroy, none, (void *)) \
    X(field_add, rocfft_field_add_brick, none, (void *, void *)) \
    X(add_input, rocfft_plan_description_add_infield, none, (void *, void *)) \
    X(add_output, rocfft_plan_description_add_outfield, none, (void *, void *)) \
    X(set_communicator, rocfft_plan_description_set_comm, none, (void *, int, void *))

/* Rows of (name after rocfft_, value). */
#define RP_ROCFFT_CONSTANTS(X) \
    X(transform_type_complex_forward, 0) X(transform_type_complex_inverse, 1) \
    X(transform_type_real_forward, 2) X(transform_type_real_inverse, 3) \
    X(precision_single, 0) X(precision_double, 1) X(precision_half, 2) \
    X(placement_inplace, 0) X(placement_notinplace, 1) X(array_type_complex_interleaved, 0) \
    X(array_type_real, 2) X(array_type_hermitian_interleaved, 3) X(comm_mpi, 1)

#define RP_ROCFFT_STATUSES(X) \
    X(failure, 1, 1) X(invalid_arg_value, 2, 2) X(invalid_dimensions, 3, 3) \
    X(invalid_array_type, 4, 4) X(invalid_strides, 5, 5) X(invalid_distance, 6, 6) \
    X(invalid_offset, 7, 7) X(invalid_work_buffer, 8, 8)

#define RP_SPMV_ARGUMENTS void *, int, const void *, void *, void *, const void *, void *, int, int
#define RP_SPARSE_CALLS(X) \
    X(create, hipsparseCreate, cusparseCreate, (void **)) \
    X(csr, hipsparseCreateCsr, cusparseCreateCsr, \
      (void **, int64_t, int64_t, int64_t, uint64_t, uint64_t, uint64_t, int, int, int, int)) \
    X(coo, hipsparseCreateCoo, cusparseCreateCoo, \
      (void **, int64_t, int64_t, int64_t, uint64_t, uint64_t, uint64_t, int, int, int)) \
    X(vector, hipsparseCreateDnVec, cusparseCreateDnVec, (void **, int64_t, uint64_t, int)) \
    X(destroy_matrix, hipsparseDestroySpMat, cusparseDestroySpMat, (void *)) \
    X(destroy_vector, hipsparseDestroyDnVec, cusparseDestroyDnVec, (void *)) \
    X(workspace_size, hipsparseSpMV_bufferSize, cusparseSpMV_bufferSize, \
      (RP_SPMV_ARGUMENTS, size_t *)) \
    X(multiply, hipsparseSpMV, cusparseSpMV, (RP_SPMV_ARGUMENTS, uint64_t))

/* Missing before CUDA 12.4. */
#define RP_SPARSE_NEWER_CALLS(X) \
    X(preprocess, hipsparseSpMV_preprocess, cusparseSpMV_preprocess, (RP_SPMV_ARGUMENTS, uint64_t))

/* Rows of (name after HIPSPARSE_ or CUSPARSE_, value). */
#define RP_SPARSE_CONSTANTS(X) \
    X(OPERATION_NON_TRANSPOSE, 0) X(OPERATION_TRANSPOSE, 1) X(INDEX_32I, 2) X(INDEX_64I, 3) \
    X(INDEX_BASE_ZERO, 0) X(SPMV_COO_ALG1, 1) X(SPMV_CSR_ALG1, 2) X(SPMV_CSR_ALG2, 3) \
    X(SPMV_COO_ALG2, 4)

#define RP_SPARSE_STATUSES(X) \
    X(NOT_INITIALIZED, 1, 1) X(ALLOC_FAILED, 2, 2) X(INVALID_VALUE, 3, 3) X(ARCH_MISMATCH, 4, 4) \
    X(MAPPING_ERROR, 5, 5) X(EXECUTION_FAILED, 6, 6) X(INTERNAL_ERROR, 7, 7) \
    X(MATRIX_TYPE_NOT_SUPPORTED, 8, 8) X(NOT_SUPPORTED, 10, 10) X(INSUFFICIENT_RESOURCES, 11, 11)
/* clang-format on */

#define RP_SPARSE_CONSTANT(name, value) RP_SPARSE_##name = (value),
enum { RP_SPARSE_CONSTANTS(RP_SPARSE_CONSTANT) };

#define RP_CUFFT_CONSTANT(name, value) RP_CUFFT_##name = (value),
enum { RP_CUFFT_CONSTANTS(RP_CUFFT_CONSTANT) };

#define RP_ROCFFT_CONSTANT(name, value) RP_ROCFFT_##name = (value),
enum { RP_ROCFFT_CONSTANTS(RP_ROCFFT_CONSTANT) };

/* The starts of cudaXtDesc and of cudaLibXtDesc. */
typedef struct {
    int version, count, devices[64];
    uint64_t addresses[64];
    size_t sizes[64];
} rp_cufft_parts;

typedef struct {
    int version;
    rp_cufft_parts *parts;
} rp_cufft_array;

enum {
    RP_FFT_FORWARD = -1,
    RP_FFT_INVERSE = 1,
    RP_FFT_INVALID_SIZE = 8,
    RP_FFT_NOT_IMPLEMENTED = 14,
    RP_FFT_NOT_SUPPORTED = 16,
};

#endif
