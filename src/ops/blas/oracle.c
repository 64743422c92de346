/* The oracle of matrix products, and their bound. docs/gemm.md explains each term. */
#include "ops/oracle.h"
#include "base/parallel.h"
#include "base/rounding.h"
#include "ops/blas/blas.h"

#include <math.h>

#ifdef __x86_64__
#define WITH_FMA __attribute__((target_clones("fma", "default")))
#else
#define WITH_FMA
#endif

enum {
    WIDTH = 8,    /* columns that are worked on side by side */
    STRANDS = 16, /* interleaved partial sums that are watched */
    GRIDS = 3,
    TASK_TERMS = 1 << 18, /* of rows, before they are multiplied by the columns */
    TASK_ROWS = 64,
};

#define EACH_COLUMN(j) for (size_t j = 0; (j) < WIDTH; (j)++)

/* What is known of the dot products of one row with WIDTH columns. */
typedef struct {
    double sum[WIDTH], rest[WIDTH]; /* together, the value to twice the precision of a double */
    double mass[WIDTH];             /* the sum of the terms' magnitudes */
    double reach[WIDTH];            /* the largest sum of consecutive terms */
    double strand_reach[WIDTH];     /* the strands' largest partial sums, added up */
    double bias[WIDTH];             /* what rounding all terms to a partial sum's places adds */
    double carried[WIDTH];          /* from the errors of the factors */
} dots;

WITH_FMA static void add_terms(const double *restrict row, const double *restrict columns,
                               uint64_t k, dots *restrict out)
{
    double sum[WIDTH] = {0}, rest[WIDTH] = {0}, mass[WIDTH] = {0}, high[WIDTH] = {0},
           low[WIDTH] = {0}, strands[STRANDS][WIDTH] = {0}, peaks[STRANDS][WIDTH] = {0};
    for (uint64_t i = 0; i < k; i++) {
        size_t strand = i % STRANDS;
        EACH_COLUMN (j) {
            double b = columns[i * WIDTH + j], term = row[i] * b;
            double next = sum[j] + term, taken = next - sum[j];
            rest[j] += (sum[j] - (next - taken)) + (term - taken) + fma(row[i], b, -term);
            sum[j] = next;
            mass[j] += fabs(term);
            high[j] = RP_MAX(high[j], next);
            low[j] = RP_MIN(low[j], next);
            double partial = strands[strand][j] += term;
            peaks[strand][j] = RP_MAX(peaks[strand][j], fabs(partial));
        }
    }
    EACH_COLUMN (j) {
        out->sum[j] = sum[j];
        out->rest[j] = isfinite(rest[j]) ? rest[j] : 0;
        out->mass[j] = mass[j];
        out->reach[j] = high[j] - low[j];
        for (size_t strand = 0; strand < STRANDS; strand++)
            out->strand_reach[j] += peaks[strand][j];
    }
}

/* Adding a term to a partial sum rounds it to that sum's last place, in whatever order. Where the
 * terms are alike, or vanish beside the sum, these errors all lean one way. */
WITH_FMA static void measure_bias(const double *restrict row, const double *restrict columns,
                                  uint64_t k, rp_type accumulator, dots *restrict out)
{
    for (int grid = 0; grid < GRIDS; grid++) {
        double shifter[WIDTH], lean[WIDTH] = {0};
        EACH_COLUMN (j)
            shifter[j] = 0x1.8p52 * rp_type_spacing(accumulator, out->reach[j] / (1 << grid));
        for (uint64_t i = 0; i < k; i++)
            EACH_COLUMN (j) {
                double term = row[i] * columns[i * WIDTH + j];
                lean[j] += (term + shifter[j]) - shifter[j] - term;
            }
        EACH_COLUMN (j)
            out->bias[j] = fmax(out->bias[j], fabs(lean[j]));
    }
}

