/* Following a NaN or an infinity in an output back to where it was made. */
#ifndef RP_AUDIT_NON_FINITE_H
#define RP_AUDIT_NON_FINITE_H

#include "audit/download.h"
#include "audit/endpoints.h"
#include "audit/examiner.h"

/* Which of RP_HAS_NAN and RP_HAS_INFINITY it has now. Infinite scores are a mask, and do not count.
 */
rp_error *rp_scan_endpoint(const rp_run *run, rp_pool *pool, const rp_endpoint *endpoint,
                           unsigned *out_found);

typedef struct {
    uint64_t step; /* RP_NONE if it was there from the start */
    uint64_t call; /* or RP_NONE */
    bool is_nan;
    bool is_given; /* the application uploaded it, or gave it as an argument */
    bool is_right; /* the call's oracle allows it */
} rp_maker;

/* One that is at fault comes first, so that no other hides it; then the earlier. */
bool rp_maker_precedes(rp_maker a, rp_maker b);

typedef struct rp_tracer rp_tracer;

rp_tracer *rp_tracer_new(rp_arena *arena, const rp_program *program, const rp_run *run,
                         const rp_call_outcome *outcomes);
/* Before and after each step, when the device has nothing to do. */
rp_error *rp_tracer_before(rp_tracer *self, uint64_t step);
rp_error *rp_tracer_after(rp_tracer *self, uint64_t step);

/* Of what rp_scan_endpoint has just found. */
rp_maker rp_tracer_maker(const rp_tracer *self, const rp_endpoint *endpoint, unsigned found);

#endif
