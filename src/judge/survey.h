/* How large the errors of a failing output are, and where in it they lie. */
#ifndef RP_JUDGE_SURVEY_H
#define RP_JUDGE_SURVEY_H

#include "judge/output_check.h"

/* It is the context of its observer. */
typedef struct rp_surveyor rp_surveyor;
rp_surveyor *rp_surveyor_new(rp_arena *arena, uint64_t count, rp_shape shape);
rp_observer rp_surveyor_observe;
rp_survey *rp_surveyor_finish(rp_arena *arena, const rp_surveyor *self, rp_type type,
                              rp_shape shape);

/* Gives the check its survey, by doing its last comparison again. */
rp_error *rp_survey_errors(rp_arena *arena, rp_store *store, rp_output_check *check,
                           const rp_contents *actual, const rp_blob *actual_blob);

#endif
