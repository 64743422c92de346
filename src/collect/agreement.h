/* Holding devices to each other. */
#ifndef RP_COLLECT_AGREEMENT_H
#define RP_COLLECT_AGREEMENT_H

#include "base/json.h"

/* Takes the results of one case. Among devices of one model, any whose verdict or bits are not
 * those of the largest number gets "disagrees"; of two that differ, both do. */
void rp_mark_disagreement(const json_t *results);

/* NULL if the document's devices of each kind have the same software, and its results the same
 * libraries; else it names a difference. */
const char *rp_find_mixed_stacks(rp_arena *arena, const json_t *document);

#endif
