#include "bisect/step/experiment.h"

#include "base/text.h"
#include "bisect/environment.h"

#include <stdarg.h>

const rp_held *rp_state_find(rp_state state, const char *buffer)
{
    RP_EACH (held, state)
        if (rp_same_text(held->buffer, buffer)) return held;
    return NULL;
}

const rp_buffer *rp_buffer_named(const rp_program *program, const char *name)
{
    uint64_t index = rp_program_find_buffer(program, name);
    return index == RP_NONE ? NULL : &program->buffers.items[index];
}

rp_program rp_state_apply(rp_arena *arena, rp_state state, const rp_program *program)
{
    rp_program applied = *program;
    applied.buffers.items = NULL;
    applied.buffers.count = applied.buffers.capacity = 0;
    RP_EACH (original, program->buffers) {
        rp_buffer *buffer = RP_PUSH(arena, applied.buffers);
        *buffer = *original;
        const rp_held *held = rp_state_find(state, buffer->name);
        const rp_blob *blob = held ? &held->truth.values->blob : NULL;
        /* Data that is as it was stays a recipe. */
        if (!blob || blob->size != rp_buffer_size(buffer) ||
            (buffer->init && rp_blob_equal(&buffer->init->blob, blob)))
            continue;
        buffer->init = RP_NEW(arena, rp_data, 1);
        buffer->init->blob = *blob;
    }
    return applied;
}

rp_check rp_check_buffer(const rp_buffer *buffer, rp_rule rule, rp_truth truth)
{
    rp_output output = {
        .name = buffer->name,
        .view.range.size = rp_buffer_size(buffer),
        .after = RP_NONE,
        .view.type = buffer->type,
        .view.shape = buffer->shape,
        .rule = rule,
        .expect_buffer = RP_NONE,
    };
    return (rp_check){buffer->name, output, truth};
}

rp_check rp_check_fingerprint(rp_arena *arena, const rp_buffer *buffer, uint64_t hash)
{
    rp_values *values = RP_NEW(arena, rp_values, 1);
    *values = rp_no_values(arena, rp_buffer_size(buffer));
    values->varies = false;
    values->fingerprint = hash;
    return rp_check_buffer(buffer, (rp_rule){.kind = RP_RULE_EXACT}, (rp_truth){.values = values});
}

rp_error *rp_lab_fingerprint(rp_lab *lab, const rp_held *held, uint64_t *out_hash)
{
    rp_contents contents =
        rp_stored_contents(rp_lab_store(lab), &held->truth.values->blob, RP_BYTES);
    return rp_contents_fingerprint(&contents, out_hash);
}

void rp_lab_note(rp_lab *lab, const char *format, ...)
{
    RP_SCRATCH(scratch);
    rp_text_builder builder;
    va_list arguments;
    va_start(arguments, format);
    vfprintf(rp_text_begin(&builder), format, arguments);
    va_end(arguments);
    rp_json_append(lab->result, "evidence", rp_json_text(rp_text_end(scratch, &builder)));
}

typedef struct {
    rp_lab *lab;
    const rp_archive *archive;
} holding;

static void let_go(void *resource)
{
    const holding *self = resource;
    size_t kept = 0;
    RP_EACH (archive, self->lab->archives)
        if (*archive != self->archive) self->lab->archives.items[kept++] = *archive;
    self->lab->archives.count = kept;
}

void rp_lab_hold(rp_lab *lab, rp_arena *arena, rp_archive *archive)
{
    holding *self = RP_NEW(arena, holding, 1);
    *self = (holding){lab, archive};
    *RP_PUSH(lab->arena, lab->archives) = archive;
    if (arena != lab->arena) rp_arena_defer(arena, let_go, self);
}

rp_case rp_lab_case(rp_lab *lab, rp_arena *arena, rp_recording recording)
{
    rp_case it = {
        .arena = arena, .path = lab->it->path, .name = lab->it->name, .recording = recording};
    RP_EACH (archive, lab->archives)
        rp_case_add_archive(&it, *archive);
    return it;
}

rp_store *rp_lab_store(rp_lab *lab)
{
    RP_SCRATCH(scratch);
    rp_case it = rp_lab_case(lab, scratch, (rp_recording){0});
    return rp_case_store(&it);
}

rp_runner rp_lab_runner(const rp_lab *lab, rp_arena *arena, const char *label, const char *target,
                        rp_pairs environment)
{
    rp_engine_options options = lab->subject.engine->options;
    options.targets = (rp_strings){0};
    *RP_PUSH(arena, options.targets) = target;
    rp_engine *engine = rp_engine_new(arena, options);
    return (rp_runner){.label = label,
                       .program = lab->subject.program,
                       .engine = engine,
                       .worker = rp_engine_named(engine).items,
                       .environment = environment};
}

rp_runner rp_lab_reference(const rp_lab *lab)
{
    rp_engine *engine = lab->subject.engine;
    return (rp_runner){.label = "ref",
                       .program = lab->subject.program,
                       .engine = engine,
                       .worker = rp_engine_reference(engine).items};
}

bool rp_runner_is_reference(const rp_runner *runner)
{
    return rp_same_text(runner->worker->name, "ref");
}

