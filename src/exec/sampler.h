/* Takes the samples of a run's calls, which a GPU does between its other work. */
#ifndef RP_EXEC_SAMPLER_H
#define RP_EXEC_SAMPLER_H

#include "exec/run.h"

typedef struct rp_sampler rp_sampler;

rp_error *rp_sampler_new(rp_arena *arena, const rp_build *build, const rp_run *run,
                         rp_sampler **out_sampler);
/* After each step. */
rp_error *rp_sampler_step(rp_sampler *sampler, uint64_t step);
/* Waits. The samples live in the arena that is given here. */
rp_error *rp_sampler_finish(rp_arena *arena, const rp_sampler *sampler, rp_bytes *out_samples);

#endif
