/* The ranks of one case, from their start to their end. One thread uses them at a time, and the
 * first failure is final. */
#ifndef RP_OPS_FFT_RANKS_RANK_SET_H
#define RP_OPS_FFT_RANKS_RANK_SET_H

#include "ops/fft/fft.h"
#include "ops/fft/ranks/blame.h"

typedef struct rp_rank_set rp_rank_set;

/* Starts the target's launcher. The ranks end with the call's arena. */
rp_error *rp_rank_set_new(const rp_op_call *call, rp_rank_set **out_set);

/* Has them plan the token. Their answers hold until the next order. */
rp_error *rp_rank_set_plan(rp_rank_set *set, const char *token, rp_rank_states *out_ranks);

/* Runs the plan with this number, of which `fft` is the arranged transform, on dense operands. They
 * may be the same memory. The time is that of the slowest rank. */
rp_error *rp_rank_set_run(rp_rank_set *set, size_t plan, const rp_fft *fft, const void *x, void *y,
                          double *out_seconds);

/* From any thread: makes an order that is waited for fail. */
void rp_rank_set_abandon(rp_rank_set *set);

#endif
