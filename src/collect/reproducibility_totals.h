/* What --repeat found, added up over cases by target, operator and algorithm. */
#ifndef RP_COLLECT_REPRODUCIBILITY_TOTALS_H
#define RP_COLLECT_REPRODUCIBILITY_TOTALS_H

#include "result/result.h"

rp_reproducibilities rp_reproducibility_totals(rp_arena *arena, rp_results results);

#endif
