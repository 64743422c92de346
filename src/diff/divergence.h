/* Where two recorded runs part, and how their kernels differ. */
#ifndef RP_DIFF_DIVERGENCE_H
#define RP_DIFF_DIVERGENCE_H

#include "archive/recording.h"
#include "diff/align.h"
#include "result/finding.h"

typedef struct {
    const rp_program *program;
    const rp_golden *golden;
} rp_side;

typedef struct {
    rp_side a, b;
    rp_store *store; /* of both */
    rp_alignment alignment;
} rp_sides;

/* Whether data of A and of B differ in more than device addresses, as any two captures' tables of
 * pointers do. */
rp_error *rp_sides_compare_data(const rp_sides *sides, const rp_data *a, const rp_data *b,
                                bool *out_differ);

/* The first step of each that left other bits than its counterpart; RP_NONE where a side has no
 * such step. */
typedef struct {
    uint64_t a, b;
} rp_divergence;

/* A step that one side alone has may only use scratch memory, so it is named only if the next
 * thing to be compared differs: a step, or at the end the outputs. */
rp_error *rp_find_divergence(const rp_sides *sides, bool outputs_differ, rp_divergence *out_place);

/* One for each kernel that differs. The names are the programs' own. */
rp_kernel_changes rp_find_kernel_changes(rp_arena *arena, const rp_sides *sides);

#endif
