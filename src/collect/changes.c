#include "collect/changes.h"

#include "base/text.h"
#include "collect/pairing.h"

#include <inttypes.h>

static bool passes(const json_t *result, rp_policy policy)
{
    return rp_verdict_passes(rp_result_verdict(result)) &&
           rp_result_standing(result, policy) == RP_PASSED;
}

static bool is_untested(const json_t *result)
{
    rp_verdict verdict = rp_result_verdict(result);
    return !rp_verdict_passes(verdict) && !rp_verdict_fails(verdict);
}

static bool has_more(const json_t *before, const json_t *now, const char *key)
{
    return rp_json_get_count(now, key) > rp_json_get_count(before, key);
}

static const char *how_output_is_worse(rp_arena *arena, const json_t *before, const json_t *now)
{
    const char *name = rp_json_get_text(now, "name");
    rp_verdict verdict = rp_result_verdict(now);
    if (!before || verdict > rp_result_verdict(before))
        return rp_format(arena, "output %s is now %s", name, rp_verdict_name(verdict));
    /* The counts of an output that varies go up and down by chance. */
    if (rp_json_get_flag(before, "varies")) return NULL;
    if (rp_json_get_flag(now, "varies")) return rp_format(arena, "output %s now varies", name);
    if (has_more(before, now, "bad"))
        return rp_format(arena, "output %s had %" PRIu64 " bad elements, and has %" PRIu64, name,
                         rp_json_get_count(before, "bad"), rp_json_get_count(now, "bad"));
    return has_more(before, now, "bad_nan") ? rp_format(arena, "output %s has more NaNs", name)
                                            : NULL;
}

/* NULL if it gets as far as it did, and no output is worse. */
static const char *how_worse(rp_arena *arena, const json_t *before, const json_t *now,
                             rp_policy policy)
{
    if (rp_json_get_flag(now, "compile_error") && !rp_json_get_flag(before, "compile_error"))
        return "it now fails to compile";
    RP_SCRATCH(scratch);
    json_t *by_name = rp_json_own(scratch, json_object());
    RP_JSON_EACH (output, json_object_get(before, "outputs"))
        json_object_set(by_name, rp_json_get_text(output.value, "name"), output.value);
    RP_JSON_EACH (output, json_object_get(now, "outputs")) {
        const char *name = rp_json_get_text(output.value, "name");
        if (!name || passes(output.value, policy)) continue;
        const char *how = how_output_is_worse(arena, json_object_get(by_name, name), output.value);
        if (how) return how;
    }
    if (!json_object_get(now, "step") || !has_more(now, before, "step")) return NULL;
    return rp_format(arena, "it failed at step %" PRIu64 ", and fails at step %" PRIu64,
                     rp_json_get_count(before, "step"), rp_json_get_count(now, "step"));
}

/* Whether both fall short in the same way, going by their verdicts. A run that was cut short says
 * nothing of its case, so it neither is known nor makes anything known. */
static bool verdict_is_known(const json_t *before, const json_t *now, rp_policy policy)
{
    return before && !rp_json_get_flag(before, "unfinished") &&
           !rp_json_get_flag(now, "unfinished") && !passes(before, policy) &&
           rp_result_standing(before, policy) == rp_result_standing(now, policy) &&
           is_untested(before) == is_untested(now) &&
           rp_result_verdict(now) <= rp_result_verdict(before);
}

static rp_result_change compare(rp_arena *arena, const json_t *before, const json_t *now,
                                rp_policy policy)
{
    rp_result_change change = {.result = (json_t *)now};
    if (before) change.before = rp_verdict_name(rp_result_verdict(before));
    if (passes(now, policy)) {
        bool mended = before && !passes(before, policy) && !rp_json_get_flag(before, "unfinished");
        change.kind = mended ? RP_MENDED : RP_STILL_PASSES;
        return change;
    }
    bool known = verdict_is_known(before, now, policy);
    /* A case that was skipped had no outputs, so it is no worse for having unchecked ones. */
    if (known && rp_result_verdict(before) != RP_VERDICT_SKIPPED)
        change.worse = how_worse(arena, before, now, policy);
    bool fails = rp_result_standing(now, policy) >= RP_BAD_INPUT;
    if (known && !change.worse)
        change.kind = fails ? RP_KNOWN_FAILURE : RP_KNOWN_SKIP;
    else
        change.kind = fails ? RP_NEWLY_FAILING : RP_NEWLY_SKIPPED;
    return change;
}

static bool has_same_outcome(const json_t *before, const json_t *now, const void *policy)
{
    RP_SCRATCH(scratch);
    return compare(scratch, before, now, *(const rp_policy *)policy).kind > RP_MENDED;
}

static rp_result_change absent_case(rp_arena *arena, const json_t *before)
{
    static const char *const keys[] = {"archive", "name", "target", "host",
                                       "device",  "pool", "rank"};
    json_t *result = rp_json_own(arena, rp_result_new());
    for (size_t i = 0; i < RP_COUNT(keys); i++)
        json_object_set(result, keys[i], json_object_get(before, keys[i]));
    rp_result_raise(result, RP_VERDICT_SKIPPED, "this run has no result for it");
    return (rp_result_change){.kind = RP_NEWLY_SKIPPED,
                              .result = result,
                              .absent = true,
                              .before = rp_verdict_name(rp_result_verdict(before))};
}

rp_result_changes rp_find_result_changes(rp_arena *arena, const char *against,
                                         const json_t *earlier, const json_t *later,
                                         rp_policy policy)
{
    RP_SCRATCH(scratch);
    rp_result_changes changes = {.against = against};
    rp_pairing pairing = rp_pair_results(scratch, earlier, later, has_same_outcome, &policy);
    RP_JSON_EACH (now, later)
        *RP_PUSH(arena, changes.list) = compare(arena, pairing.before[now.at], now.value, policy);
    RP_JSON_EACH (before, earlier)
        if (!pairing.has_partner[before.at] && rp_result_is_of_a_case(before.value) &&
            rp_result_verdict(before.value) != RP_VERDICT_SKIPPED)
            *RP_PUSH(arena, changes.list) = absent_case(arena, before.value);
    RP_EACH (change, changes.list)
        changes.of_kind[change->kind]++;
    if (changes.of_kind[RP_NEWLY_FAILING] || changes.of_kind[RP_NEWLY_SKIPPED])
        changes.exit_status = RP_EXIT_FAILED;
    return changes;
}
