#include "report/change_list.h"

#include "base/text.h"
#include "collect/pairing.h"
#include "report/terminal.h"

static const char *const LABELS[RP_STILL_PASSES] = {
    [RP_NEWLY_FAILING] = "newly failing",
    [RP_NEWLY_SKIPPED] = "newly skipped",
    [RP_MENDED] = "mended",
    [RP_KNOWN_FAILURE] = "still failing",
    [RP_KNOWN_SKIP] = "still skipped",
};

static const char *describe_before(rp_arena *arena, const rp_result_change *change)
{
    if (change->before == RP_NO_VERDICT) return "no earlier result";
    return rp_format(arena, "was %s%s%s", rp_verdict_name(change->before),
                     change->worse ? "; " : "", change->worse ? change->worse : "");
}

const char *rp_change_note(rp_arena *arena, const rp_result_change *change)
{
    if (change->kind == RP_STILL_PASSES) return NULL;
    return rp_format(arena, "%s (%s)", LABELS[change->kind], describe_before(arena, change));
}

const char *rp_changes_outcome(rp_arena *arena, const rp_run_comparison *changes)
{
    if (!changes->exit_status) return rp_format(arena, "no worse than %s", changes->against);
    return rp_format(arena, "%zu WORSE than %s",
                     changes->of_kind[RP_NEWLY_FAILING].count +
                         changes->of_kind[RP_NEWLY_SKIPPED].count,
                     changes->against);
}

static void print_change(rp_text_report *report, const rp_result_change *change)
{
    RP_SCRATCH(scratch);
    const rp_result *result = change->result;
    rp_strings words = {0};
    *RP_PUSH(scratch, words) =
        rp_format(scratch, "%-9s",
                  change->now == RP_NO_VERDICT ? "absent" : rp_verdict_name(result->verdict));
    if (result->target)
        *RP_PUSH(scratch, words) =
            report->shows_hosts ? rp_result_place(scratch, result) : result->target;
    *RP_PUSH(scratch, words) = result->archive ? result->archive : result->name;
    if (rp_result_is_of_a_case(result))
        *RP_PUSH(scratch, words) = rp_format(scratch, "(%s)", describe_before(scratch, change));
    if (*result->reason) *RP_PUSH(scratch, words) = result->reason;
    rp_print_line(report->out, "  %s", rp_join(scratch, words, "  "));
    if (change->kind != RP_MENDED) rp_text_report_explanation(report, result);
}

void rp_changes_print(rp_text_report *report, const rp_run_comparison *changes)
{
    RP_SCRATCH(scratch);
    for (rp_change_kind kind = 0; kind <= RP_MENDED; kind++) {
        if (!changes->of_kind[kind].count) continue;
        rp_print_coloured(report->out, kind == RP_MENDED ? RP_GREEN : RP_RED, LABELS[kind]);
        rp_print_line(report->out, ":");
        RP_EACH (change, changes->of_kind[kind])
            print_change(report, change);
    }
    rp_strings counts = {0};
    for (rp_change_kind kind = 0; kind < RP_STILL_PASSES; kind++)
        *RP_PUSH(scratch, counts) =
            rp_format(scratch, "%zu %s", changes->of_kind[kind].count, LABELS[kind]);
    rp_print_coloured(report->out, changes->exit_status ? RP_RED : RP_GREEN,
                      rp_changes_outcome(scratch, changes));
    rp_print_line(report->out, ": %s", rp_join(scratch, counts, ", "));
}
