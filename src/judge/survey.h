/* How large the errors of a failing output are, and where in it they lie. */
#ifndef RP_JUDGE_SURVEY_H
#define RP_JUDGE_SURVEY_H

#include "exec/contents.h"
#include "result/output.h"

/* Compares again, as rp_contents_compare does.  */
rp_error *rp_survey_errors(rp_arena *arena, const rp_output *output, rp_criterion criterion,
                           const rp_bound *bound, rp_store *store, const rp_values *expected,
                           const rp_contents *actual, const rp_blob *actual_blob,
                           rp_survey **out_survey);

#endif