/* Rows of a, or columns of b, as doubles. `errors` is NULL where the operand has none. */
typedef struct {
    double *values, *errors;
} panel;

WITH_FMA static void carry_errors(panel row, panel columns, uint64_t k, dots *out)
{
    double carried[WIDTH] = {0};
    /* A factor that is exactly 0 passes on no error, even an infinite one. */
    for (uint64_t i = 0; row.errors && i < k; i++)
        EACH_COLUMN (j) {
            double part = row.errors[i] * fabs(columns.values[i * WIDTH + j]);
            carried[j] += part > 0 ? part : 0;
        }
    for (uint64_t i = 0; columns.errors && i < k; i++) {
        double largest = fabs(row.values[i]) + (row.errors ? row.errors[i] : 0);
        EACH_COLUMN (j) {
            double part = largest * columns.errors[i * WIDTH + j];
            carried[j] += part > 0 ? part : 0;
        }
    }
    EACH_COLUMN (j)
        out->carried[j] = carried[j];
}

static rp_type accumulator_of(const rp_product *product)
{
    return product->y->view.type == RP_F64 ? RP_F64 : RP_F32;
}

static double summation_error(const rp_product *product, const dots *all, size_t j)
{
    rp_type accumulator = accumulator_of(product);
    double k = (double)product->k, unit = rp_type_epsilon(accumulator) / 2;
    double mass = all->mass[j] + all->carried[j], reach = all->reach[j] + all->carried[j];
    if (mass == 0) return 0;
    double strands = all->strand_reach[j], coherence = strands / mass;
    double scatter = 2 * sqrt(k) * fmax(reach, strands / 2);
    double hidden = k * fmax(strands - reach, 0) * coherence * coherence / 2;
    double error = unit * fmin(2 * mass + scatter + hidden + all->bias[j] / unit, (k + 1) * mass);
    /* Matrix cores truncate where they add products of 16-bit numbers. */
    if (rp_type_size(product->y->view.type) == 2) error += 2 * unit * k * reach;
    return error + k * rp_type_spacing(accumulator, 0) + all->carried[j];
}

static void store(const rp_product *product, uint64_t matrix, uint64_t row, uint64_t column,
                  const dots *all, size_t j)
{
    bool wide = accumulator_of(product) == RP_F64;
    double alpha = wide ? product->alpha : (float)product->alpha;
    double beta = wide ? product->beta : (float)product->beta;
    double epsilon = rp_type_epsilon(accumulator_of(product));
    long double value = 0;
    double error = 0;
    if (alpha != 0) {
        value = alpha * ((long double)all->sum[j] + all->rest[j]);
        error = fabs(alpha) * summation_error(product, all, j);
        if (alpha != 1) error += epsilon * fabs(alpha) * all->reach[j];
    }
    if (product->c && beta != 0) {
        uint64_t at = rp_product_addend(product, row, column);
        long double addend = (long double)beta * rp_oracle_load(product->c, at);
        /* cuBLAS may round the product to 16 bits before it adds to it. */
        if (rp_type_size(product->y->view.type) == 2)
            error += rp_type_spacing(product->y->view.type, fabs((double)value) + error) / 2;
        value += addend;
        /* A library may start from it, so that it is part of every partial sum. */
        error += epsilon * (1 + sqrt((double)product->k)) * fabs((double)addend) +
                 fabs(beta) * rp_oracle_error(product->c, at);
    }
    rp_oracle_store(product->y,
                    product->y_offset + (matrix * product->m + row) * product->n + column, value,
                    error);
}

typedef struct {
    const rp_product *product;
    uint64_t task_rows, tasks_a_matrix, strips; /* a strip is WIDTH columns */
    panel columns;                              /* [matrix of b][strip][k][WIDTH] */
    panel rows;                                 /* [thread][task_rows][k] */
} job;

static panel advance(panel start, uint64_t count)
{
    return (panel){start.values + count, start.errors ? start.errors + count : NULL};
}

