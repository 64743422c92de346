#include "judge/rules.h"

#include "base/text.h"
#include "exec/contents.h"
#include "program/load.h"

#include <fnmatch.h>
#include <inttypes.h>
#include <string.h>

rp_error *rp_rule_change_parse(rp_arena *arena, const char *text, rp_rule_change *out_change)
{
    const char *equals = strchr(text, '=');
    if (!equals || equals == text)
        return rp_fail(RP_INVALID, "expected GLOB={...}, such as 'y={type: f32, rtol: 0.01}'");
    *out_change = (rp_rule_change){text, .pattern = rp_copy(arena, text, (size_t)(equals - text))};
    return rp_rule_parse(equals + 1, &out_change->type, &out_change->rule);
}

static rp_error *rescale(rp_store *store, rp_type type, rp_values *values)
{
    if (!values || values->omitted) return NULL;
    const rp_variation *variation = values->variation;
    if (variation && !variation->any_order && variation->type != type) values->variation = NULL;
    rp_contents contents = rp_stored_contents(store, &values->blob, type);
    return rp_contents_scale(&contents, &values->scale);
}

static rp_values *truth_of(const rp_recording *recording, size_t output)
{
    return rp_recording_truth(recording, output).values;
}

static rp_error *retype(rp_arena *arena, rp_type type, rp_store *store, rp_recording *recording,
                        size_t index)
{
    rp_output *output = &recording->program.outputs.items[index];
    if (output->view.type != RP_BYTES)
        return rp_fail(RP_INVALID, "it has a type already, %s", rp_type_name(output->view.type));
    if (output->view.range.size % rp_type_size(type))
        return rp_fail(RP_INVALID, "its %" PRIu64 " bytes are not a whole number of %s",
                       output->view.range.size, rp_type_name(type));
    rp_output_retype(arena, output, type);
    RP_EACH (golden, recording->goldens)
        RP_TRY(rescale(store, type, &golden->outputs.items[index]));
    return rescale(store, type, truth_of(recording, index));
}

static rp_error *check_goldens(rp_store *store, const rp_recording *recording, size_t index)
{
    RP_SCRATCH(scratch);
    const rp_output *output = &recording->program.outputs.items[index];
    const rp_values *truth = truth_of(recording, index);
    if (!truth || truth->omitted) return NULL;
    const rp_bound *bound = recording->reference.items[index].bound;
    rp_criterion criterion;
    RP_TRY(rp_output_criterion(store, output, truth, bound, &criterion));
    RP_EACH (golden, recording->goldens) {
        const rp_values *values = &golden->outputs.items[index];
        if (values->omitted || (values->within_noise && output->rule.kind == RP_RULE_DEFAULT) ||
            golden != rp_recording_find_golden(recording, golden->kind, golden->model))
            continue;
        rp_contents contents = rp_stored_contents(store, &values->blob, output->view.type);
        rp_tally tally;
        RP_TRY(rp_contents_compare(&criterion, bound, store, &truth->blob, &contents, &values->blob,
                                   &tally));
        if (tally.bad)
            return rp_fail(RP_INVALID, "the golden for %s breaks that rule: %s", golden->kind,
                           rp_tally_text(scratch, &criterion, &tally));
    }
    return NULL;
}

static bool is_same_rule(rp_rule a, rp_rule b)
{
    return a.kind == b.kind && a.ulp == b.ulp && a.atol == b.atol && a.rtol == b.rtol &&
           a.rms == b.rms;
}

static void list_program_rules(rp_arena *arena, rp_recording *recording)
{
    while (recording->program_rules.count < recording->program.outputs.count)
        *RP_PUSH(arena, recording->program_rules) = (rp_rule){0};
}

void rp_rules_note_given(rp_arena *arena, rp_recording *recording)
{
    for (size_t i = 0; i < recording->program.outputs.count; i++) {
        rp_rule rule = recording->program.outputs.items[i].rule;
        if (rule.kind == RP_RULE_DEFAULT) continue;
        list_program_rules(arena, recording);
        recording->program_rules.items[i] = rule;
    }
}

