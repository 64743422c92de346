/* Whether the wrong runs of a soak are one device's, or the program's. */
#ifndef RP_COLLECT_SOAK_AGREEMENT_H
#define RP_COLLECT_SOAK_AGREEMENT_H

#include "result/result.h"

/* For one case's results on devices of one model. Counts the devices of each wrong step, and
 * changes the verdicts and reasons that this bears on. */
void rp_compare_soaks(rp_arena *arena, rp_results results);

/* After that: whether all its wrong runs are of steps that go wrong on most of these many devices.
 */
bool rp_soak_varies_everywhere(const rp_soak *soak, size_t devices);

#endif
