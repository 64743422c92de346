#include "report/assessment.h"

#include "report/change_list.h"

rp_assessment rp_assess_results(rp_arena *arena, rp_results results, rp_policy policy)
{
    rp_score score = rp_score_results(results, policy);
    rp_assessment self = {.policy = policy,
                          .spans_hosts = rp_results_span_hosts(results),
                          .exit_status = score.exit_status,
                          .outcome = rp_score_outcome(arena, &score)};
    RP_EACH (it, results)
        *RP_PUSH(arena, self.list) = (rp_assessed){*it, rp_result_grade(*it, policy), NULL};
    return self;
}

rp_assessment rp_assess_changes(rp_arena *arena, rp_results results,
                                const rp_run_comparison *changes, rp_policy policy)
{
    static const rp_grade grades[RP_CHANGE_KIND_COUNT] = {
        [RP_NEWLY_FAILING] = RP_FAILURE, [RP_NEWLY_SKIPPED] = RP_FAILURE,
        [RP_MENDED] = RP_PASSED,         [RP_KNOWN_FAILURE] = RP_NEITHER,
        [RP_KNOWN_SKIP] = RP_NEITHER,    [RP_STILL_PASSES] = RP_PASSED,
    };
    rp_assessment self = {.policy = policy,
                          .spans_hosts = rp_results_span_hosts(results),
                          .exit_status = changes->exit_status,
                          .outcome = rp_changes_outcome(arena, changes)};
    RP_EACH (change, changes->list)
        *RP_PUSH(arena, self.list) =
            (rp_assessed){change->result, grades[change->kind], rp_change_note(arena, change)};
    return self;
}
