#include "workflow/failures.h"

#include "base/text.h"
#include "target/open.h"

void rp_failures_set(rp_arena *arena, rp_pairs *failures, const char *name, const char *reason)
{
    rp_pairs others = {0};
    RP_EACH (failure, *failures)
        if (!rp_same_text(failure->name, name)) *RP_PUSH(arena, others) = *failure;
    if (reason) rp_pairs_add(arena, &others, name, reason);
    *failures = others;
}

void rp_failures_clear(rp_arena *arena, rp_pairs *failures, rp_outcomes outcomes)
{
    RP_EACH (outcome, outcomes)
        if (outcome->result->stored || outcome->result->cause == RP_CAUSE_SKIP_ASKED)
            rp_failures_set(arena, failures, rp_target_family(arena, outcome->result->target),
                            NULL);
}

void rp_failures_update(rp_arena *arena, rp_pairs *failures, rp_outcomes outcomes)
{
    rp_failures_clear(arena, failures, outcomes);
    RP_EACH (outcome, outcomes) {
        const rp_result *result = outcome->result;
        rp_verdict verdict = result->verdict;
        if (rp_verdict_fails(verdict) && !result->stored)
            rp_failures_set(arena, failures, rp_target_family(arena, result->target),
                            rp_format(arena, "%s: %s", rp_verdict_name(verdict), result->reason));
    }
}

const char *rp_failures_find(rp_pairs failures, const char *target)
{
    RP_SCRATCH(scratch);
    return rp_pairs_find(failures, rp_target_family(scratch, target));
}

void rp_failures_doubt(const rp_recording *recording, rp_result *result)
{
    RP_SCRATCH(scratch);
    const char *reason = rp_pairs_find(recording->failures, RP_FAILED_APPLICATION);
    if (reason && rp_verdict_passes(result->verdict))
        rp_result_raise(result, RP_VERDICT_UNCHECKED,
                        rp_format(scratch,
                                  "what was captured passes, but the capture failed (%s); "
                                  "`accept --force` takes it as it is",
                                  reason));
}

void rp_failures_compare(const rp_recording *earlier, const rp_recording *later, rp_result *result)
{
    RP_SCRATCH(scratch);
    const char *incomplete = later->program.incomplete;
    if (incomplete && !earlier->program.incomplete)
        rp_result_raise(result, RP_VERDICT_CRASH,
                        rp_format(scratch, "the recording stops short: %s", incomplete));
    const char *failure = rp_pairs_find(later->failures, RP_FAILED_APPLICATION);
    if (failure && !incomplete && !rp_pairs_find(earlier->failures, RP_FAILED_APPLICATION))
        rp_result_raise(result, RP_VERDICT_CRASH, failure);
    rp_failures_doubt(earlier, result);
    rp_failures_doubt(later, result);
}
