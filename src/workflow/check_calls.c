#include "workflow/check_calls.h"

#include "base/capacity.h"
#include "result/result_json.h"
#include "workflow/failures.h"

#include <unistd.h>

rp_outcomes rp_check_calls(rp_arena *arena, rp_engine *engine, const char *path)
{
    rp_outcomes outcomes = {0};
    rp_case it;
    rp_error *error = rp_case_open(arena, path, &it);
    if (error) return rp_engine_refuse_named(engine, &it, error);
    rp_trial_plan plan = {RP_TRIAL_CALLS, .calls.most_bytes = rp_process_capacity() / 2};
    rp_engine_run(engine, &it, rp_engine_named(engine), plan, &outcomes);
    RP_EACH (outcome, outcomes)
        rp_failures_doubt(&it.recording, outcome->result);
    return outcomes;
}

rp_result *rp_check_captured_calls(rp_arena *arena, rp_engine_options options,
                                   const rp_result *recorded)
{
    options.targets = (rp_strings){0};
    *RP_PUSH(arena, options.targets) = recorded->target;
    bool can_run = recorded->verdict != RP_VERDICT_SKIPPED && !recorded->unfinished &&
                   access(recorded->archive, F_OK) == 0;
    rp_outcomes checked = {0};
    if (can_run) checked = rp_check_calls(arena, rp_engine_new(arena, options), recorded->archive);
    rp_result *result = checked.items ? checked.items->result : NULL;
    if (!result || (rp_verdict_fails(recorded->verdict) && !rp_verdict_fails(result->verdict))) {
        rp_call_counts *calls = result ? result->calls : NULL;
        result = rp_result_copy(arena, recorded);
        result->calls = calls;
    } else {
        result->application = recorded->application;
        RP_EACH (warning, recorded->warnings)
            rp_strings_intern(arena, &result->warnings, *warning);
        if (rp_verdict_fails(recorded->verdict)) rp_result_warn(result, "%s", recorded->reason);
    }
    result->archive = NULL;
    result->stored = result->meant_to_store = false;
    return result;
}
