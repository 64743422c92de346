#include "workflow/against.h"

#include "base/text.h"
#include "exec/contents.h"
#include "program/describe.h"
#include "workflow/record.h"
#include "workflow/replay.h"

static rp_error *check_form(const char *what, const char *name, rp_type type, rp_shape shape,
                            rp_type recorded_type, rp_shape recorded_shape)
{
    RP_SCRATCH(scratch);
    if (type == recorded_type && rp_shape_equal(shape, recorded_shape)) return NULL;
    return rp_fail(RP_INVALID, "%s %s is %s in the archive, but %s in the program", what, name,
                   rp_tensor_text(scratch, recorded_type, recorded_shape),
                   rp_tensor_text(scratch, type, shape));
}

static rp_error *take_inputs(rp_program *program, const rp_program *recorded)
{
    RP_EACH (buffer, program->buffers) {
        uint64_t index = rp_program_find_buffer(recorded, buffer->name);
        if (index == RP_NONE || !recorded->buffers.items[index].init) continue;
        const rp_buffer *input = &recorded->buffers.items[index];
        RP_TRY(check_form("input", buffer->name, buffer->type, buffer->shape, input->type,
                          input->shape));
        if (buffer->init) buffer->init = input->init;
    }
    return NULL;
}

static rp_error *take_output(rp_arena *arena, const rp_output *output, const rp_recording *recorded,
                             rp_recording *recording)
{
    uint64_t index = rp_program_find_output(&recorded->program, output->name);
    rp_truth truth = {.missing = "the archive has no such output"};
    if (index != RP_NONE) {
        const rp_output *old = &recorded->program.outputs.items[index];
        RP_TRY(check_form("output", output->name, output->view.type, output->view.shape,
                          old->view.type, old->view.shape));
        truth = recorded->reference.count ? recorded->reference.items[index]
                                          : (rp_truth){.missing = "none was recorded"};
    }
    *RP_PUSH(arena, recording->reference) = truth;
    for (size_t i = 0; i < recording->goldens.count; i++)
        *RP_PUSH(arena, recording->goldens.items[i].outputs) =
            index == RP_NONE ? rp_no_values(arena, output->view.range.size)
                             : recorded->goldens.items[i].outputs.items[index];
    return NULL;
}

/* An edited kernel is timed against the old one; a step of another name or kind is not. */
static bool has_same_steps(const rp_program *program, const rp_program *recorded)
{
    RP_SCRATCH(scratch);
    bool same = program->steps.count == recorded->steps.count;
    for (size_t i = 0; same && i < program->steps.count; i++)
        same = rp_same_text(rp_step_text(scratch, program, i), rp_step_text(scratch, recorded, i));
    return same;
}

static rp_error *pair_up(rp_arena *arena, const rp_recording *recorded, rp_recording *recording)
{
    rp_program *program = &recording->program;
    if (!program->wave) program->wave = recorded->program.wave;
    RP_TRY(take_inputs(program, &recorded->program));
    RP_TRY(rp_rules_inherit(arena, recorded, NULL, recording, &(rp_strings){0}));
    RP_EACH (output, recorded->program.outputs)
        if (rp_program_find_output(program, output->name) == RP_NONE)
            return rp_fail(RP_INVALID, "its output %s is not one of the program's", output->name);
    /* Fingerprints and binaries are those of other code. */
    RP_EACH (golden, recorded->goldens)
        *RP_PUSH(arena, recording->goldens) = (rp_golden){.target = golden->target,
                                                          .kind = golden->kind,
                                                          .model = golden->model,
                                                          .recorded = golden->recorded,
                                                          .repeats = golden->repeats,
                                                          .stack = golden->stack};
    if (has_same_steps(program, &recorded->program))
        for (size_t i = 0; i < recording->goldens.count; i++)
            recording->goldens.items[i].timings = recorded->goldens.items[i].timings;
    RP_EACH (output, program->outputs)
        RP_TRY(take_output(arena, output, recorded, recording));
    return NULL;
}

