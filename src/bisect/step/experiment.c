#include "bisect/step/experiment.h"

#include "base/text.h"

const rp_saved_buffer *rp_snapshot_find(rp_snapshot snapshot, const char *buffer)
{
    RP_EACH (saved, snapshot)
        if (rp_same_text(saved->buffer, buffer)) return saved;
    return NULL;
}

const rp_buffer *rp_buffer_named(const rp_program *program, const char *name)
{
    uint64_t index = rp_program_find_buffer(program, name);
    return index == RP_NONE ? NULL : &program->buffers.items[index];
}

rp_program rp_snapshot_apply(rp_arena *arena, rp_snapshot snapshot, const rp_program *program)
{
    rp_program applied = *program;
    applied.buffers.capacity = program->buffers.count;
    RP_UNSHARE(arena, applied.buffers);
    RP_EACH (buffer, applied.buffers) {
        const rp_saved_buffer *saved = rp_snapshot_find(snapshot, buffer->name);
        const rp_blob *blob = saved ? &saved->truth.values->blob : NULL;
        /* Data that is as it was stays a recipe. */
        if (!blob || blob->size != rp_buffer_size(buffer) ||
            (buffer->init && rp_blob_equal(&buffer->init->blob, blob)))
            continue;
        buffer->init = RP_NEW(arena, rp_data, 1);
        buffer->init->blob = *blob;
    }
    return applied;
}

rp_strings rp_expected_buffers(rp_arena *arena, rp_expectations outputs)
{
    rp_strings names = {0};
    RP_EACH (expected, outputs)
        *RP_PUSH(arena, names) = expected->buffer;
    return names;
}

rp_expectation rp_expect_buffer(const rp_buffer *buffer, rp_rule rule, rp_truth truth)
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
    return (rp_expectation){buffer->name, output, truth};
}

rp_expectation rp_expect_fingerprint(rp_arena *arena, const rp_buffer *buffer, uint64_t hash)
{
    rp_values *values = RP_NEW(arena, rp_values, 1);
    *values = rp_no_values(arena, rp_buffer_size(buffer));
    values->varies = false;
    values->fingerprint = hash;
    return rp_expect_buffer(buffer, (rp_rule){.kind = RP_RULE_EXACT}, (rp_truth){.values = values});
}

rp_error *rp_search_fingerprint(rp_step_search *search, rp_truth truth, uint64_t *out_hash)
{
    rp_contents stored = rp_stored_contents(rp_search_store(search), &truth.values->blob, RP_BYTES);
    return rp_contents_fingerprint(&stored, out_hash);
}

typedef struct {
    rp_step_search *search;
    const rp_archive *archive;
} added_archive;

static void remove_archive(void *resource)
{
    const added_archive *self = resource;
    size_t kept = 0;
    RP_EACH (archive, self->search->archives)
        if (*archive != self->archive) self->search->archives.items[kept++] = *archive;
    self->search->archives.count = kept;
}

void rp_search_add_archive(rp_step_search *search, rp_arena *arena, rp_archive *archive)
{
    added_archive *self = RP_NEW(arena, added_archive, 1);
    *self = (added_archive){search, archive};
    *RP_PUSH(search->arena, search->archives) = archive;
    if (arena != search->arena) rp_arena_defer(arena, remove_archive, self);
}

rp_case rp_search_case(rp_step_search *search, rp_arena *arena, rp_recording recording)
{
    rp_case it = {
        .arena = arena, .path = search->it->path, .name = search->it->name, .recording = recording};
    RP_EACH (archive, search->archives)
        rp_case_add_archive(&it, *archive);
    return it;
}

rp_store *rp_search_store(rp_step_search *search)
{
    RP_SCRATCH(scratch);
    rp_case it = rp_search_case(search, scratch, (rp_recording){0});
    return rp_case_store(&it);
}

rp_run_config rp_config_new(const rp_step_search *search, rp_arena *arena, const char *label,
                            const char *target, rp_pairs environment)
{
    rp_engine_options options = search->subject.engine->options;
    options.targets = (rp_strings){0};
    *RP_PUSH(arena, options.targets) = target;
    options.worker.environment = environment;
    rp_engine *engine = rp_engine_new(arena, options);
    return (rp_run_config){label, search->subject.program, engine,
                           .worker = rp_engine_named(engine).items};
}

bool rp_config_is_ref(const rp_run_config *config)
{
    return rp_same_text(config->worker->name, "ref");
}

static void add_output(rp_arena *arena, rp_recording *recording, rp_expectation expected,
                       uint64_t end)
{
    rp_output *output = RP_PUSH(arena, recording->program.outputs);
    *output = expected.output;
    output->view.range.buffer = rp_program_find_buffer(&recording->program, expected.buffer);
    output->expect = NULL;
    output->expect_buffer = RP_NONE;
    if (output->after == RP_NONE && end) output->after = end - 1;

    const rp_values *values = expected.truth.values;
    *RP_PUSH(arena, recording->reference) =
        values && !values->omitted ? expected.truth : (rp_truth){.missing = "an experiment"};
    rp_values *golden = RP_PUSH(arena, recording->goldens.items->outputs);
    *golden = values ? *values : rp_no_values(arena, output->view.range.size);
    golden->varies = !values;
}

