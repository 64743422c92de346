#include "against/findings.h"

#include "against/settings.h"
#include "align/flow.h"
#include "program/names.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_KINDS_NAMED = 3 };

static const rp_actions *subject_of(const rp_findings *self)
{
    return &self->stages->sides[RP_SUBJECT];
}

rp_findings rp_findings_new(rp_arena *arena, const rp_stages *stages)
{
    return (rp_findings){arena, stages,
                         RP_NEW(arena, rp_action_outcome, stages->sides[RP_SUBJECT].list.count),
                         .stopped_at = RP_NONE};
}

const char *rp_about_action(const rp_findings *findings, uint64_t action, const char *text)
{
    RP_SCRATCH(scratch);
    const rp_actions *subject = subject_of(findings);
    if (action == RP_NONE) return rp_format(findings->arena, "%s", text);
    return rp_format(findings->arena, "%s: %s",
                     rp_action_text(scratch, subject->program, &subject->list.items[action]), text);
}

void rp_remark_add(const rp_findings *findings, rp_remark *remark, uint64_t action,
                   const char *text)
{
    if (remark->count++) return;
    remark->action = action;
    remark->text = rp_about_action(findings, action, text);
}

void rp_findings_not_covered(rp_findings *findings, uint64_t action, const char *why)
{
    if (action != RP_NONE) findings->outcomes[action].compared = false;
    if (action == RP_NONE || subject_of(findings)->list.items[action].reaches_output)
        rp_remark_add(findings, &findings->uncovered, action,
                      rp_format(findings->arena, "not compared: %s", why));
}

rp_fault rp_fault_of(const rp_findings *findings, uint64_t action, const char *reason,
                     const rp_distance *distance, bool exactly)
{
    return (rp_fault){rp_about_action(findings, action, reason), action,
                      rp_distance_survey(findings->arena, distance, exactly), distance->error,
                      .ratio = distance->ratio};
}

/* An action with no partner is compared through the pairs that read what it makes, or through a
 * read-back that has one. Past `end`, all count as read. */
static const bool *find_read(rp_arena *arena, const rp_findings *self, size_t side, uint64_t end)
{
    const rp_actions *actions = &self->stages->sides[side];
    bool *is_read = RP_NEW(arena, bool, actions->list.count);
    for (size_t i = 0; i < actions->list.count; i++) {
        const rp_action *it = &actions->list.items[i];
        uint64_t stage = self->stages->stage_of_action[side][i];
        is_read[i] =
            stage >= end || self->stages->list.items[stage].is_pair ||
            (it->kind == RP_ACTION_READ && (side == RP_BASELINE || self->outcomes[i].compared ||
                                            rp_output_is_flag(rp_read_of(actions, it))));
    }
    rp_mark_sources(actions, is_read);
    return is_read;
}

/* What a window leaves in memory is an output, whichever call wrote it. */
static bool needs_reader(const rp_actions *actions, const rp_action *action, size_t side)
{
    if (!action->reaches_output) return false;
    return actions->has_other_outputs ? action->is_call || rp_action_computes(action)
                                      : side == RP_SUBJECT && rp_action_computes(action);
}

static void settle_unpaired(rp_findings *self, size_t side, uint64_t end)
{
    RP_SCRATCH(scratch);
    const rp_actions *actions = &self->stages->sides[side];
    const bool *is_read = find_read(scratch, self, side, end);
    RP_EACH (stage, self->stages->list)
        for (uint64_t i = stage->actions[side].first; i < stage->actions[side].end; i++) {
            const rp_action *it = &actions->list.items[i];
            if (is_read[i] || !needs_reader(actions, it, side)) continue;
            if (rp_stage_is_same(self->stages, stage)) break;
            rp_findings_not_covered(self, side == RP_SUBJECT ? i : RP_NONE,
                                    side == RP_SUBJECT
                                        ? "the baseline has nothing to compare its result with"
                                        : rp_format(scratch, "only the baseline has %s",
                                                    rp_action_text(scratch, actions->program, it)));
        }
}

/* What follows a stop may pass only as a loop does: by having been compared in an earlier round. */
static uint64_t settle_rest(rp_findings *self)
{
    RP_SCRATCH(scratch);
    const rp_actions *subject = subject_of(self);
    uint64_t first = self->stages->list.items[self->stopped_at].actions[RP_SUBJECT].first, left = 0;
    rp_names *seen = rp_names_new(scratch);
    for (uint64_t i = 0; i < subject->list.count; i++) {
        const rp_action *it = &subject->list.items[i];
        if (!rp_action_computes(it)) continue;
        const rp_call *call = rp_call_of_action(subject, it);
        const char *key = rp_format(scratch, "%s\n%s", call->name, call->scope);
        if (i < first) rp_names_set(seen, key, it);
        if (i >= first && !rp_names_find(seen, key))
            rp_findings_not_covered(self, i, "it comes only after the two runs have parted");
        left += i >= first;
    }
    return left;
}

static int compare_kinds(const void *a, const void *b)
{
    const rp_call_kind *left = a, *right = b;
    int order = RP_COMPARE(right->changed, left->changed);
    return order ? order : strcmp(left->name, right->name);
}