rp_error *rp_against_prepare(rp_arena *arena, rp_engine *engine, const rp_planned *planned,
                             const char *path, rp_case *it)
{
    if (planned->unreadable) return rp_fail(RP_INVALID, "%s", planned->unreadable);
    RP_TRY(rp_case_open(arena, path, it));
    rp_recording today = {0};
    rp_store *store;
    RP_TRY(rp_planned_load(arena, planned, it->recording.program.sizes, rp_engine_capacity(engine),
                           &today.program, &store));
    RP_TRY(rp_wrap(pair_up(arena, &it->recording, &today), "%s", path));
    it->recording = today;
    it->baseline = &it->archives.items[0]->recording.program;
    store->next = rp_case_store(it);
    return rp_wrap(rp_case_pack(it, store), "%s", path);
}

/* A renamed input is seeded by its new name, and every output then differs for no visible cause. */
static void warn_of_new_inputs(const rp_case *it, rp_result *result)
{
    if (result->verdict != RP_VERDICT_MISMATCH) return;
    const rp_program *recorded = &it->archives.items[0]->recording.program;
    RP_EACH (buffer, it->recording.program.buffers)
        if (buffer->init && rp_program_find_buffer(recorded, buffer->name) == RP_NONE)
            rp_result_warn(result, "the archive has no input %s, so its values are today's",
                           buffer->name);
}

/* All that `check` does. A result of that stands where it is the worse failure, and a `ref` that
 * nobody named is listed only if it fails. */
static rp_outcomes check_too(rp_engine *engine, const rp_planned *planned, const rp_case *it,
                             rp_outcomes against)
{
    rp_target_workers devices = rp_engine_devices(engine);
    /* A second crash or hang would only cost time. */
    for (size_t i = engine->ref_named; i < against.count; i++)
        if (against.items[i].result->verdict >= RP_VERDICT_ERROR) devices.count = 0;
    rp_outcomes checked = rp_check_as_recorded(it->arena, engine, planned,
                                               &it->archives.items[0]->recording, devices);
    rp_outcomes merged = {0};
    size_t implied = checked.items->result->implied;
    RP_EACH (outcome, checked)
        outcome->result->archive = it->path;
    if (implied && rp_verdict_fails(checked.items->result->verdict))
        *RP_PUSH(it->arena, merged) = checked.items[0];
    for (size_t i = 0; i < against.count; i++) {
        rp_outcome *outcome = RP_PUSH(it->arena, merged);
        *outcome = against.items[i];
        rp_result *other = implied + i < checked.count ? checked.items[implied + i].result : NULL;
        rp_verdict verdict = other ? other->verdict : RP_VERDICT_IDENTICAL;
        if (rp_verdict_fails(verdict) && verdict > outcome->result->verdict)
            outcome->result = other;
    }
    rp_result *last = merged.count ? merged.items[merged.count - 1].result : NULL;
    if (last && last != checked.items->result)
        rp_strings_extend(it->arena, &last->warnings, checked.items->result->warnings);
    return merged;
}

rp_outcomes rp_check_against(rp_arena *arena, rp_engine *engine, const rp_planned *planned,
                             const char *path)
{
    rp_outcomes outcomes = {0};
    rp_case it = {.arena = arena, .path = path};
    rp_error *error = rp_against_prepare(arena, engine, planned, path, &it);
    it.name = planned->name;
    if (error) return rp_engine_refuse_named(engine, &it, error);
    /* A check, since today's rules may be tighter than those that the golden passed. */
    rp_trial_plan plan = {.repeats = RP_MAX(engine->options.repeats, 1),
                          .mode = RP_TRIAL_CHECK,
                          .max_slowdown = engine->options.max_slowdown};
    rp_engine_run(engine, &it, rp_engine_named(engine), plan, &outcomes);
    RP_EACH (outcome, outcomes) {
        warn_of_new_inputs(&it, outcome->result);
        rp_doubt_missing_gpu(engine, &it.recording, outcome->result);
    }
    return check_too(engine, planned, &it, outcomes);
}