static void add_output(rp_arena *arena, rp_recording *recording, rp_check check, uint64_t end)
{
    rp_output *output = RP_PUSH(arena, recording->program.outputs);
    *output = check.output;
    output->view.range.buffer = rp_program_find_buffer(&recording->program, check.buffer);
    output->expect = NULL;
    output->expect_buffer = RP_NONE;
    if (output->after == RP_NONE && end) output->after = end - 1;

    const rp_values *expected = check.truth.values;
    *RP_PUSH(arena, recording->reference) =
        expected && !expected->omitted ? check.truth : (rp_truth){.missing = "an experiment"};
    rp_values *golden = RP_PUSH(arena, recording->goldens.items->outputs);
    *golden = expected ? *expected : rp_no_values(arena, output->view.range.size);
    golden->varies = !expected;
}

static bool applies(const rp_check *check, const rp_experiment *experiment)
{
    uint64_t after = check->output.after;
    return after == RP_NONE || (after >= experiment->first && after < experiment->end);
}

/* A capture's uploads are unpacked ahead of their steps, so those that do not run must go. */
static void drop_idle_uploads(rp_arena *arena, rp_program *program, const rp_experiment *experiment)
{
    program->steps.items =
        rp_copy(arena, program->steps.items, program->steps.count * sizeof(rp_step));
    for (size_t at = 0; at < program->steps.count; at++) {
        rp_step *step = &program->steps.items[at];
        if (step->data && (at < experiment->first || at >= experiment->end))
            *step = (rp_step){.kind = RP_STEP_READ, .from = step->to};
    }
}

/* The whole program stays, so that it compiles to the same code. Its outputs are the checks and
 * then the buffers to keep. */
static rp_recording derive(rp_arena *arena, const rp_runner *runner, const json_t *identity,
                           const rp_experiment *experiment)
{
    rp_recording recording = {.program =
                                  rp_state_apply(arena, experiment->inputs, runner->program)};
    recording.program.outputs.items = NULL;
    recording.program.outputs.count = recording.program.outputs.capacity = 0;
    drop_idle_uploads(arena, &recording.program, experiment);
    rp_golden *golden = RP_PUSH(arena, recording.goldens);
    *golden = (rp_golden){.target = rp_json_get_text(identity, "target"),
                          .kind = rp_json_get_text(identity, "kind")};
    if (runner->stored) golden->binaries = runner->stored->binaries;
    RP_EACH (check, experiment->checks)
        if (applies(check, experiment)) add_output(arena, &recording, *check, experiment->end);
    for (size_t i = 0; i < experiment->keep.count; i++) {
        rp_check kept = rp_check_buffer(rp_buffer_named(runner->program, experiment->keep.items[i]),
                                        (rp_rule){0}, (rp_truth){0});
        kept.output.name = rp_format(arena, "reprise-kept-%zu", i);
        add_output(arena, &recording, kept, experiment->end);
    }
    return recording;
}

static void observe(rp_arena *arena, const rp_recording *trial_archive, rp_strings keep,
                    rp_observation *observation)
{
    size_t checks = trial_archive->program.outputs.count - keep.count;
    observation->golden = trial_archive->goldens.items;
    observation->passed = true;
    RP_JSON_EACH (output, json_object_get(observation->result, "outputs"))
        if (output.at < checks)
            observation->passed &= rp_verdict_passes(rp_result_verdict(output.value));
    for (size_t i = 0; i < keep.count; i++) {
        rp_truth truth = {.values = &observation->golden->outputs.items[checks + i]};
        if (trial_archive->reference.count)
            truth.bound = trial_archive->reference.items[checks + i].bound;
        *RP_PUSH(arena, observation->state) = (rp_held){keep.items[i], truth};
    }
}

rp_error *rp_lab_run(rp_lab *lab, rp_arena *arena, const rp_runner *runner,
                     rp_experiment experiment, rp_observation *out_observation)
{
    RP_SCRATCH(environment);
    /* Workers start when they are first needed, and inherit what is set then. */
    rp_environment_enter(environment, runner->environment);
    const json_t *identity = rp_engine_identify(runner->engine, runner->worker);
    *out_observation = (rp_observation){.result = (json_t *)identity};
    if (rp_json_get_text(identity, "verdict")) return NULL;

    rp_case it = rp_lab_case(lab, arena, derive(arena, runner, identity, &experiment));
    RP_TRY(rp_case_refresh(&it));
    rp_trial_plan plan = experiment.plan;
    plan.repeats = RP_MAX(plan.repeats, 1);
    plan.thorough = plan.bare = true;
    plan.second_poison ^= lab->second_poison;
    plan.stored_binary = runner->stored;
    plan.without_first = experiment.first;
    plan.without_last = runner->program->steps.count - experiment.end;
    rp_outcomes outcomes = {0};
    rp_engine_run(runner->engine, &it, (rp_target_workers){runner->worker, 1}, plan, &outcomes);
    lab->runs++;

    rp_outcome outcome = outcomes.items[0];
    out_observation->result = outcome.result;
    if (rp_result_verdict(outcome.result) == RP_VERDICT_INVALID)
        return rp_fail(RP_INVALID, "%s", rp_json_get_text(outcome.result, "reason"));
    if (!outcome.trial_archive) return NULL;
    if (experiment.keep.count) rp_lab_hold(lab, arena, outcome.trial_archive);
    observe(arena, &outcome.trial_archive->recording, experiment.keep, out_observation);
    return NULL;
}
