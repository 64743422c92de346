#include "report/score.h"

#include "base/text.h"

/* `ref` is what the others are exact against, and has no golden when it first runs. */
static bool is_inexact(const json_t *result)
{
    return rp_result_verdict(result) != RP_VERDICT_IDENTICAL &&
           !rp_json_get_flag(result, "implied");
}

rp_standing rp_result_standing(const json_t *result, rp_policy policy)
{
    rp_verdict verdict = rp_result_verdict(result);
    if (verdict == RP_VERDICT_INVALID) return policy.skip_broken ? RP_BROKEN : RP_BAD_INPUT;
    if (policy.skip_broken && rp_json_get_flag(result, "compile_error")) return RP_BROKEN;
    if (rp_verdict_fails(verdict)) return RP_FAILURE;
    if (rp_verdict_passes(verdict))
        return policy.exact && is_inexact(result) ? RP_FAILURE : RP_PASSED;
    if (policy.strict && !rp_json_get_flag(result, "asked")) return RP_FAILURE;
    /* Storing a golden is all that `record` and `accept` were asked for. */
    return rp_json_get_flag(result, "stored") ? RP_PASSED : RP_NEITHER;
}

static const char *find_idle_target(const json_t *results, rp_policy policy)
{
    RP_SCRATCH(scratch);
    rp_strings targets = {0}, passed = {0};
    RP_JSON_EACH (result, results) {
        const char *target = rp_json_get_text(result.value, "target");
        if (!target || rp_json_get_flag(result.value, "implied")) continue;
        rp_strings_intern(scratch, &targets, target);
        if (rp_result_standing(result.value, policy) == RP_PASSED)
            rp_strings_intern(scratch, &passed, target);
    }
    RP_EACH (target, targets)
        if (rp_strings_find(passed, *target) == passed.count) return *target;
    return NULL;
}

rp_score rp_score_results(const json_t *results, rp_policy policy)
{
    rp_score score = {.idle_target = find_idle_target(results, policy)};
    rp_standing worst = RP_PASSED;
    RP_JSON_EACH (result, results) {
        rp_standing standing = rp_result_standing(result.value, policy);
        score.of_verdict[rp_result_verdict(result.value)]++;
        score.failures += standing == RP_FAILURE;
        worst = RP_MAX(worst, standing);
    }
    if (worst == RP_FAILURE)
        score.exit_status = RP_EXIT_FAILED;
    else if (worst == RP_BAD_INPUT)
        score.exit_status = RP_EXIT_BAD_INPUT;
    else if (worst == RP_BROKEN || score.idle_target)
        score.exit_status = RP_EXIT_UNTESTED;
    return score;
}

const char *rp_score_outcome(rp_arena *arena, const rp_score *score)
{
    if (score->exit_status == RP_EXIT_FAILED)
        return rp_format(arena, "%zu FAILED", score->failures);
    if (score->exit_status == RP_EXIT_BAD_INPUT) return "bad input";
    if (score->idle_target) return rp_format(arena, "nothing passed on %s", score->idle_target);
    return score->exit_status == RP_EXIT_UNTESTED ? "some cases are broken" : "passed";
}
