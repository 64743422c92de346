/* Pairing the steps of two programs whose addresses, and some of whose kernels, differ. */
#ifndef RP_DIFF_ALIGN_H
#define RP_DIFF_ALIGN_H

#include "program/program.h"

/* For each item of A its partner in B, and the reverse; RP_NONE for none. Pairs never cross. */
typedef struct {
    uint64_t *in_b, *in_a;
} rp_alignment;

/* As many pairs of equal keys as there can be, unless the lists differ in thousands of places. */
rp_alignment rp_align_keys(rp_arena *arena, rp_indices a, rp_indices b);

/* Steps pair by kind and by kernel, operator or size. Those that allocate and free never pair. */
rp_alignment rp_align_steps(rp_arena *arena, const rp_program *a, const rp_program *b);

/* The kernel or the operator; NULL for any other step. */
const char *rp_step_name(const rp_step *step);
bool rp_step_manages_memory(const rp_step *step);

#endif
