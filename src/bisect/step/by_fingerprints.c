#include "bisect/step/by_fingerprints.h"

#include "base/text.h"
#include "diff/fingerprint_trace.h"

enum { WATCHED_RUNS = 3 };

/* A buffer as the golden and each watched run have left it. */
typedef struct {
    rp_imprint golden, of_run[RP_RUNS_TO_VARY];
    uint64_t origin; /* the step at which its difference began, or RP_NONE */
} tracked;

typedef struct {
    rp_lab *lab;
    const rp_program *program;
    rp_symptom symptom;
    rp_fingerprint_trace golden, of_run[RP_RUNS_TO_VARY];
    size_t runs;
    tracked *buffers;
    uint64_t first_change, first_harm; /* steps, or RP_NONE */
    rp_indices written;                /* by the current step */
} watcher;

static bool golden_varies(const rp_golden *golden)
{
    RP_EACH (change, golden->changes)
        if (change->varies) return true;
    return false;
}

static rp_error *watch_runs(watcher *self, rp_arena *arena, uint64_t end)
{
    rp_lab *lab = self->lab;
    bool noisy = self->program->origin == RP_CAPTURED && golden_varies(lab->golden);
    size_t wanted = noisy || self->symptom.variation ? RP_RUNS_TO_VARY : WATCHED_RUNS;
    for (size_t i = 0; i < wanted; i++) {
        RP_SCRATCH(scratch);
        rp_observation seen;
        RP_TRY(rp_lab_run(lab, scratch, &lab->subject,
                          (rp_experiment){.end = end, .plan.fingerprints = true}, &seen));
        if (!seen.golden) break;
        self->of_run[self->runs++] = rp_fingerprint_trace_new(arena, self->program, seen.golden);
    }
    return NULL;
}

static void take_marks(watcher *self, rp_arena *arena, uint64_t step)
{
    self->written.count = 0;
    for (size_t run = 0; run <= self->runs; run++) {
        rp_imprints marks =
            rp_fingerprint_trace_at(run < self->runs ? &self->of_run[run] : &self->golden, step);
        RP_EACH (mark, marks) {
            tracked *buffer = &self->buffers[mark->buffer];
            *(run < self->runs ? &buffer->of_run[run] : &buffer->golden) = *mark;
            *RP_PUSH(arena, self->written) = mark->buffer;
        }
    }
}

static bool runs_disagree(const watcher *self, const tracked *buffer)
{
    for (size_t run = 1; run < self->runs; run++)
        if (buffer->of_run[run].hash != buffer->of_run[0].hash) return true;
    return false;
}

/* In an allocation where something else varies, a step can still be steady. */
static bool rises_otherwise(const watcher *self, uint64_t step, uint64_t index)
{
    const rp_imprint *golden =
        rp_imprints_find_buffer(rp_fingerprint_trace_at(&self->golden, step), index);
    const tracked *buffer = &self->buffers[index];
    if (!golden || self->program->origin != RP_CAPTURED || self->symptom.variation ||
        !runs_disagree(self, buffer))
        return false;
    for (size_t run = 0; run < self->runs; run++) {
        const rp_imprint *mark =
            rp_imprints_find_buffer(rp_fingerprint_trace_at(&self->of_run[run], step), index);
        if (!mark || mark->rise != buffer->of_run[0].rise) return false;
    }
    return golden->rise != buffer->of_run[0].rise;
}

static bool differs(const watcher *self, uint64_t step, uint64_t index)
{
    const tracked *buffer = &self->buffers[index];
    if (buffer->golden.varies) return rises_otherwise(self, step, index);
    return runs_disagree(self, buffer) ||
           (!self->symptom.variation && buffer->of_run[0].hash != buffer->golden.hash);
}

/* The earliest origin among the buffers that a step can read. */
static uint64_t inherited(const watcher *self, uint64_t step)
{
    RP_SCRATCH(scratch);
    uint64_t origin = RP_NONE;
    if (self->first_change == RP_NONE) return origin;
    const rp_step *it = &self->program->steps.items[step];
    for (size_t i = 0;
         it->launch && self->program->origin == RP_CAPTURED && i < self->program->buffers.count;
         i++)
        origin = RP_MIN(origin, self->buffers[i].origin);
    rp_uses named = rp_step_access(scratch, self->program, it);
    RP_EACH (use, named)
        origin = RP_MIN(origin, self->buffers[use->view.range.buffer].origin);
    return origin;
}

