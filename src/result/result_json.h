/* The tables that give a result the form of format/result.schema.json. */
#ifndef RP_RESULT_RESULT_JSON_H
#define RP_RESULT_RESULT_JSON_H

#include "result/json_codec.h"
#include "result/result.h"

extern const rp_json_table rp_result_json;
/* The part of that which a trial may set, apart from the verdict and the cause. */
extern const rp_json_table rp_trial_result_json;
/* An rp_pair as {what, value}. */
extern const rp_json_table rp_fact_json;
extern const rp_json_table rp_reproducibility_json;

/* One that shares nothing with `result`, and can be changed. */
rp_result *rp_result_copy(rp_arena *arena, const rp_result *result);

#endif
