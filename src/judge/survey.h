/* How large the errors of a failing output are, and where in it they lie. */
#ifndef RP_JUDGE_SURVEY_H
#define RP_JUDGE_SURVEY_H

#include "judge/output_check.h"

/* Gives the check its survey, by doing its last comparison again. */
rp_error *rp_survey_errors(rp_arena *arena, rp_store *store, rp_output_check *check,
                           const rp_contents *actual, const rp_blob *actual_blob);

#endif
