/* The baseline's side of a comparison: it runs as it was recorded, and answers the subject. */
#ifndef RP_AGAINST_BASELINE_H
#define RP_AGAINST_BASELINE_H

#include "against/link.h"
#include "exec/build.h"

/* Until the subject ends, or until a step writes other bits than it did for the build's golden.
 * Gives that step, or RP_NONE. */
rp_error *rp_serve_as_baseline(const rp_build *build, const rp_stages *stages, const rp_link *link,
                               uint64_t *out_departure);

#endif
