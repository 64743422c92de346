/* Dot products to twice the precision of a double, and how far a device's may be from them.
 * docs/gemm.md explains each term of the bound. */
#ifndef RP_OPS_BLAS_DOTS_H
#define RP_OPS_BLAS_DOTS_H

#include "tensor/type.h"

#ifdef __x86_64__
#define RP_WITH_FMA __attribute__((target_clones("fma", "default")))
#else
#define RP_WITH_FMA
#endif

enum { RP_DOTS = 8 }; /* columns that are worked on side by side */

#define EACH_COLUMN(j) for (size_t j = 0; (j) < RP_DOTS; (j)++)

/* What is known of the dot products of one row with so many columns. */
typedef struct {
    double sum[RP_DOTS], rest[RP_DOTS]; /* together, the value */
    double mass[RP_DOTS];               /* the sum of the terms' magnitudes */
    double reach[RP_DOTS];              /* the largest sum of consecutive terms */
    double strand_reach[RP_DOTS];       /* the strands' largest partial sums, added up */
    double bias[RP_DOTS];               /* what rounding all terms to a partial sum's places adds */
    double carried[RP_DOTS];            /* from the errors of the factors; the caller's to set */
} rp_dots;

/* `columns` is [k][RP_DOTS], and `accumulator` the type in which a device sums. */
rp_dots rp_dots_of(const double *row, const double *columns, uint64_t k, rp_type accumulator);

/* Of column j, before the result is rounded. Matrix cores `truncate` where they add. */
double rp_dots_error(const rp_dots *all, size_t j, uint64_t terms, rp_type accumulator,
                     bool truncates);

#endif
