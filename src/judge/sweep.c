#include "judge/sweep.h"

#include "base/text.h"
#include "tensor/element.h"

#include <inttypes.h>
#include <string.h>

/* No table is longer than a chunk. */
static rp_error *merge_rows(void *total, size_t chunk, const void *data, size_t size)
{
    (void)chunk;
    const rp_sweep_row *rows = data;
    *(rp_sweep_row *)total = rows[0];
    for (size_t i = 1; i < size / sizeof *rows; i++)
        rp_sweep_merge(total, &rows[i]);
    return NULL;
}

static uint64_t worst_argument(const rp_output_check *check, unsigned argument)
{
    const rp_sweep *sweep = check->sweep;
    return rp_sweep_argument(8 * (unsigned)rp_type_size(sweep->what.type), sweep->inputs,
                             check->swept.worst_case, argument);
}

static const char *value_text(rp_arena *arena, rp_type type, uint64_t bits)
{
    return rp_format(arena, "%s (%s)", rp_element_text(arena, type, &bits),
                     rp_element_bits(arena, type, &bits));
}

static const char *describe(rp_arena *arena, const rp_output_check *check, bool failed)
{
    const rp_sweep *sweep = check->sweep;
    const rp_sweep_row *total = &check->swept;
    rp_type type = sweep->what.type;
    const char *text = rp_format(arena, "%" PRIu64 " of %" PRIu64 " beyond %" PRIu64 " ULP",
                                 total->failures, sweep->cases, sweep->what.ulp);
    if (!total->max_ulp) return rp_format(arena, "%s; all correctly rounded", text);
    rp_strings arguments = {0};
    for (unsigned k = 0; k < sweep->what.arity; k++)
        *RP_PUSH(arena, arguments) = value_text(arena, type, worst_argument(check, k));
    text = rp_format(
        arena, "%s; %s at %s", text,
        total->max_ulp == UINT64_MAX
            ? rp_format(arena, "%" PRIu64 " NaN against a number, first", total->nan_failures)
            : rp_format(arena, "the worst is %" PRIu64 " ULP,", total->max_ulp),
        rp_join(arena, arguments, ", "));
    if (!failed) return text;
    return rp_format(arena, "%s: expected %s, actual %s", text,
                     value_text(arena, type, total->worst_expected),
                     value_text(arena, type, total->worst_actual));
}

static rp_error *note_drift(rp_arena *arena, rp_store *store, rp_output_check *check)
{
    if (check->golden->omitted) return NULL;
    rp_sweep_row before;
    rp_contents golden = rp_stored_contents(store, &check->golden->blob, RP_U64);
    RP_TRY(rp_contents_visit(&golden, merge_rows, &before));
    if (before.max_ulp != check->swept.max_ulp)
        check->drift = check->swept.max_ulp < before.max_ulp ? RP_DRIFT_NEARER : RP_DRIFT_FURTHER;
    check->reason = rp_format(arena, "%s; the golden's worst was %" PRIu64 " ULP", check->reason,
                              before.max_ulp);
    return NULL;
}

rp_error *rp_judge_sweep(rp_arena *arena, rp_store *store, rp_output_check *check,
                         const rp_contents *table, bool stable, bool identical)
{
    if (check->verdict == RP_VERDICT_MISMATCH) return NULL;
    RP_TRY(rp_contents_visit(table, merge_rows, &check->swept));
    /* A stored table may have been counted under a wider rule. */
    bool failed = check->swept.failures || check->swept.max_ulp > check->sweep->what.ulp;
    if (failed) check->swept.failures = RP_MAX(check->swept.failures, 1);
    rp_verdict verdict = failed                            ? RP_VERDICT_MISMATCH
                         : stable && !identical            ? RP_VERDICT_DRIFT
                         : identical || check->makes_truth ? RP_VERDICT_IDENTICAL
                                                           : RP_VERDICT_CLOSE;
    if (verdict < check->verdict) return NULL;
    check->verdict = verdict;
    check->reason = describe(arena, check, failed);
    return verdict == RP_VERDICT_DRIFT ? note_drift(arena, store, check) : NULL;
}

void rp_sweep_report(rp_arena *arena, const rp_output_check *check, rp_output_result *entry)
{
    const rp_sweep *sweep = check->sweep;
    const rp_sweep_row *total = &check->swept;
    rp_type type = sweep->what.type;
    rp_difference difference = {.index = total->worst_case};
    memcpy(difference.expected, &total->worst_expected, sizeof total->worst_expected);
    memcpy(difference.actual, &total->worst_actual, sizeof total->worst_actual);
    entry->worst = rp_bad_element_new(arena, type, &difference);
    for (unsigned k = 0; k < sweep->what.arity; k++) {
        uint64_t bits = worst_argument(check, k);
        *RP_PUSH(arena, entry->worst->inputs) = rp_element_text(arena, type, &bits);
        *RP_PUSH(arena, entry->worst->input_bits) = rp_element_bits(arena, type, &bits);
    }
    entry->is_sweep = true;
    entry->cases = sweep->cases;
    entry->allowed_ulp = sweep->what.ulp;
    entry->max_ulp = total->max_ulp;
    entry->bad = total->failures;
    entry->bad_nan = total->nan_failures;
    if (total->failures) entry->first_bad = total->first_failure;
}