static bool applies(const rp_expectation *expected, const rp_experiment *experiment)
{
    uint64_t after = expected->output.after;
    return after == RP_NONE || (after >= experiment->first && after < experiment->end);
}

/* A capture's uploads are unpacked ahead of their steps, so those that do not run must go. */
static void drop_idle_uploads(rp_arena *arena, rp_program *program, const rp_experiment *experiment)
{
    RP_UNSHARE(arena, program->steps);
    for (size_t at = 0; at < program->steps.count; at++) {
        rp_step *step = &program->steps.items[at];
        if (step->data && (at < experiment->first || at >= experiment->end))
            *step = (rp_step){.kind = RP_STEP_READ, .from = step->to};
    }
}

/* The whole program stays, so that it compiles to the same code. Its outputs are the expected ones
 * and then the buffers to keep. */
static rp_recording derive(rp_arena *arena, const rp_run_config *config,
                           const rp_identity *identity, const rp_experiment *experiment)
{
    rp_recording recording = {.program =
                                  rp_snapshot_apply(arena, experiment->inputs, config->program)};
    recording.program.outputs.items = NULL;
    recording.program.outputs.count = recording.program.outputs.capacity = 0;
    drop_idle_uploads(arena, &recording.program, experiment);
    rp_golden *golden = RP_PUSH(arena, recording.goldens);
    *golden = (rp_golden){.target = identity->family, .kind = identity->kind};
    if (config->stored) golden->binaries = config->stored->binaries;
    RP_EACH (expected, experiment->outputs)
        if (applies(expected, experiment))
            add_output(arena, &recording, *expected, experiment->end);
    for (size_t i = 0; i < experiment->keep.count; i++) {
        const rp_buffer *buffer = rp_buffer_named(config->program, experiment->keep.items[i]);
        rp_expectation kept = rp_expect_buffer(buffer, (rp_rule){0}, (rp_truth){0});
        kept.output.name = rp_format(arena, "reprise-kept-%zu", i);
        add_output(arena, &recording, kept, experiment->end);
    }
    return recording;
}

static void observe(rp_arena *arena, const rp_recording *trial_archive, rp_strings keep,
                    rp_observation *observation)
{
    size_t first_kept = trial_archive->program.outputs.count - keep.count;
    observation->golden = trial_archive->goldens.items;
    observation->passed = true;
    for (size_t i = 0; i < first_kept && i < observation->result->outputs.count; i++)
        observation->passed &= rp_verdict_passes(observation->result->outputs.items[i].verdict);
    for (size_t i = 0; i < keep.count; i++) {
        rp_truth truth = {.values = &observation->golden->outputs.items[first_kept + i]};
        if (trial_archive->reference.count)
            truth.bound = trial_archive->reference.items[first_kept + i].bound;
        *RP_PUSH(arena, observation->kept) = (rp_saved_buffer){keep.items[i], truth};
    }
}

rp_outcome rp_search_run_case(rp_step_search *search, const rp_run_config *config,
                              const rp_case *it, rp_trial_plan plan)
{
    search->result->finding.runs++;
    return rp_engine_run_one(config->engine, it, config->worker, plan);
}

rp_error *rp_experiment_run(rp_step_search *search, rp_arena *arena, const rp_run_config *config,
                            rp_experiment experiment, rp_observation *out_observation)
{
    const rp_identity *identity = rp_engine_identify(config->engine, config->worker);
    *out_observation = (rp_observation){.result = identity->failure};
    if (identity->failure) return NULL;

    rp_case it = rp_search_case(search, arena, derive(arena, config, identity, &experiment));
    RP_TRY(rp_case_refresh(&it));
    rp_trial_plan plan = experiment.plan;
    plan.mode = RP_TRIAL_EXPERIMENT;
    plan.repeats = RP_MAX(plan.repeats, 1);
    plan.stored_binary = config->stored;
    plan.experiment.second_poison ^= search->second_poison;
    plan.experiment.without_first = experiment.first;
    plan.experiment.without_last = config->program->steps.count - experiment.end;
    rp_outcome outcome = rp_search_run_case(search, config, &it, plan);
    out_observation->result = outcome.result;
    if (outcome.result->verdict == RP_VERDICT_INVALID)
        return rp_fail(RP_INVALID, "%s", outcome.result->reason);
    if (!outcome.trial_archive) return NULL;
    if (experiment.keep.count) rp_search_add_archive(search, arena, outcome.trial_archive);
    observe(arena, &outcome.trial_archive->recording, experiment.keep, out_observation);
    return NULL;
}

rp_error *rp_experiment_fails(rp_step_search *search, const rp_run_config *config,
                              rp_experiment experiment, bool *out_fails)
{
    RP_SCRATCH(scratch);
    rp_observation seen;
    rp_error *error = rp_experiment_run(search, scratch, config, experiment, &seen);
    *out_fails = !seen.passed;
    return error;
}
