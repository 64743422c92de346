/* Holding the calls of one run to their oracles. Their tensors are gathered as the run goes on, and
 * judged in batches on all cores. */
#ifndef RP_AUDIT_EXAMINER_H
#define RP_AUDIT_EXAMINER_H

#include "exec/run.h"

typedef struct {
    bool checked, wrong;
    bool makes_non_finite; /* rightly, or for all that its oracle can tell */
    double allowance_used;
} rp_call_outcome;

typedef struct {
    rp_call_outcome *outcomes; /* of each call */
    uint64_t first_wrong;      /* the one that ends first, or RP_NONE */
    const char *reason;        /* of that, with its details on further lines */
} rp_examination;

typedef struct rp_examiner rp_examiner;

/* A call whose tensors have more than `most_bytes` is not checked. With `seeks_non_finite`, one is
 * checked whole if its sample misses every NaN and infinity that it gave. */
rp_examiner *rp_examiner_new(rp_arena *arena, const rp_build *build, const rp_run *run,
                             uint64_t most_bytes, bool seeks_non_finite);
/* Before and after each step, when the device has nothing to do. */
rp_error *rp_examiner_before(rp_examiner *self, uint64_t step);
rp_error *rp_examiner_after(rp_examiner *self, uint64_t step);
rp_error *rp_examiner_finish(rp_examiner *self, rp_examination *out_examination);

#endif
