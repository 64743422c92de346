#include "collect/score.h"

#include "base/text.h"
#include "collect/groups.h"

rp_grade rp_result_grade(const rp_result *result, rp_policy policy)
{
    rp_verdict verdict = result->verdict;
    if (verdict == RP_VERDICT_INVALID) return policy.skip_broken ? RP_BROKEN : RP_BAD_INPUT;
    if (policy.skip_broken && result->cause == RP_CAUSE_COMPILE_ERROR) return RP_BROKEN;
    /* Whatever `bisect` found is what it was asked to look for. */
    if (rp_verdict_fails(verdict) || result->finding.found) return RP_FAILURE;
    if (rp_result_objection(result, policy)) return RP_FAILURE;
    if (rp_verdict_passes(verdict)) return RP_PASSED;
    /* Storing a golden is all that `record` and `accept` were asked for. */
    return result->stored ? RP_PASSED : RP_NEITHER;
}

/* It should have been judged, and could not be. */
static bool is_untested(const rp_result *result, rp_grade grade)
{
    if (grade != RP_NEITHER || result->implied || result->cause == RP_CAUSE_SKIP_ASKED)
        return false;
    return result->verdict == RP_VERDICT_UNCHECKED || result->has_golden;
}

/* Devices that shared out a target's cases count as one. */
static const rp_result *find_target_without_pass(rp_results results, rp_policy policy)
{
    RP_SCRATCH(scratch);
    rp_groups targets = {0};
    RP_EACH (it, results)
        if ((*it)->target && !(*it)->implied)
            rp_groups_add(scratch, &targets,
                          (*it)->pool ? (*it)->pool : rp_result_place(scratch, *it), *it);
    RP_EACH (target, targets) {
        bool passed = false;
        RP_EACH (it, target->results)
            passed |= rp_result_grade(*it, policy) == RP_PASSED;
        if (!passed) return target->results.items[0];
    }
    return NULL;
}

rp_score rp_score_results(rp_results results, rp_policy policy)
{
    rp_score score = {.without_pass = find_target_without_pass(results, policy)};
    rp_grade worst = RP_PASSED;
    RP_EACH (it, results) {
        rp_grade grade = rp_result_grade(*it, policy);
        score.of_verdict[(*it)->verdict]++;
        score.failures += grade == RP_FAILURE;
        score.untested += is_untested(*it, grade);
        worst = RP_MAX(worst, grade);
    }
    if (worst == RP_FAILURE)
        score.exit_status = RP_EXIT_FAILED;
    else if (worst == RP_BAD_INPUT)
        score.exit_status = RP_EXIT_BAD_INPUT;
    else if (worst == RP_BROKEN || score.without_pass || score.untested)
        score.exit_status = RP_EXIT_UNTESTED;
    return score;
}

const char *rp_score_outcome(rp_arena *arena, const rp_score *score)
{
    if (score->exit_status == RP_EXIT_FAILED)
        return rp_format(arena, "%zu FAILED", score->failures);
    if (score->exit_status == RP_EXIT_BAD_INPUT) return "bad input";
    const rp_result *result = score->without_pass;
    if (result) {
        const char *name =
            result->rank == RP_NONE ? result->target : rp_result_place(arena, result);
        return rp_format(arena, "nothing passed on %s", result->pool ? result->pool : name);
    }
    if (score->untested) return rp_format(arena, "%zu could not be judged", score->untested);
    return score->exit_status == RP_EXIT_UNTESTED ? "some cases are broken" : "passed";
}

bool rp_results_span_hosts(rp_results results)
{
    RP_EACH (it, results)
        if (*(*it)->host && !rp_same_text((*it)->host, results.items[0]->host)) return true;
    return false;
}
