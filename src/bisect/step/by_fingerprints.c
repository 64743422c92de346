#include "bisect/step/by_fingerprints.h"

#include "diff/align.h"
#include "diff/fingerprint_trace.h"

/* A run is watched if it takes fingerprints after every step. */
enum { WATCHED_RUNS = 3 };

/* A buffer as the golden and each watched run have left it. */
typedef struct {
    rp_trace_entry golden, of_run[RP_RUNS_TO_VARY];
    uint64_t origin; /* the step at which its difference began, or RP_NONE */
} tracked;

typedef struct {
    rp_step_search *search;
    const rp_program *program;
    rp_symptom symptom;
    rp_fingerprint_trace golden, of_run[RP_RUNS_TO_VARY];
    size_t runs;
    tracked *buffers;
    uint64_t first_change, first_harmful; /* steps, or RP_NONE */
    rp_indices written;                   /* by the current step */
} tracer;

bool rp_has_fingerprints(const rp_step_search *search)
{
    return search->golden && search->golden->changes.count;
}

static rp_error *watch_runs(tracer *self, rp_arena *arena, uint64_t end)
{
    rp_step_search *search = self->search;
    bool noisy = rp_has_pooled_buffers(self->program) &&
                 rp_golden_first_varying_step(search->golden) != RP_NONE;
    size_t wanted = noisy || self->symptom.variation ? RP_RUNS_TO_VARY : WATCHED_RUNS;
    rp_experiment watched = {.end = end, .plan.keep.fingerprints = true};
    for (size_t i = 0; i < wanted; i++) {
        RP_SCRATCH(scratch);
        rp_observation seen;
        RP_TRY(rp_experiment_run(search, scratch, &search->subject, watched, &seen));
        if (!seen.golden) break;
        self->of_run[self->runs++] = rp_trace_new(arena, self->program, seen.golden);
    }
    return NULL;
}

static void take_entries(tracer *self, rp_arena *arena, uint64_t step)
{
    self->written.count = 0;
    for (size_t run = 0; run <= self->runs; run++) {
        rp_trace_entries entries =
            rp_trace_at(run < self->runs ? &self->of_run[run] : &self->golden, step);
        RP_EACH (entry, entries) {
            tracked *buffer = &self->buffers[entry->buffer];
            *(run < self->runs ? &buffer->of_run[run] : &buffer->golden) = *entry;
            *RP_PUSH(arena, self->written) = entry->buffer;
        }
    }
}

static bool runs_disagree(const tracer *self, const tracked *buffer)
{
    for (size_t run = 1; run < self->runs; run++)
        if (buffer->of_run[run].hash != buffer->of_run[0].hash) return true;
    return false;
}

/* In an allocation where something else varies, a step can still be steady. */
static bool has_other_delta(const tracer *self, uint64_t step, uint64_t index)
{
    const rp_trace_entry *golden = rp_trace_find(&self->golden, step, index);
    const tracked *buffer = &self->buffers[index];
    if (!golden || !rp_has_pooled_buffers(self->program) || self->symptom.variation ||
        !runs_disagree(self, buffer))
        return false;
    for (size_t run = 0; run < self->runs; run++) {
        const rp_trace_entry *entry = rp_trace_find(&self->of_run[run], step, index);
        if (!entry || entry->delta != buffer->of_run[0].delta) return false;
    }
    return golden->delta != buffer->of_run[0].delta;
}

static bool differs(const tracer *self, uint64_t step, uint64_t index)
{
    const tracked *buffer = &self->buffers[index];
    if (buffer->golden.varies) return has_other_delta(self, step, index);
    return runs_disagree(self, buffer) ||
           (!self->symptom.variation && buffer->of_run[0].hash != buffer->golden.hash);
}

/* The earliest origin among the buffers that a step can read. */
static uint64_t inherited(const tracer *self, uint64_t step)
{
    RP_SCRATCH(scratch);
    uint64_t origin = RP_NONE;
    if (self->first_change == RP_NONE) return origin;
    const rp_step *it = &self->program->steps.items[step];
    bool reads_any = it->launch && rp_program_has_fixed_addresses(self->program);
    for (size_t i = 0; reads_any && i < self->program->buffers.count; i++)
        origin = RP_MIN(origin, self->buffers[i].origin);
    rp_uses named = rp_step_access(scratch, self->program, it);
    RP_EACH (use, named)
        origin = RP_MIN(origin, self->buffers[use->view.range.buffer].origin);
    return origin;
}

