#include "collect/reproducibility_totals.h"

#include "program/names.h"

#include <math.h>

static void add_step(rp_reproducibility *total, const rp_reproducibility *step)
{
    total->steps++;
    total->compared += step->compared;
    total->differing += step->differing;
    total->known = total->compared;
    total->reproducible = !total->differing;
    if (!step->measured) return;
    total->measured = true;
    total->elements = RP_MAX(total->elements, step->elements);
    total->max_ulp = RP_MAX(total->max_ulp, step->max_ulp);
    total->max_difference = fmax(total->max_difference, step->max_difference);
}

rp_reproducibilities rp_reproducibility_totals(rp_arena *arena, rp_results results)
{
    RP_SCRATCH(scratch);
    RP_LIST(rp_reproducibility *) in_order = {0};
    rp_names *by_key = rp_names_new(scratch);
    RP_EACH (it, results)
        RP_EACH (step, (*it)->reproducibility) {
            const char *target = (*it)->target, *algorithm = step->algorithm;
            const char *key = rp_format(scratch, "%s\n%s\n%s", target ? target : "", step->op,
                                        algorithm ? algorithm : "");
            rp_reproducibility *total = rp_names_find(by_key, key);
            if (!total) {
                total = *RP_PUSH(scratch, in_order) = RP_NEW(scratch, rp_reproducibility, 1);
                *total = (rp_reproducibility){
                    .step = RP_NONE, .target = target, .op = step->op, .algorithm = algorithm};
                rp_names_set(by_key, key, total);
            }
            add_step(total, step);
        }
    rp_reproducibilities totals = {0};
    RP_EACH (total, in_order)
        *RP_PUSH(arena, totals) = **total;
    return totals;
}
