/* How large the errors of a failing output are, and where in it they lie. */
#ifndef RP_JUDGE_SURVEY_H
#define RP_JUDGE_SURVEY_H

#include "base/json.h"
#include "exec/contents.h"

/* Compares again, as rp_contents_compare does. Gives the `survey` of format/result.schema.json,
 * which the arena owns. */
rp_error *rp_survey(rp_arena *arena, const rp_output *output, rp_criterion criterion,
                    const rp_bound *bound, rp_store *store, const rp_values *expected,
                    const rp_contents *actual, const rp_blob *actual_blob, json_t **out_survey);

#endif
