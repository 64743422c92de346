#include "judge/probes.h"

#include <inttypes.h>

/* `ref` repeats itself to the bit, so there only a rule of the user's excuses a change. */
static rp_error *find_change(const rp_judge *judge, rp_output_check *check,
                             const rp_contents *actual, const rp_blob *blob, bool any_change,
                             const char **out_change)
{
    rp_output_check exact = {.output = check->output};
    exact.output.rule = (rp_rule){.kind = RP_RULE_EXACT};
    rp_output_check *held = any_change ? &exact : check;
    RP_TRY(rp_judge_compare(judge, held, &check->first, actual, blob, out_change));
    if (!*out_change) return NULL;
    check->tally = held->tally;
    check->survey = held->survey;
    return NULL;
}

static rp_error *find_unwritten(const rp_judge *judge, rp_output_check *check,
                                const rp_contents *actual)
{
    rp_poisoned_elements *unwritten = &check->maybe_unwritten;
    if (unwritten->count) RP_TRY(rp_poison_search(judge->arena, actual, true, unwritten));
    if (!unwritten->count) return NULL;
    const char *reason =
        rp_format(judge->arena, "%" PRIu64 " of %" PRIu64 " never written, from element %" PRIu64,
                  unwritten->count, actual->size / rp_type_size(actual->type), unwritten->first);
    if (check->tally.bad > unwritten->count)
        reason = rp_format(judge->arena, "%s; in all, %s", reason, check->reason);
    rp_output_check_note_fault(check, reason);
    return NULL;
}

static rp_error *judge_second_poison(const rp_judge *judge, rp_output_check *check,
                                     const rp_contents *actual, const rp_blob *blob)
{
    RP_TRY(find_unwritten(judge, check, actual));
    if (check->fault_found || check->racy) return NULL;
    const char *change = NULL;
    const rp_values *expected = rp_output_check_expected(check);
    if (judge->is_ref && !check->first.omitted) {
        RP_TRY(find_change(judge, check, actual, blob, true, &change));
    } else if (!expected && check->first.omitted) {
        if (check->truth_read_unwritten) rp_output_check_note_fault(check, RP_READ_UNWRITTEN);
    } else if (check->kept.count || check->first.varies ||
               (check->golden && check->golden->varies)) {
        /* Its bits would have moved anyway. */
        return rp_judge_run(judge, check, actual);
    } else if (!rp_verdict_fails(check->verdict)) {
        RP_TRY(rp_judge_compare(judge, check, expected ? expected : &check->first, actual, blob,
                                &change));
    }
    if (change)
        rp_output_check_note_fault(
            check,
            rp_format(judge->arena, RP_READ_UNWRITTEN ": with another poison in it, %s", change));
    return NULL;
}

void rp_probe_note_race(const rp_judge *judge, rp_output_check *check, const char *how)
{
    rp_output_check_note_fault(check, rp_format(judge->arena, "a race, with no atomics: %s", how));
}

static const char *order_text(unsigned probe)
{
    return probe & RP_PROBE_THREADS  ? "the order of threads: in reverse"
           : probe & RP_PROBE_BLOCKS ? "the order of blocks: in reverse"
                                     : "which blocks run at once: in a second run";
}

static rp_error *judge_order(const rp_judge *judge, rp_output_check *check,
                             const rp_contents *actual, const rp_blob *blob, unsigned probe)
{
    bool is_race = probe & RP_PROBE_NO_ATOMICS;
    const char *change = NULL;
    rp_output_check quiet = *check;
    RP_TRY(find_change(judge, is_race ? check : &quiet, actual, blob,
                       is_race && check->output.rule.kind == RP_RULE_DEFAULT, &change));
    if (!change) return NULL;
    const char *text = rp_format(judge->arena, "it depends on %s, %s", order_text(probe), change);
    if (is_race) {
        rp_probe_note_race(judge, check, text);
        return NULL;
    }
    if (!check->doubt) check->doubt = text;
    return rp_contents_measure(judge->arena, actual, judge->writer, judge->store,
                               RP_PUSH(judge->arena, check->reordered));
}

rp_error *rp_probe_judge(const rp_judge *judge, rp_output_check *check, const rp_contents *actual,
                         unsigned probe)
{
    RP_SCRATCH(scratch);
    rp_blob blob;
    RP_TRY(rp_contents_digest(scratch, actual, &check->first.blob, &blob));
    if (rp_blob_equal(&check->first.blob, &blob)) {
        if (probe == RP_PROBE_POISON) check->maybe_unwritten.count = 0;
        return NULL;
    }
    check->moved = true;
    if (probe == RP_PROBE_ALL || probe == RP_PROBE_FILL) return NULL;
    if (probe == RP_PROBE_POISON) return judge_second_poison(judge, check, actual, &blob);
    if (check->fault_found) return NULL;
    /* After this, a change in another probe shows nothing about that probe. */
    if (probe & RP_PROBE_AGAIN) check->racy = true;
    if (check->racy && !(probe & RP_PROBE_AGAIN) && probe & RP_PROBE_NO_ATOMICS) return NULL;
    return judge_order(judge, check, actual, &blob, probe);
}
