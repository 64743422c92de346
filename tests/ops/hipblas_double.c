/* A test double of hipBLAS, for the double of the runtime: products in f32, with no transposes. */
#include <stddef.h>

enum { NOT_SUPPORTED = 7 };

static void multiply(size_t m, size_t n, size_t k, const float *a, const float *b, float *c)
{
    for (size_t at = 0; at < m * n; at++) {
        c[at] = 0;
        for (size_t i = 0; i < k; i++)
            c[at] += a[i * m + at % m] * b[at / m * k + i];
    }
}

/* NOLINTBEGIN(clang-diagnostic-unused-parameter): the library's signatures */
/* clang-format off */
#define CALL(name, parameters, statement) int name parameters; int name parameters { statement; return 0; }
CALL(hipblasCreate, (void **out), *out = out)
CALL(hipblasSgemm, (void *handle, int form_a, int form_b, int m, int n, int k, const float *alpha, const float *a, int lda, const float *b, int ldb, const float *beta, float *c),
     multiply((size_t)m, (size_t)n, (size_t)k, a, b, c))
CALL(hipblasDgemm, (void), return NOT_SUPPORTED)
CALL(hipblasGemmEx, (void), return NOT_SUPPORTED)
CALL(hipblasGemmStridedBatchedEx, (void), return NOT_SUPPORTED)
/* clang-format on */
/* NOLINTEND(clang-diagnostic-unused-parameter) */
