#include "library/libraries.h"

#include "base/text.h"

#include <link.h>
#include <string.h>

#define CUBLASLT "libcublasLt.so.13 libcublasLt.so.12 libcublasLt.so.11"
#define JIT_LINKER "libnvJitLink.so.13 libnvJitLink.so.12"
#define HIPBLASLT "libhipblaslt.so.1 libhipblaslt.so.0"
#define ROCBLAS "librocblas.so.5 librocblas.so.4"

const rp_known_library rp_known_libraries[RP_LIBRARY_COUNT] = {
    [RP_CUBLASLT] = {"cuBLASLt", "libcublasLt", CUBLASLT, NULL, "cublasLtGetProperty", 3},
    [RP_CUBLAS] = {"cuBLAS", "libcublas", RP_CUBLAS_SONAMES, CUBLASLT, "cublasGetProperty", 3},
    [RP_CUFFT] = {"cuFFT", "libcufft", RP_CUFFT_SONAMES, NULL, "cufftGetProperty", 2},
    [RP_CUSPARSE] = {"cuSPARSE", "libcusparse", "libcusparse.so.12", JIT_LINKER,
                     "cusparseGetProperty", 2},
    [RP_HIPBLASLT] = {"hipBLASLt", "libhipblaslt", HIPBLASLT, NULL, NULL, 2},
    [RP_ROCBLAS] = {"rocBLAS", "librocblas", ROCBLAS, HIPBLASLT, NULL, 5},
    [RP_HIPBLAS] = {"hipBLAS", "libhipblas", RP_HIPBLAS_SONAMES, ROCBLAS, NULL, 2},
    [RP_ROCFFT] = {"rocFFT", "librocfft", RP_ROCFFT_SONAMES, NULL, NULL, 0},
    [RP_HIPFFT] = {"hipFFT", "libhipfft", RP_HIPFFT_SONAMES, RP_ROCFFT_SONAMES, "hipfftGetProperty",
                   2},
    [RP_HIPSPARSE] = {"hipSPARSE", "libhipsparse", RP_HIPSPARSE_SONAMES, "librocsparse.so.1", NULL,
                      2},
};

bool rp_path_has_stem(const char *path, const char *stem)
{
    const char *name = basename(path);
    return rp_starts_with(name, stem) && (name[strlen(stem)] == '.' || name[strlen(stem)] == '-');
}

typedef struct {
    const char *stem;
    size_t count;
} census;

static int count_file(struct dl_phdr_info *object, size_t size, void *context)
{
    (void)size;
    census *self = context;
    self->count += rp_path_has_stem(object->dlpi_name, self->stem);
    return 0;
}

size_t rp_count_loaded(const char *stem)
{
    census self = {.stem = stem};
    dl_iterate_phdr(count_file, &self);
    return self.count;
}

#define OF_CUBLAS "NVIDIA_TF32_OVERRIDE CUBLAS_*"
#define OF_ROCBLAS "ROCBLAS_* HIPBLASLT_*"

static const rp_kernel_maker MAKERS[] = {
    {"cuDNN", "libcudnn*", NULL, "*cudnn* *_xmma_fprop* *_xmma_dgrad* *_xmma_wgrad*",
     "NVIDIA_TF32_OVERRIDE CUDNN_*"},
    {"cuBLAS", "libcublas*", NULL, "*cublas* *_xmma_gemm* nvjet_* *_sgemm_* *cutlass_80_*",
     OF_CUBLAS},
    {"cuFFT", "libcufft*", NULL, "*regular_fft* *vector_fft*", ""},
    {"cuSPARSE", "libcusparse*", NULL, "*cusparse*", ""},
    {"cuSOLVER", "libcusolver*", NULL, "", OF_CUBLAS},
    {"cuRAND", "libcurand*", NULL, "", ""},
    {"MIOpen", "libMIOpen*", NULL, "miopen* MIOpen* igemm_* naive_conv_*", "MIOPEN_*"},
    {"rocBLAS", "librocblas*", NULL, "Cijk_* *rocblas_*", OF_ROCBLAS},
    {"hipBLASLt", "libhipblaslt*", NULL, "", "HIPBLASLT_*"},
    {"rocFFT", "librocfft*", NULL, "fft_rtc_*", ""},
    {"rocSPARSE", "librocsparse*", NULL, "*rocsparse*", ""},
    {"rocSOLVER", "librocsolver*", NULL, "*rocsolver*", OF_ROCBLAS},
    {"rocRAND", "librocrand*", NULL, "", ""},
    {"Triton", "__triton_launcher* cuda_utils.* hip_utils.*", "libtriton", "triton_*", "TRITON_*"},
    {"PyTorch", "libtorch_cuda* libtorch_hip*", NULL, "", ""},
    {"XLA", "xla_*", NULL, "", "NVIDIA_TF32_OVERRIDE"},
};

const rp_kernel_maker *rp_maker_of_file(const char *path)
{
    for (const rp_kernel_maker *it = MAKERS; it < MAKERS + RP_COUNT(MAKERS); it++)
        if (rp_is_listed(basename(path), it->files) ||
            (it->stem && rp_path_has_stem(path, it->stem)))
            return it;
    return NULL;
}

const rp_kernel_maker *rp_maker_of_kernel(const char *kernel)
{
    for (const rp_kernel_maker *it = MAKERS; it < MAKERS + RP_COUNT(MAKERS); it++)
        if (rp_is_listed(kernel, it->kernels)) return it;
    return NULL;
}