static void follow_step(watcher *self, uint64_t step)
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
    RP_EACH (check, self->symptom.failed)
        if (RP_MIN(check->output.after, self->program->steps.count - 1) == step)
            self->first_harm =
                RP_MIN(self->first_harm, self->buffers[check->output.view.range.buffer].origin);
}

/* The buffers whose fingerprints after `end` steps the golden is sure of. */
static rp_checks known_fingerprints(rp_arena *arena, const rp_lab *lab, uint64_t end)
{
    const rp_program *program = lab->subject.program;
    const rp_change **latest = RP_NEW(arena, const rp_change *, program->buffers.count);
    const rp_span *spans = rp_buffer_spans(arena, program);
    RP_EACH (change, lab->golden->changes)
        if (change->step < end) latest[change->buffer] = change;
    rp_checks checks = {0};
    for (size_t i = 0; i < program->buffers.count; i++)
        if (latest[i] && !latest[i]->varies && spans[i].last >= end)
            *RP_PUSH(arena, checks) =
                rp_check_fingerprint(arena, &program->buffers.items[i], latest[i]->hash);
    return checks;
}

static rp_error *probe_unwatched(void *context, size_t end, bool *out_fails)
{
    RP_SCRATCH(scratch);
    rp_lab *lab = context;
    rp_observation seen;
    rp_experiment experiment = {.end = end, .checks = known_fingerprints(scratch, lab, end)};
    RP_TRY(rp_lab_run(lab, scratch, &lab->subject, experiment, &seen));
    *out_fails = !seen.passed;
    return NULL;
}

/* Watching slows a run between its steps, which can hide a fault. */
static rp_error *search_unwatched(rp_lab *lab, rp_checks failed, uint64_t *out_step)
{
    size_t end = lab->subject.program->steps.count;
    RP_EACH (check, failed)
        if (check->output.after < end) end = check->output.after + 1;
    bool fails;
    RP_TRY(probe_unwatched(lab, end, &fails));
    if (!fails) return NULL;
    RP_TRY(rp_halve(0, end, probe_unwatched, lab, &end));
    rp_lab_note(lab, "nothing changes while every step is watched, so runs were cut short instead");
    *out_step = end - 1;
    return NULL;
}

static rp_error *add_fingerprint_check(rp_lab *lab, const rp_imprint *mark, const rp_held *before,
                                       rp_suspect *suspect)
{
    uint64_t hash = 0;
    if (!mark || mark->varies) RP_TRY(rp_lab_fingerprint(lab, before, &hash));
    if (mark) hash += mark->varies ? mark->rise : mark->hash;
    *RP_PUSH(lab->arena, suspect->checks) = rp_check_fingerprint(
        lab->arena, rp_buffer_named(lab->subject.program, before->buffer), hash);
    return NULL;
}

/* Checks the buffers that the golden's step changed, and those that the subject's does. */
static rp_error *choose_checks(rp_lab *lab, const rp_golden *watched, rp_suspect *suspect)
{
    RP_SCRATCH(scratch);
    const rp_program *program = lab->subject.program;
    rp_fingerprint_trace golden = rp_fingerprint_trace_new(scratch, program, lab->golden);
    rp_fingerprint_trace own = rp_fingerprint_trace_new(scratch, program, watched);
    RP_EACH (held, suspect->inputs) {
        uint64_t index = rp_program_find_buffer(program, held->buffer);
        const rp_imprint *mark =
            rp_imprints_find_buffer(rp_fingerprint_trace_at(&golden, suspect->first), index);
        const rp_imprint *ours =
            rp_imprints_find_buffer(rp_fingerprint_trace_at(&own, suspect->first), index);
        bool steady_rise = program->origin == RP_CAPTURED && ours && !ours->varies;
        if (mark ? !mark->varies || steady_rise : ours != NULL)
            RP_TRY(add_fingerprint_check(lab, mark, held, suspect));
    }
    return NULL;
}

