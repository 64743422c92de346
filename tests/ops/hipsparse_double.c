/* A test double of hipSPARSE, for the double of the runtime: CSR in f32 with 32-bit indices. Like
 * rocSPARSE it reads y although beta is 0: it multiplies, and in a long row of the first algorithm
 * it subtracts the old value. It wants a workspace for that algorithm alone, and else a null one.
 * DOUBLE_SPARSE makes it wrong: "adds" keeps what y held, and "skips" leaves empty rows alone. */
#include "ops/vendor_symbols.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    int64_t rows, columns;
    const int *starts, *places;
    const float *values;
} matrix;

static bool is_wrong(const char *how)
{
    const char *chosen = getenv("DOUBLE_SPARSE");
    return chosen && strcmp(chosen, how) == 0;
}

static size_t workspace_size(int algorithm)
{
    return algorithm == RP_SPARSE_SPMV_CSR_ALG1 ? 256 : 0;
}

static int check_workspace(int algorithm, const void *workspace)
{
    enum { INVALID_VALUE = 3 };
    return !workspace == !workspace_size(algorithm) ? 0 : INVALID_VALUE;
}

static void multiply(bool transposed, const matrix *a, const float *x, float beta, float *y,
                     int algorithm)
{
    enum { LONG_ROW = 1024 };
    if (is_wrong("adds")) beta = 1;
    for (int64_t i = 0; transposed && i < a->columns; i++)
        y[i] *= beta;
    for (int64_t row = 0; row < a->rows; row++) {
        int first = a->starts[row], end = a->starts[row + 1];
        float sum = 0;
        for (int at = first; at < end; at++)
            if (transposed)
                y[a->places[at]] += a->values[at] * x[row];
            else
                sum += a->values[at] * x[a->places[at]];
        if (transposed || (first == end && is_wrong("skips"))) continue;
        if (algorithm == RP_SPARSE_SPMV_CSR_ALG1 && end - first > LONG_ROW)
            y[row] += (beta - 1) * y[row] + sum;
        else
            y[row] = beta * y[row] + sum;
    }
}

/* NOLINTBEGIN(clang-diagnostic-unused-parameter): the library's signatures */
/* clang-format off */
#define CALL(name, parameters, statement) int name parameters; int name parameters { statement; return 0; }
#define SPMV void *handle, int operation, const float *alpha, const matrix *a, const float *x, const float *beta, float *y, int type, int algorithm
CALL(hipsparseCreate, (void **out), *out = out)
CALL(hipsparseCreateCsr, (matrix **out, int64_t rows, int64_t columns, int64_t count, int *starts, int *places, float *values),
     *out = malloc(sizeof **out); **out = ((matrix){rows, columns, starts, places, values}))
CALL(hipsparseCreateCoo, (void), return 10)
CALL(hipsparseCreateDnVec, (void **out, int64_t count, void *values), *out = values)
CALL(hipsparseDestroySpMat, (matrix *a), free(a))
CALL(hipsparseDestroyDnVec, (void *vector), )
CALL(hipsparseSpMV_bufferSize, (SPMV, size_t *out), *out = workspace_size(algorithm))
CALL(hipsparseSpMV_preprocess, (SPMV, void *workspace), return check_workspace(algorithm, workspace))
CALL(hipsparseSpMV, (SPMV, void *workspace), multiply(operation == RP_SPARSE_OPERATION_TRANSPOSE, a, x, *beta, y, algorithm))
/* clang-format on */
/* NOLINTEND(clang-diagnostic-unused-parameter) */
