/* Putting the pattern of an error into words. */
#ifndef RP_BISECT_STEP_ERROR_PATTERN_H
#define RP_BISECT_STEP_ERROR_PATTERN_H

#include "bisect/step/experiment.h"

/* Called for each element whose bits differ, in order. */
typedef void rp_difference_visitor(void *context, const rp_difference *difference,
                                   bool breaks_rule);

/* The expected output's truth must have its bytes. */
rp_error *rp_visit_differences(rp_store *store, const rp_expectation *expected,
                               const rp_blob *actual, rp_difference_visitor *visit, void *context);

/* "48 of 96 elements: every second one, from 1". NULL if the bits are the same. */
rp_error *rp_describe_error_pattern(rp_arena *arena, rp_store *store,
                                    const rp_expectation *expected, const rp_blob *actual,
                                    const char **out_text);

#endif
