/* What is known of each rank, and which of them stopped a transform. */
#ifndef RP_OPS_FFT_RANKS_BLAME_H
#define RP_OPS_FFT_RANKS_BLAME_H

#include "ops/fft/ranks/messages.h"

typedef struct {
    const char *host; /* NULL until it has started */
    double heard;     /* when its last report was read, by rp_now */
    double alive;     /* when it wrote that, by its own clock */
    bool has_answered, has_ended;
    rp_report answer, end; /* the first is to the last order */
    rp_rank_activity activity;
} rp_rank_state;
typedef RP_LIST(rp_rank_state) rp_rank_states;

/* "rank 2 on n17" */
const char *rp_rank_text(rp_arena *arena, rp_rank_states ranks, size_t rank);

/* Each gives NULL if no rank is such. */

/* Those whose work ended by itself. */
rp_error *rp_blame_crash(rp_rank_states ranks);
/* The first that reports an error. */
rp_error *rp_blame_failure(rp_rank_states ranks);
/* Those that have not been heard since this time. */
rp_error *rp_blame_silence(rp_rank_states ranks, double since);
/* After the launcher has ended: those that never started, or were killed from outside. */
rp_error *rp_blame_loss(rp_rank_states ranks);

/* After the ranks have been looked at: those for which the others wait. Never NULL. */
rp_error *rp_blame_hang(rp_rank_states ranks, double seconds);

#endif