static void follow_step(tracer *self, uint64_t step)
{
    const rp_step *it = &self->program->steps.items[step];
    uint64_t origin = self->written.count ? inherited(self, step) : RP_NONE;
    RP_EACH (index, self->written) {
        tracked *buffer = &self->buffers[*index];
        bool changed = differs(self, step, *index);
        buffer->origin = changed ? RP_MIN(origin, step) : buffer->golden.varies ? origin : RP_NONE;
        if (changed) self->first_change = RP_MIN(self->first_change, step);
    }
    if (it->kind == RP_STEP_FREE) self->buffers[it->to->buffer].origin = RP_NONE;
    RP_EACH (expected, self->symptom.failed)
        if (RP_MIN(expected->output.after, self->program->steps.count - 1) == step)
            self->first_harmful = RP_MIN(self->first_harmful,
                                         self->buffers[expected->output.view.range.buffer].origin);
}

/* The buffers whose fingerprints after `end` steps the golden is sure of. */
static rp_expectations known_fingerprints(rp_arena *arena, const rp_step_search *search,
                                          uint64_t end)
{
    const rp_program *program = search->subject.program;
    const rp_change **latest = RP_NEW(arena, const rp_change *, program->buffers.count);
    const rp_span *spans = rp_buffer_spans(arena, program);
    RP_EACH (change, search->golden->changes)
        if (change->step < end) latest[change->buffer] = change;
    rp_expectations outputs = {0};
    for (size_t i = 0; i < program->buffers.count; i++)
        if (latest[i] && !latest[i]->varies && spans[i].last >= end)
            *RP_PUSH(arena, outputs) =
                rp_expect_fingerprint(arena, &program->buffers.items[i], latest[i]->hash);
    return outputs;
}

static rp_error *test_unwatched(void *context, size_t end, bool *out_fails)
{
    RP_SCRATCH(scratch);
    rp_step_search *search = context;
    rp_experiment experiment = {.end = end, .outputs = known_fingerprints(scratch, search, end)};
    return rp_experiment_fails(search, &search->subject, experiment, out_fails);
}

/* Watching slows a run between its steps, which can hide a fault. */
static rp_error *search_unwatched(rp_step_search *search, rp_expectations failed,
                                  uint64_t *out_step)
{
    size_t end = search->subject.program->steps.count;
    RP_EACH (expected, failed)
        if (expected->output.after < end) end = expected->output.after + 1;
    bool fails;
    RP_TRY(test_unwatched(search, end, &fails));
    if (!fails) return NULL;
    RP_TRY(rp_binary_search(0, end, test_unwatched, search, &end));
    RP_EVIDENCE(search,
                "nothing changes while every step is watched, so runs were cut short instead");
    *out_step = end - 1;
    return NULL;
}

/* Expects the buffers that the golden's step changed, and those that the subject's does. */
static rp_error *choose_outputs(rp_step_search *search, const rp_golden *watched,
                                rp_suspect *suspect)
{
    RP_SCRATCH(scratch);
    const rp_program *program = search->subject.program;
    rp_fingerprint_trace golden = rp_trace_new(scratch, program, search->golden);
    rp_fingerprint_trace own = rp_trace_new(scratch, program, watched);
    RP_EACH (saved, suspect->inputs) {
        uint64_t index = rp_program_find_buffer(program, saved->buffer);
        const rp_trace_entry *entry = rp_trace_find(&golden, suspect->first, index);
        const rp_trace_entry *ours = rp_trace_find(&own, suspect->first, index);
        bool steady_delta = rp_has_pooled_buffers(program) && ours && !ours->varies;
        if (entry ? entry->varies && !steady_delta : !ours) continue;
        uint64_t hash = 0;
        if (!entry || entry->varies) RP_TRY(rp_search_fingerprint(search, saved->truth, &hash));
        if (entry) hash += entry->varies ? entry->delta : entry->hash;
        *RP_PUSH(search->arena, suspect->outputs) =
            rp_expect_fingerprint(search->arena, &program->buffers.items[index], hash);
    }
    return NULL;
}

