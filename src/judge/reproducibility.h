/* Whether each operator gives the same bits on every repeat, and how far apart they are if not. */
#ifndef RP_JUDGE_REPRODUCIBILITY_H
#define RP_JUDGE_REPRODUCIBILITY_H

#include "exec/run.h"
#include "result/result.h"

typedef struct rp_repeat_log rp_repeat_log;

rp_repeat_log *rp_repeat_log_new(rp_arena *arena, const rp_build *build);

/* Around each step of each plain run. */
rp_error *rp_repeat_log_before_step(rp_repeat_log *log, const rp_run *run, uint64_t step);
rp_error *rp_repeat_log_after_step(rp_repeat_log *log, const rp_run *run, uint64_t step);

/* Gives the result its reproducibility, if an operator ran more than once. */
void rp_repeat_log_report(const rp_repeat_log *log, rp_result *result);

#endif
