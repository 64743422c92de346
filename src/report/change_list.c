#include "report/change_list.h"

#include "base/text.h"
#include "collect/pairing.h"
#include "report/terminal.h"

static const struct {
    const char *key, *label;
} KINDS[RP_STILL_PASSES] = {
    [RP_NEWLY_FAILING] = {"newly_failing", "newly failing"},
    [RP_NEWLY_SKIPPED] = {"newly_skipped", "newly skipped"},
    [RP_MENDED] = {"mended", "mended"},
    [RP_KNOWN_FAILURE] = {"still_failing", "still failing"},
    [RP_KNOWN_SKIP] = {"still_skipped", "still skipped"},
};

static const char *describe_before(rp_arena *arena, const rp_result_change *change)
{
    if (!change->before) return "no earlier result";
    return rp_format(arena, "was %s%s%s", change->before, change->worse ? "; " : "",
                     change->worse ? change->worse : "");
}

const char *rp_change_note(rp_arena *arena, const rp_result_change *change)
{
    if (change->kind == RP_STILL_PASSES) return NULL;
    return rp_format(arena, "%s (%s)", KINDS[change->kind].label, describe_before(arena, change));
}

const char *rp_changes_outcome(rp_arena *arena, const rp_result_changes *changes)
{
    if (!changes->exit_status) return rp_format(arena, "no worse than %s", changes->against);
    return rp_format(arena, "%zu WORSE than %s",
                     changes->of_kind[RP_NEWLY_FAILING] + changes->of_kind[RP_NEWLY_SKIPPED],
                     changes->against);
}

static void print_change(rp_text_report *report, const rp_result_change *change)
{
    RP_SCRATCH(scratch);
    const json_t *result = change->result;
    const char *target = rp_json_get_text(result, "target");
    const char *archive = rp_json_get_text(result, "archive");
    const char *reason = rp_json_get_text(result, "reason");
    rp_strings words = {0};
    *RP_PUSH(scratch, words) = rp_format(
        scratch, "%-9s", change->absent ? "absent" : rp_verdict_name(rp_result_verdict(result)));
    if (target)
        *RP_PUSH(scratch, words) = report->shows_hosts ? rp_result_place(scratch, result) : target;
    *RP_PUSH(scratch, words) = archive ? archive : rp_json_get_text(result, "name");
    if (rp_result_is_of_a_case(result))
        *RP_PUSH(scratch, words) = rp_format(scratch, "(%s)", describe_before(scratch, change));
    if (reason && *reason) *RP_PUSH(scratch, words) = reason;
    rp_print_line(report->out, "  %s", rp_join(scratch, words, "  "));
    if (change->kind != RP_MENDED) rp_text_report_explanation(report, result);
}

void rp_changes_print(rp_text_report *report, const rp_result_changes *changes)
{
    RP_SCRATCH(scratch);
    for (rp_change_kind kind = 0; kind <= RP_MENDED; kind++) {
        if (!changes->of_kind[kind]) continue;
        rp_print_coloured(report->out, kind == RP_MENDED ? RP_GREEN : RP_RED, KINDS[kind].label);
        rp_print_line(report->out, ":");
        RP_EACH (change, changes->list)
            if (change->kind == kind) print_change(report, change);
    }
    rp_strings counts = {0};
    for (rp_change_kind kind = 0; kind < RP_STILL_PASSES; kind++)
        *RP_PUSH(scratch, counts) =
            rp_format(scratch, "%zu %s", changes->of_kind[kind], KINDS[kind].label);
    rp_print_coloured(report->out, changes->exit_status ? RP_RED : RP_GREEN,
                      rp_changes_outcome(scratch, changes));
    rp_print_line(report->out, ": %s", rp_join(scratch, counts, ", "));
}

static json_t *change_json(const rp_result_change *change, size_t index)
{
    static const char *const keys[] = {"archive", "name", "target", "host"};
    json_t *entry = json_object();
    for (size_t i = 0; i < RP_COUNT(keys); i++)
        rp_json_set_text(entry, keys[i], rp_json_get_text(change->result, keys[i]));
    rp_json_set_text(entry, "before", change->before);
    rp_json_set_text(entry, "now",
                     change->absent ? NULL : rp_verdict_name(rp_result_verdict(change->result)));
    if (change->worse) rp_json_set_text(entry, "worse", change->worse);
    if (!change->absent) rp_json_set_count(entry, "result", index);
    return entry;
}

json_t *rp_changes_json(const rp_result_changes *changes)
{
    json_t *all = json_pack("{so}", "against", rp_json_text(changes->against));
    for (rp_change_kind kind = 0; kind < RP_STILL_PASSES; kind++)
        json_object_set_new(all, KINDS[kind].key, json_array());
    RP_EACH (change, changes->list)
        if (change->kind != RP_STILL_PASSES)
            rp_json_append(all, KINDS[change->kind].key,
                           change_json(change, (size_t)(change - changes->list.items)));
    return all;
}
