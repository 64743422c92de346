/* Comparing devices with each other. */
#ifndef RP_COLLECT_AGREEMENT_H
#define RP_COLLECT_AGREEMENT_H

#include "collect/result_file.h"

/* Takes the results of one case. Among devices of one model, any whose verdict or bits are not
 * those of the largest number gets `disagrees`; of two that differ, both do. */
void rp_mark_disagreement(rp_arena *arena, rp_results results);

/* NULL if the file's devices of each kind have the same software, and its results the same
 * libraries; else it names a difference. */
const char *rp_find_mixed_stacks(rp_arena *arena, const rp_result_file *file);

#endif
