/* Pairing the steps of two programs whose addresses, and some of whose kernels, differ. */
#ifndef RP_DIFF_ALIGN_H
#define RP_DIFF_ALIGN_H

#include "align/keys.h"

/* Steps pair by kind and by kernel, operator or size. Those that allocate and free never pair. */
rp_alignment rp_align_steps(rp_arena *arena, const rp_program *a, const rp_program *b);

/* The kernel or the operator; NULL for any other step. */
const char *rp_step_name(const rp_step *step);
bool rp_step_manages_memory(const rp_step *step);

#endif
