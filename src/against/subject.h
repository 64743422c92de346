/* Comparing a capture's calls with those of an earlier one, which another worker runs. */
#ifndef RP_AGAINST_SUBJECT_H
#define RP_AGAINST_SUBJECT_H

#include "against/host.h"
#include "against/link.h"
#include "exec/build.h"
#include "result/result.h"

/* Up to the first fault. `host` needs its stages, recordings, goldens and store. */
rp_error *rp_compare_with_baseline(const rp_build *build, rp_host_view host, const rp_link *link,
                                   rp_result *result);

#endif
