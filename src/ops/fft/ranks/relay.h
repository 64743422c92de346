/* Running transforms on the ranks from inside a case. On the host the case is confined, and may
 * hold a stranger's kernels. So a thread of the worker deals with the ranks, and takes nothing from
 * the case but a plan's number and that plan's input, through shared memory. */
#ifndef RP_OPS_FFT_RANKS_RELAY_H
#define RP_OPS_FFT_RANKS_RELAY_H

#include "ops/fft/ranks/rank_set.h"

typedef struct rp_rank_relay rp_rank_relay;

/* These two come before the fork. The second is for each plan, in order, and gives the memory that
 * holds its dense input and then its dense output. */
rp_error *rp_rank_relay_new(rp_arena *arena, rp_rank_set *set, rp_rank_relay **out_relay);
rp_error *rp_rank_relay_add(rp_rank_relay *relay, const rp_fft *fft, size_t *out_plan,
                            void **out_data);

rp_error *rp_rank_relay_run(rp_rank_relay *relay, size_t plan, double *out_seconds);

#endif
