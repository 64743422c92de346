#include "workflow/check_calls.h"

#include "base/capacity.h"
#include "engine/application_runtime.h"
#include "result/result_json.h"
#include "workflow/failures.h"

#include <unistd.h>

rp_outcomes rp_check_calls_on(rp_engine *engine, const rp_case *it, rp_target_workers workers)
{
    rp_outcomes outcomes = {0};
    rp_trial_plan plan = {RP_TRIAL_CALLS, .calls.most_bytes = rp_process_capacity() / 2};
    rp_engine_run(engine, it, workers, plan, &outcomes);
    RP_EACH (outcome, outcomes)
        rp_failures_doubt(&it->recording, outcome->result);
    return outcomes;
}

rp_outcomes rp_check_calls(rp_arena *arena, rp_engine *engine, const char *path)
{
    rp_case it;
    rp_error *error = rp_case_open(arena, path, &it);
    return error ? rp_engine_refuse_named(engine, &it, error)
                 : rp_check_calls_on(engine, &it, rp_engine_named(engine));
}

rp_engine *rp_engine_for_captured(rp_arena *arena, rp_engine_options options,
                                  const rp_result *recorded)
{
    options.targets = (rp_strings){0};
    *RP_PUSH(arena, options.targets) = recorded->target;
    bool can_run = recorded->verdict != RP_VERDICT_SKIPPED && !recorded->unfinished &&
                   access(recorded->archive, F_OK) == 0;
    if (!can_run) return NULL;
    rp_application_runtime_keep(arena, recorded->archive, &options.worker.environment);
    return rp_engine_new(arena, options);
}

rp_result *rp_result_of_captured(rp_arena *arena, const rp_result *recorded, rp_outcomes checked)
{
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