/* A configuration that gives the golden's fingerprints gives the golden's bytes. */
static rp_error *learn_bytes(rp_step_search *search, rp_suspect *suspect)
{
    rp_experiment experiment = rp_suspect_experiment(suspect);
    experiment.plan.repeats = 1;
    experiment.keep = rp_expected_buffers(search->arena, suspect->outputs);
    RP_EACH (config, search->candidates) {
        if (rp_config_is_ref(config) || !experiment.keep.count) continue;
        rp_observation seen;
        RP_TRY(rp_experiment_run(search, search->arena, config, experiment, &seen));
        if (!seen.passed) continue;
        for (size_t i = 0; i < suspect->outputs.count; i++)
            suspect->outputs.items[i].truth = seen.kept.items[i].truth;
        suspect->known_good = config;
        suspect->good = seen.golden;
        break;
    }
    return NULL;
}

rp_error *rp_isolate_by_fingerprints(rp_step_search *search, rp_suspect *suspect)
{
    const rp_program *program = search->subject.program;
    if (rp_step_manages_memory(&program->steps.items[suspect->first])) return NULL;
    rp_observation before, watched;
    rp_experiment experiment = {
        .end = suspect->first,
        .keep = rp_buffers_within(search->arena, program, suspect->first, suspect->end)};
    RP_TRY(rp_experiment_run(search, search->arena, &search->subject, experiment, &before));
    if (!before.golden) return NULL;
    suspect->isolated = true;
    suspect->inputs = before.kept;

    experiment = rp_suspect_experiment(suspect);
    experiment.plan = (rp_trial_plan){.repeats = WATCHED_RUNS, .keep.fingerprints = true};
    RP_TRY(rp_experiment_run(search, search->arena, &search->subject, experiment, &watched));
    if (search->golden)
        RP_TRY(choose_outputs(search, watched.golden ? watched.golden : &(rp_golden){0}, suspect));
    RP_TRY(learn_bytes(search, suspect));
    suspect->alone = watched;
    if (watched.golden) RP_TRY(rp_suspect_run_alone(search, suspect));
    suspect->confirmed = !suspect->alone.passed;
    return NULL;
}

static rp_error *examine(rp_step_search *search, rp_suspect *suspect)
{
    if (!suspect->varies) {
        RP_TRY(rp_isolate_by_fingerprints(search, suspect));
        return suspect->confirmed ? NULL
                                  : test_unwatched(search, suspect->end, &suspect->confirmed);
    }
    /* The search passed over steady changes, so the subject's inputs may not be the golden's. */
    bool changed_before;
    RP_TRY(test_unwatched(search, suspect->first, &changed_before));
    if (!changed_before) return rp_isolate_by_fingerprints(search, suspect);
    if (search->candidates.count && !rp_config_is_ref(search->candidates.items))
        RP_TRY(rp_isolate_by_values(search, search->candidates.items, suspect->first, suspect->end,
                                    true, suspect));
    suspect->confirmed = suspect->isolated && !suspect->alone.passed;
    return NULL;
}

rp_error *rp_find_by_fingerprints(rp_step_search *search, rp_symptom symptom, rp_suspect *suspect)
{
    if (!rp_has_fingerprints(search)) return NULL;
    RP_SCRATCH(scratch);
    const rp_program *program = search->subject.program;
    tracer self = {
        .search = search,
        .program = program,
        .symptom = symptom,
        .golden = rp_trace_new(scratch, program, search->golden),
        .buffers = RP_NEW(scratch, tracked, program->buffers.count),
        .first_change = RP_NONE,
        .first_harmful = RP_NONE,
    };
    for (size_t i = 0; i < program->buffers.count; i++)
        self.buffers[i].origin = RP_NONE;
    uint64_t end = RP_MIN(symptom.stop, program->steps.count);
    RP_TRY(watch_runs(&self, scratch, end));
    for (uint64_t step = 0; self.runs && step < end; step++) {
        take_entries(&self, scratch, step);
        follow_step(&self, step);
    }

    uint64_t step = symptom.stop != RP_NONE         ? inherited(&self, symptom.stop)
                    : self.first_harmful != RP_NONE ? self.first_harmful
                                                    : self.first_change;
    if (step == RP_NONE && symptom.failed.count && symptom.stop == RP_NONE && !symptom.variation)
        RP_TRY(search_unwatched(search, symptom.failed, &step));
    if (step == RP_NONE) return NULL;
    *suspect = (rp_suspect){.first = step, .end = step + 1, .varies = symptom.variation};
    return examine(search, suspect);
}
