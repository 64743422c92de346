#include "collect/score.h"

rp_standing rp_result_standing(const json_t *result, rp_policy policy)
{
    rp_verdict verdict = rp_result_verdict(result);
    if (verdict == RP_VERDICT_INVALID) return policy.skip_broken ? RP_BROKEN : RP_BAD_INPUT;
    if (policy.skip_broken && rp_json_get_flag(result, "compile_error")) return RP_BROKEN;
    /* Whatever `bisect` found is what it was asked to look for. */
    if (rp_verdict_fails(verdict) || json_object_get(result, "found")) return RP_FAILURE;
    if (rp_result_objection(result, policy)) return RP_FAILURE;
    if (rp_verdict_passes(verdict)) return RP_PASSED;
    /* Storing a golden is all that `record` and `accept` were asked for. */
    return rp_json_get_flag(result, "stored") ? RP_PASSED : RP_NEITHER;
}

/* It should have been judged, and could not be. */
static bool is_untested(const json_t *result, rp_standing standing)
{
    if (standing != RP_NEITHER || rp_json_get_flag(result, "implied") ||
        rp_json_get_flag(result, "asked"))
        return false;
    return rp_result_verdict(result) == RP_VERDICT_UNCHECKED ||
           rp_json_get_flag(result, "has_golden");
}

/* Devices that shared out a target's cases count as one. */
static const json_t *find_idle(const json_t *results, rp_policy policy)
{
    RP_SCRATCH(scratch);
    json_t *idle = rp_json_own(scratch, json_object());
    RP_JSON_EACH (result, results) {
        if (!rp_json_get_text(result.value, "target") || rp_json_get_flag(result.value, "implied"))
            continue;
        const char *key = rp_json_get_text(result.value, "pool");
        if (!key) key = rp_result_place(scratch, result.value);
        if (rp_result_standing(result.value, policy) == RP_PASSED)
            json_object_set_new(idle, key, json_null());
        else if (!json_object_get(idle, key))
            json_object_set(idle, key, result.value);
    }
    for (void *at = json_object_iter(idle); at; at = json_object_iter_next(idle, at))
        if (json_object_size(json_object_iter_value(at))) return json_object_iter_value(at);
    return NULL;
}

rp_score rp_score_results(const json_t *results, rp_policy policy)
{
    rp_score score = {.idle = find_idle(results, policy)};
    rp_standing worst = RP_PASSED;
    RP_JSON_EACH (result, results) {
        rp_standing standing = rp_result_standing(result.value, policy);
        score.of_verdict[rp_result_verdict(result.value)]++;
        score.failures += standing == RP_FAILURE;
        score.untested += is_untested(result.value, standing);
        worst = RP_MAX(worst, standing);
    }
    if (worst == RP_FAILURE)
        score.exit_status = RP_EXIT_FAILED;
    else if (worst == RP_BAD_INPUT)
        score.exit_status = RP_EXIT_BAD_INPUT;
    else if (worst == RP_BROKEN || score.idle || score.untested)
        score.exit_status = RP_EXIT_UNTESTED;
    return score;
}

const char *rp_score_outcome(rp_arena *arena, const rp_score *score)
{
    if (score->exit_status == RP_EXIT_FAILED)
        return rp_format(arena, "%zu FAILED", score->failures);
    if (score->exit_status == RP_EXIT_BAD_INPUT) return "bad input";
    if (score->idle) {
        const char *name = rp_json_get_text(score->idle, "pool");
        if (!name && json_object_get(score->idle, "rank"))
            name = rp_result_place(arena, score->idle);
        return rp_format(arena, "nothing passed on %s",
                         name ? name : rp_json_get_text(score->idle, "target"));
    }
    if (score->untested) return rp_format(arena, "%zu could not be judged", score->untested);
    return score->exit_status == RP_EXIT_UNTESTED ? "some cases are broken" : "passed";
}

bool rp_results_span_hosts(const json_t *results)
{
    const json_t *first = json_object_get(json_array_get(results, 0), "host");
    RP_JSON_EACH (result, results) {
        const json_t *host = json_object_get(result.value, "host");
        if (json_string_length(host) && !json_equal(host, first)) return true;
    }
    return false;
}
