/* MathSweep: a math function over more inputs than could be stored. It is checked as it runs, and
 * writes a table with a row for each slice of its cases. That table is what a golden keeps. */
#ifndef RP_OPS_MATH_SWEEP_H
#define RP_OPS_MATH_SWEEP_H

#include "kernels/ops/math_cases.h"
#include "ops/math/functions.h"

/* Part of the archive format. */
typedef struct {
    uint64_t digest;
    uint64_t failures, nan_failures, first_failure;
    uint64_t max_ulp;
    uint64_t worst_case, worst_actual, worst_expected; /* the first with that ULP, and its bits */
} rp_sweep_row;

enum { RP_SWEEP_COLUMNS = sizeof(rp_sweep_row) / sizeof(uint64_t) };

typedef struct {
    rp_math_case what; /* with the tolerance that the output's rule gives */
    rp_sweep_inputs inputs;
    uint64_t cases, rows;
    uint64_t piece, pieces_a_slice; /* a piece is the cases of one block, or one task */
} rp_sweep;

/* `random` cases after the special ones; with RP_NONE, every input there is. */
rp_error *rp_sweep_plan(const rp_math_case *what, uint64_t random, uint64_t seed,
                        rp_sweep *out_sweep);

/* The sweep whose table this output is, or NULL. */
const rp_sweep *rp_sweep_of(rp_arena *arena, const rp_program *program, const rp_output *output);

/* Checks `count` cases against the oracle. With NULL for `results`, the oracle's own stand in. */
rp_sweep_row rp_sweep_check(const rp_sweep *sweep, uint64_t first, size_t count,
                            const void *results);
/* Rows are merged in order of their cases, starting from the first of them. */
void rp_sweep_merge(rp_sweep_row *row, const rp_sweep_row *later);

#endif
