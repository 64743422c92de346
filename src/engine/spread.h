/* Whether each operator gives the same bits on every repeat, and how far apart they are if not. */
#ifndef RP_ENGINE_SPREAD_H
#define RP_ENGINE_SPREAD_H

#include "base/json.h"
#include "engine/run.h"

typedef struct rp_spread rp_spread;

rp_spread *rp_spread_new(rp_arena *arena, const rp_build *build);

/* Around each step of each plain run. */
rp_error *rp_spread_before_step(rp_spread *spread, const rp_run *run, uint64_t step);
rp_error *rp_spread_after_step(rp_spread *spread, const rp_run *run, uint64_t step);

/* Gives the result its "reproducibility", if an operator ran more than once. */
void rp_spread_report(const rp_spread *spread, json_t *result);

#endif