static rp_error *change_output(rp_arena *arena, const rp_rule_change *change, rp_store *store,
                               rp_recording *recording, size_t index)
{
    rp_output *output = &recording->program.outputs.items[index];
    rp_type type = change->type;
    if (type == RP_BYTES && output->view.type == RP_BYTES && output->read_as &&
        change->rule.kind > RP_RULE_EXACT) {
        /* One glob may match both scores and tokens. */
        if (!rp_type_is_float(output->read_as->type)) return NULL;
        type = output->read_as->type;
    }
    if (type != RP_BYTES && type != output->view.type)
        RP_TRY(retype(arena, type, store, recording, index));
    if (output->view.type == RP_BYTES && change->rule.kind > RP_RULE_EXACT)
        return rp_fail(RP_INVALID, "it has no type, and a tolerance needs one");
    bool is_new = !is_same_rule(output->rule, change->rule) || change->type != RP_BYTES;
    output->rule = change->rule;
    return is_new ? check_goldens(store, recording, index) : NULL;
}

rp_error *rp_rules_apply(rp_arena *arena, rp_rule_changes changes, rp_store *store,
                         rp_recording *recording)
{
    const rp_program *program = &recording->program;
    /* With no list, a rule that is being replaced is taken to be the program's. */
    bool unlisted = !recording->program_rules.count;
    if (changes.count) list_program_rules(arena, recording);
    for (size_t i = 0; unlisted && i < program->outputs.count; i++)
        RP_EACH (change, changes)
            if (fnmatch(change->pattern, program->outputs.items[i].name, 0) == 0 &&
                !is_same_rule(change->rule, program->outputs.items[i].rule))
                recording->program_rules.items[i] = program->outputs.items[i].rule;
    RP_EACH (change, changes) {
        bool matched = false;
        for (size_t i = 0; i < program->outputs.count; i++) {
            const char *name = program->outputs.items[i].name;
            if (fnmatch(change->pattern, name, 0) != 0) continue;
            matched = true;
            RP_TRY(rp_wrap(change_output(arena, change, store, recording, i),
                           "--rule for output %s", name));
        }
        if (!matched) return rp_fail(RP_INVALID, "--rule: no output matches '%s'", change->pattern);
    }
    return changes.count ? rp_wrap(rp_program_check(program), "--rule") : NULL;
}

rp_error *rp_rules_inherit(rp_arena *arena, const rp_recording *earlier, rp_store *store,
                           rp_recording *recording, rp_strings *out_names)
{
    for (size_t i = 0; i < recording->program.outputs.count; i++) {
        const rp_output *today = &recording->program.outputs.items[i];
        uint64_t index = rp_program_find_output(&earlier->program, today->name);
        if (index == RP_NONE) continue;
        const rp_output *stored = &earlier->program.outputs.items[index];
        rp_rule given =
            earlier->program_rules.count ? earlier->program_rules.items[index] : (rp_rule){0};
        bool was_typed = today->view.type == RP_BYTES && stored->view.type != RP_BYTES &&
                         today->view.range.size == stored->view.range.size;
        bool was_changed = today->view.type == stored->view.type &&
                           !is_same_rule(stored->rule, given) &&
                           !is_same_rule(stored->rule, today->rule);
        bool is_edited = today->rule.kind != RP_RULE_DEFAULT && !is_same_rule(today->rule, given);
        if (is_edited || !(was_typed || was_changed)) continue;
        list_program_rules(arena, recording);
        rp_rule_change change = {.type = stored->view.type, .rule = stored->rule};
        RP_TRY(rp_wrap(change_output(arena, &change, store, recording, i),
                       "the stored rule of output %s", today->name));
        *RP_PUSH(arena, *out_names) = today->name;
    }
    return NULL;
}

void rp_rules_tell_inherited(rp_strings names, rp_result *result)
{
    enum { MOST_NAMED = 4 };
    RP_SCRATCH(scratch);
    if (!names.count) return;
    const char *more = names.count > MOST_NAMED ? " and more" : "";
    names.count = RP_MIN(names.count, MOST_NAMED);
    rp_result_warn(result,
                   "the archive's own rule still holds for %s%s; record with --rule '%s={}' to go "
                   "back to the default",
                   rp_join(scratch, names, ", "), more, names.items[0]);
}

rp_error *rp_rules_adopt(const rp_program *today, rp_store *store, rp_recording *recording)
{
    for (size_t i = 0; i < today->outputs.count; i++) {
        rp_output *output = &recording->program.outputs.items[i];
        rp_rule *old = &output->rule, rule = today->outputs.items[i].rule;
        if (is_same_rule(rule, *old)) continue;
        *old = rule;
        RP_TRY(
            rp_wrap(check_goldens(store, recording, i), "output %s has a new rule", output->name));
    }
    return NULL;
}
