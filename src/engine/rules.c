#include "engine/rules.h"

#include "engine/contents.h"
#include "program/load.h"

#include <fnmatch.h>
#include <inttypes.h>
#include <string.h>

rp_error *rp_rule_change_parse(rp_arena *arena, const char *text, rp_rule_change *out_change)
{
    const char *equals = strchr(text, '=');
    if (!equals || equals == text)
        return rp_fail(RP_INVALID, "expected GLOB={...}, such as 'y={type: f32, rtol: 0.01}'");
    *out_change = (rp_rule_change){.pattern = rp_copy(arena, text, (size_t)(equals - text))};
    return rp_rule_parse(equals + 1, &out_change->type, &out_change->rule);
}

static rp_error *rescale(rp_store *store, rp_type type, rp_values *values)
{
    RP_SCRATCH(scratch);
    if (!values || values->omitted) return NULL;
    rp_contents contents = rp_stored_contents(store, &values->blob, type);
    rp_values measured;
    RP_TRY(rp_contents_measure(scratch, &contents, NULL, NULL, &measured));
    values->scale = measured.scale;
    return NULL;
}

static rp_values *truth_of(const rp_recording *recording, size_t output)
{
    return recording->reference.count ? recording->reference.items[output].values : NULL;
}

static rp_error *retype(rp_arena *arena, rp_type type, rp_store *store, rp_recording *recording,
                        size_t index)
{
    rp_output *output = &recording->program.outputs.items[index];
    if (output->type != RP_BYTES)
        return rp_fail(RP_INVALID, "it has a type already, %s", rp_type_name(output->type));
    if (output->range.size % rp_type_size(type))
        return rp_fail(RP_INVALID, "its %" PRIu64 " bytes are not a whole number of %s",
                       output->range.size, rp_type_name(type));
    output->type = type;
    output->shape = (rp_shape){0};
    *RP_PUSH(arena, output->shape) = output->range.size / rp_type_size(type);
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
    rp_criterion criterion = rp_output_criterion(output, truth, bound);
    RP_EACH (golden, recording->goldens) {
        const rp_values *values = &golden->outputs.items[index];
        if (values->omitted ||
            golden != rp_recording_find_golden(recording, golden->kind, golden->model))
            continue;
        rp_contents contents = rp_stored_contents(store, &values->blob, output->type);
        rp_tally tally;
        RP_TRY(rp_contents_compare(&criterion, bound, store, &truth->blob, &contents, &values->blob,
                                   &tally));
        if (tally.bad)
            return rp_fail(RP_INVALID, "the golden for %s breaks that rule: %s", golden->kind,
                           rp_tally_text(scratch, &criterion, &tally));
    }
    return NULL;
}

static rp_error *change_output(rp_arena *arena, const rp_rule_change *change, rp_store *store,
                               rp_recording *recording, size_t index)
{
    rp_output *output = &recording->program.outputs.items[index];
    if (change->type != RP_BYTES && change->type != output->type)
        RP_TRY(retype(arena, change->type, store, recording, index));
    if (output->type == RP_BYTES && change->rule.kind > RP_RULE_EXACT)
        return rp_fail(RP_INVALID, "it has no type, and a tolerance needs one");
    output->rule = change->rule;
    return check_goldens(store, recording, index);
}

rp_error *rp_rules_apply(rp_arena *arena, rp_rule_changes changes, rp_store *store,
                         rp_recording *recording)
{
    const rp_program *program = &recording->program;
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

rp_error *rp_rules_adopt(const rp_program *today, rp_store *store, rp_recording *recording)
{
    for (size_t i = 0; i < today->outputs.count; i++) {
        rp_output *output = &recording->program.outputs.items[i];
        rp_rule *old = &output->rule, rule = today->outputs.items[i].rule;
        if (rule.kind == old->kind && rule.ulp == old->ulp && rule.atol == old->atol &&
            rule.rtol == old->rtol && rule.rms == old->rms)
            continue;
        *old = rule;
        RP_TRY(
            rp_wrap(check_goldens(store, recording, i), "output %s has a new rule", output->name));
    }
    return NULL;
}