/* An oracle that gives the golden's fingerprints gives the golden's bytes. */
static rp_error *learn_bytes(rp_lab *lab, rp_runners oracles, rp_suspect *suspect)
{
    rp_experiment experiment = rp_suspect_experiment(suspect);
    experiment.plan.repeats = 1;
    RP_EACH (check, suspect->checks)
        *RP_PUSH(lab->arena, experiment.keep) = check->buffer;
    RP_EACH (oracle, oracles) {
        if (rp_runner_is_reference(oracle) || !experiment.keep.count) continue;
        rp_observation seen;
        RP_TRY(rp_lab_run(lab, lab->arena, oracle, experiment, &seen));
        if (!seen.passed) continue;
        for (size_t i = 0; i < suspect->checks.count; i++)
            suspect->checks.items[i].truth = seen.state.items[i].truth;
        suspect->oracle = oracle;
        suspect->good = seen.golden;
        break;
    }
    return NULL;
}

rp_error *rp_isolate_by_fingerprints(rp_lab *lab, rp_runners oracles, rp_suspect *suspect)
{
    const rp_program *program = lab->subject.program;
    if (program->steps.items[suspect->first].kind <= RP_STEP_FREE) return NULL;
    rp_observation before, watched;
    rp_experiment experiment = {
        .end = suspect->first,
        .keep = rp_buffers_within(lab->arena, program, suspect->first, suspect->end)};
    RP_TRY(rp_lab_run(lab, lab->arena, &lab->subject, experiment, &before));
    if (!before.golden) return NULL;
    suspect->isolated = true;
    suspect->inputs = before.state;

    experiment = rp_suspect_experiment(suspect);
    experiment.plan = (rp_trial_plan){.repeats = WATCHED_RUNS, .fingerprints = true};
    RP_TRY(rp_lab_run(lab, lab->arena, &lab->subject, experiment, &watched));
    if (lab->golden)
        RP_TRY(choose_checks(lab, watched.golden ? watched.golden : &(rp_golden){0}, suspect));
    RP_TRY(learn_bytes(lab, oracles, suspect));
    suspect->alone = watched;
    if (watched.golden) RP_TRY(rp_suspect_run_alone(lab, suspect));
    suspect->confirmed = !suspect->alone.passed;
    return NULL;
}

static rp_error *examine(rp_lab *lab, rp_runners oracles, rp_suspect *suspect)
{
    if (!suspect->varies) {
        RP_TRY(rp_isolate_by_fingerprints(lab, oracles, suspect));
        return suspect->confirmed ? NULL : probe_unwatched(lab, suspect->end, &suspect->confirmed);
    }
    /* The search passed over steady changes, so the subject's inputs may not be the golden's. */
    bool changed_before;
    RP_TRY(probe_unwatched(lab, suspect->first, &changed_before));
    if (!changed_before) return rp_isolate_by_fingerprints(lab, oracles, suspect);
    rp_cut from = {suspect->first, suspect->first}, to = {suspect->end, suspect->end};
    if (oracles.count && !rp_runner_is_reference(oracles.items))
        RP_TRY(rp_isolate_by_oracle(lab, oracles.items, from, to, true, suspect));
    suspect->confirmed = suspect->isolated && !suspect->alone.passed;
    return NULL;
}

rp_error *rp_search_fingerprints(rp_lab *lab, rp_symptom symptom, rp_runners oracles,
                                 rp_suspect *suspect)
{
    RP_SCRATCH(scratch);
    const rp_program *program = lab->subject.program;
    watcher self = {
        .lab = lab,
        .program = program,
        .symptom = symptom,
        .golden = rp_fingerprint_trace_new(scratch, program, lab->golden),
        .buffers = RP_NEW(scratch, tracked, program->buffers.count),
        .first_change = RP_NONE,
        .first_harm = RP_NONE,
    };
    for (size_t i = 0; i < program->buffers.count; i++)
        self.buffers[i].origin = RP_NONE;
    uint64_t end = RP_MIN(symptom.stop, program->steps.count);
    RP_TRY(watch_runs(&self, scratch, end));
    for (uint64_t step = 0; self.runs && step < end; step++) {
        take_marks(&self, scratch, step);
        follow_step(&self, step);
    }

    uint64_t step = symptom.stop != RP_NONE      ? inherited(&self, symptom.stop)
                    : self.first_harm != RP_NONE ? self.first_harm
                                                 : self.first_change;
    if (step == RP_NONE && symptom.failed.count && symptom.stop == RP_NONE && !symptom.variation)
        RP_TRY(search_unwatched(lab, symptom.failed, &step));
    if (step == RP_NONE) return NULL;
    *suspect = (rp_suspect){.first = step, .end = step + 1, .varies = symptom.variation};
    return examine(lab, oracles, suspect);
}