static void gather(const rp_operand *operand, uint64_t from, panel to, uint64_t at)
{
    to.values[at] = rp_oracle_load(operand, from);
    if (to.errors) to.errors[at] = operand->error[from];
}

static rp_error *gather_strip(void *context, size_t task)
{
    const job *self = context;
    const rp_product *product = self->product;
    const rp_factor *b = &product->b;
    uint64_t start = b->offset + task / self->strips * b->stride, k = product->k;
    uint64_t first = task % self->strips * WIDTH, end = RP_MIN(first + WIDTH, product->n);
    for (uint64_t i = 0; i < k; i++)
        for (uint64_t j = first; j < end; j++)
            gather(b->operand, start + (b->transposed ? j * k + i : i * product->n + j),
                   self->columns, (task * k + i) * WIDTH + j - first);
    return NULL;
}

static rp_error *multiply_rows(void *context, size_t task)
{
    const job *self = context;
    const rp_product *product = self->product;
    const rp_factor *a = &product->a;
    uint64_t matrix = task / self->tasks_a_matrix, k = product->k;
    uint64_t first = task % self->tasks_a_matrix * self->task_rows;
    uint64_t end = RP_MIN(first + self->task_rows, product->m);
    uint64_t start = a->offset + matrix * a->stride;
    panel rows = advance(self->rows, rp_task_thread() * self->task_rows * k);
    for (uint64_t row = first; row < end; row++)
        for (uint64_t i = 0; i < k; i++)
            gather(a->operand, start + (a->transposed ? i * product->m + row : row * k + i), rows,
                   (row - first) * k + i);

    for (uint64_t strip = 0; strip < self->strips; strip++) {
        uint64_t place = (product->b.stride ? matrix * self->strips : 0) + strip;
        panel columns = advance(self->columns, place * k * WIDTH);
        for (uint64_t row = first; row < end; row++) {
            panel terms = advance(rows, (row - first) * k);
            dots all = {0};
            add_terms(terms.values, columns.values, k, &all);
            measure_bias(terms.values, columns.values, k, accumulator_of(product), &all);
            carry_errors(terms, columns, k, &all);
            for (size_t j = 0; j < RP_MIN(WIDTH, product->n - strip * WIDTH); j++)
                store(product, matrix, row, strip * WIDTH + j, &all, j);
        }
    }
    return NULL;
}

static rp_error *new_panel(rp_arena *arena, const rp_operand *operand, uint64_t count, panel *out)
{
    RP_TRY(rp_host_memory(arena, count, sizeof(double), &out->values));
    return operand->error ? rp_host_memory(arena, count, sizeof(double), &out->errors) : NULL;
}

rp_error *rp_product_oracle(rp_op_call *call, const rp_product *product)
{
    (void)call;
    if (!product->batch || !product->m || !product->n) return NULL;
    RP_TRY(rp_oracle_bound_each(product->y));
    RP_SCRATCH(scratch); /* a step may have many products */
    uint64_t k = product->k, fit = RP_MAX(TASK_TERMS / RP_MAX(k, 1), 1);
    job self = {.product = product,
                .task_rows = RP_MIN(RP_MIN(fit, TASK_ROWS), product->m),
                .strips = rp_divide_up(product->n, WIDTH)};
    self.tasks_a_matrix = rp_divide_up(product->m, self.task_rows);
    uint64_t strips = self.strips * (product->b.stride ? product->batch : 1);
    RP_TRY(new_panel(scratch, product->b.operand, strips * k * WIDTH, &self.columns));
    RP_TRY(new_panel(scratch, product->a.operand, RP_MOST_TASK_THREADS * self.task_rows * k,
                     &self.rows));
    RP_TRY(rp_parallel_for(strips, gather_strip, &self));
    return rp_parallel_for(product->batch * self.tasks_a_matrix, multiply_rows, &self);
}
