#include "collect/run_comparison.h"

#include "collect/pairing.h"
#include "program/names.h"

#include <inttypes.h>

static bool passes(const rp_result *result, rp_policy policy)
{
    return rp_verdict_passes(result->verdict) && rp_result_grade(result, policy) == RP_PASSED;
}

static bool is_untested(const rp_result *result)
{
    return !rp_verdict_passes(result->verdict) && !rp_verdict_fails(result->verdict);
}

static const char *how_output_is_worse(rp_arena *arena, const rp_output_result *before,
                                       const rp_output_result *now)
{
    const char *name = now->name;
    if (!before || now->verdict > before->verdict)
        return rp_format(arena, "output %s is now %s", name, rp_verdict_name(now->verdict));
    /* The counts of an output that varies go up and down by chance. */
    if (before->varies) return NULL;
    if (now->varies) return rp_format(arena, "output %s now varies", name);
    if (now->bad > before->bad)
        return rp_format(arena, "output %s had %" PRIu64 " bad elements, and has %" PRIu64, name,
                         before->bad, now->bad);
    return now->bad_nan > before->bad_nan ? rp_format(arena, "output %s has more NaNs", name)
                                          : NULL;
}

/* NULL if it gets as far as it did, and no output is worse. */
static const char *how_worse(rp_arena *arena, const rp_result *before, const rp_result *now,
                             rp_policy policy)
{
    if (now->cause == RP_CAUSE_COMPILE_ERROR && before->cause != RP_CAUSE_COMPILE_ERROR)
        return "it now fails to compile";
    RP_SCRATCH(scratch);
    rp_names *by_name = rp_names_new(scratch);
    RP_EACH (output, before->outputs)
        rp_names_set(by_name, output->name, output);
    RP_EACH (output, now->outputs) {
        if (policy.exact ? output->verdict == RP_VERDICT_IDENTICAL
                         : rp_verdict_passes(output->verdict))
            continue;
        const char *how = how_output_is_worse(arena, rp_names_find(by_name, output->name), output);
        if (how) return how;
    }
    if (before->step == RP_NONE || now->step >= before->step) return NULL;
    return rp_format(arena, "it failed at step %" PRIu64 ", and fails at step %" PRIu64,
                     before->step, now->step);
}

/* Whether both fall short in the same way, going by their verdicts. A run that was cut short says
 * nothing of its case, so it neither is known nor makes anything known. */
static bool verdict_is_known(const rp_result *before, const rp_result *now, rp_policy policy)
{
    return before && !before->unfinished && !now->unfinished && !passes(before, policy) &&
           rp_result_grade(before, policy) == rp_result_grade(now, policy) &&
           is_untested(before) == is_untested(now) && now->verdict <= before->verdict;
}

static rp_result_change compare(rp_arena *arena, const rp_result *before, const rp_result *now,
                                rp_policy policy)
{
    rp_result_change change = {.before = before ? before->verdict : RP_NO_VERDICT,
                               .now = now->verdict};
    if (passes(now, policy)) {
        bool mended = before && !passes(before, policy) && !before->unfinished;
        change.kind = mended ? RP_MENDED : RP_STILL_PASSES;
        return change;
    }
    bool known = verdict_is_known(before, now, policy);
    /* A case that was skipped had no outputs, so it is no worse for having unchecked ones. */
    if (known && before->verdict != RP_VERDICT_SKIPPED)
        change.worse = how_worse(arena, before, now, policy);
    bool fails = rp_result_grade(now, policy) >= RP_BAD_INPUT;
    if (known && !change.worse)
        change.kind = fails ? RP_KNOWN_FAILURE : RP_KNOWN_SKIP;
    else
        change.kind = fails ? RP_NEWLY_FAILING : RP_NEWLY_SKIPPED;
    return change;
}

static bool has_same_outcome(const rp_result *before, const rp_result *now, const void *policy)
{
    RP_SCRATCH(scratch);
    return compare(scratch, before, now, *(const rp_policy *)policy).kind > RP_MENDED;
}

static void add_change(rp_arena *arena, rp_run_comparison *self, rp_result_change change,
                       rp_result *result, uint64_t index)
{
    change.result = result;
    change.index = index;
    change.archive = result->archive;
    change.name = result->name;
    change.target = result->target;
    change.host = result->host;
    *RP_PUSH(arena, self->list) = change;
    *RP_PUSH(arena, self->of_kind[change.kind]) = change;
}

static void add_absent_case(rp_arena *arena, rp_run_comparison *self, const rp_result *before)
{
    rp_result *result = rp_result_new(arena);
    result->archive = before->archive;
    result->name = before->name;
    result->target = before->target;
    result->host = before->host;
    result->device = before->device;
    result->pool = before->pool;
    result->rank = before->rank;
    rp_result_raise(result, RP_VERDICT_SKIPPED, "this run has no result for it");
    rp_result_change change = {
        .kind = RP_NEWLY_SKIPPED, .before = before->verdict, .now = RP_NO_VERDICT};
    add_change(arena, self, change, result, RP_NONE);
}

rp_run_comparison rp_compare_runs(rp_arena *arena, const char *against, rp_results earlier,
                                  rp_results later, rp_policy policy)
{
    RP_SCRATCH(scratch);
    rp_run_comparison self = {.against = against};
    rp_pairing pairing = rp_pair_results(scratch, earlier, later, has_same_outcome, &policy);
    for (size_t i = 0; i < later.count; i++)
        add_change(arena, &self, compare(arena, pairing.before[i], later.items[i], policy),
                   later.items[i], i);
    for (size_t i = 0; i < earlier.count; i++)
        if (!pairing.has_partner[i] && rp_result_is_of_a_case(earlier.items[i]) &&
            earlier.items[i]->verdict != RP_VERDICT_SKIPPED)
            add_absent_case(arena, &self, earlier.items[i]);
    if (self.of_kind[RP_NEWLY_FAILING].count || self.of_kind[RP_NEWLY_SKIPPED].count)
        self.exit_status = RP_EXIT_FAILED;
    return self;
}