static rp_call_counts *count_calls(const rp_findings *self)
{
    RP_SCRATCH(scratch);
    const rp_actions *subject = subject_of(self);
    rp_call_counts *counts = RP_NEW(self->arena, rp_call_counts, 1);
    counts->total = subject->program->calls.count;
    rp_names *places = rp_names_new(scratch);
    rp_call_error wrong = {0};
    for (size_t i = 0; i < subject->list.count; i++) {
        const rp_action_outcome *it = &self->outcomes[i];
        uint64_t index = subject->list.items[i].call;
        bool is_wrong = self->fault.reason && self->fault.action == i;
        bool counts_as_checked = is_wrong || it->changed ||
                                 (it->compared && rp_action_computes(&subject->list.items[i]));
        if (index == RP_NONE || !counts_as_checked) continue;
        const rp_call *call = &subject->program->calls.items[index];
        rp_call_kind *kind = rp_call_kind_named(self->arena, counts, places, call->name);
        counts->checked++, kind->checked++;
        counts->wrong += is_wrong, kind->wrong += is_wrong;
        if (is_wrong)
            wrong = (rp_call_error){index, kind->name, rp_format(self->arena, "%s", call->scope),
                                    self->fault.error, self->fault.ratio};
        if (is_wrong || !it->changed) continue;
        counts->changed++, kind->changed++;
        kind->allowance_used = RP_MAX(kind->allowance_used, it->allowance_used);
        *RP_PUSH(scratch, counts->errors) =
            (rp_call_error){index, call->name, call->scope, it->error, it->ratio};
    }
    rp_call_errors_thin(self->arena, &counts->errors);
    if (wrong.name) *RP_PUSH(self->arena, counts->errors) = wrong;
    counts->tensor = self->fault.tensor;
    if (counts->kinds.count)
        qsort(counts->kinds.items, counts->kinds.count, sizeof *counts->kinds.items, compare_kinds);
    return counts;
}

static const char *changes_text(rp_arena *arena, const rp_call_counts *counts, const char *when)
{
    rp_strings names = {0};
    RP_EACH (kind, counts->kinds) {
        if (!kind->changed || names.count > MOST_KINDS_NAMED) break;
        bool is_named = names.count < MOST_KINDS_NAMED;
        *RP_PUSH(arena, names) =
            is_named ? rp_format(arena, "%" PRIu64 " %s", kind->changed, kind->name) : "others";
    }
    bool is_one = counts->changed == 1;
    return rp_format(arena, "%" PRIu64 " %scall%s changed within %s noise (%s)", counts->changed,
                     when, is_one ? "" : "s", is_one ? "its" : "their",
                     rp_join(arena, names, ", "));
}

static void add_remark(rp_arena *arena, rp_remark remark, rp_strings *lines)
{
    if (remark.count == 1) *RP_PUSH(arena, *lines) = remark.text;
    if (remark.count > 1)
        *RP_PUSH(arena, *lines) =
            rp_format(arena, "%s (and %" PRIu64 " more like it)", remark.text, remark.count - 1);
}

static void name_action(const rp_findings *self, uint64_t index, rp_result *result)
{
    if (index == RP_NONE) return;
    const rp_actions *subject = subject_of(self);
    const rp_action *action = &subject->list.items[index];
    rp_result_set_step(result, subject->program, action->last);
    rp_result_set_call(result, subject->program, action->call);
}

static const char *stop_text(rp_arena *arena, rp_findings *self)
{
    const rp_actions *subject = subject_of(self);
    uint64_t first = self->stages->list.items[self->stopped_at].actions[RP_SUBJECT].first;
    if (first == subject->list.count)
        return "the runs then part: the baseline goes on, and this one ends";
    return rp_format(
        arena, "the runs part at %s; the %" PRIu64 " calls from there on were not compared",
        rp_action_text(arena, subject->program, &subject->list.items[first]), settle_rest(self));
}

void rp_findings_conclude(rp_findings *self, const rp_host_view *host, rp_result *result)
{
    RP_SCRATCH(scratch);
    bool fails = self->fault.reason;
    for (size_t side = RP_SIDES; !fails && side--;)
        settle_unpaired(self, side, self->stopped_at);
    const char *stop = self->stopped_at == RP_NONE ? NULL : stop_text(scratch, self);
    result->calls = count_calls(self);

    rp_strings lines = {0};
    if (fails) *RP_PUSH(scratch, lines) = self->fault.reason;
    add_remark(scratch, self->uncovered, &lines);
    if (result->calls->changed)
        *RP_PUSH(scratch, lines) = changes_text(scratch, result->calls, fails ? "earlier " : "");
    add_remark(scratch, self->mended, &lines);
    add_remark(scratch, self->flipped, &lines);
    if (stop) *RP_PUSH(scratch, lines) = stop;
    if (!lines.count && host->first_step != RP_NONE)
        *RP_PUSH(scratch, lines) = "read-backs differ, although no call's values changed";
    if (!fails && host->largest_error > 0)
        *RP_PUSH(scratch, lines) = rp_format(
            scratch, "read-backs of floats differ by up to %.2g%% RMS", 100 * host->largest_error);
    rp_verdict verdict = fails                   ? RP_VERDICT_MISMATCH
                         : self->uncovered.count ? RP_VERDICT_UNCHECKED
                         : lines.count           ? RP_VERDICT_DRIFT
                                                 : RP_VERDICT_IDENTICAL;
    if (verdict > RP_VERDICT_DRIFT)
        name_action(self, fails ? self->fault.action : self->uncovered.action, result);
    rp_result_raise(result, verdict, rp_join(scratch, lines, "\n"));
}
