#include "trial/call_trial.h"

#include "audit/coverage.h"
#include "audit/non_finite.h"
#include "program/calls.h"
#include "program/describe.h"

typedef struct {
    const rp_build *build;
    rp_result *result;
    rp_endpoints endpoints;
    double *seconds; /* of each step */
    rp_examination examination;
    size_t endpoints_to_trace; /* up to the last that is not finite */
    /* The foremost that the application did not ask for, and where it arrives; or NULL. */
    rp_maker maker;
    const rp_endpoint *reached;
} call_trial;

static bool is_due(const call_trial *self, size_t endpoint, uint64_t step)
{
    return endpoint < self->endpoints.count && self->endpoints.items[endpoint].after == step;
}

/* Each step is waited for, since it is timed. */
static rp_error *take_step(const call_trial *self, rp_run *run, uint64_t step, double *out_seconds)
{
    RP_TRY(rp_run_step(run, step, out_seconds));
    rp_progress_set(self->build->progress, RP_PHASE_CHECK, step);
    return NULL;
}

static rp_error *examine(call_trial *self, rp_arena *arena, uint64_t most_bytes,
                         bool seeks_non_finite)
{
    RP_SCRATCH(scratch);
    rp_run *run;
    self->build->progress->runs++;
    RP_TRY(rp_run_begin(scratch, self->build, NULL, false, &run));
    rp_examiner *examiner = rp_examiner_new(arena, self->build, run, most_bytes, seeks_non_finite);
    rp_pool *pool = rp_pool_new(scratch);
    size_t next = 0;
    for (size_t step = 0; step < self->build->program->steps.count; step++) {
        RP_TRY(rp_examiner_before(examiner, step));
        RP_TRY(take_step(self, run, step, &self->seconds[step]));
        RP_TRY(rp_examiner_after(examiner, step));
        for (unsigned found; is_due(self, next, step); next++) {
            RP_TRY(rp_scan_endpoint(run, pool, &self->endpoints.items[next], &found));
            if (found) self->endpoints_to_trace = next + 1;
        }
    }
    self->build->progress->runs_done++;
    return rp_examiner_finish(examiner, &self->examination);
}

static rp_error *trace(call_trial *self)
{
    RP_SCRATCH(scratch);
    rp_run *run;
    self->build->progress->runs++;
    self->reached = NULL;
    RP_TRY(rp_run_begin(scratch, self->build, NULL, false, &run));
    rp_tracer *tracer =
        rp_tracer_new(scratch, self->build->program, run, self->examination.outcomes);
    rp_pool *pool = rp_pool_new(scratch);
    for (size_t step = 0, next = 0; next < self->endpoints_to_trace; step++) {
        RP_TRY(rp_tracer_before(tracer, step));
        RP_TRY(take_step(self, run, step, &(double){0}));
        RP_TRY(rp_tracer_after(tracer, step));
        for (unsigned found; is_due(self, next, step); next++) {
            RP_TRY(rp_scan_endpoint(run, pool, &self->endpoints.items[next], &found));
            if (!found) continue;
            rp_maker maker = rp_tracer_maker(tracer, &self->endpoints.items[next], found);
            if (maker.is_given && !maker.is_nan) continue;
            if (self->reached && !rp_maker_precedes(maker, self->maker)) continue;
            self->maker = maker;
            self->reached = &self->endpoints.items[next];
        }
    }
    self->build->progress->runs_done++;
    return NULL;
}

/* Its oracle has not seen what it is about to be blamed for. */
static bool sample_missed_it(const call_trial *self)
{
    rp_maker maker = self->maker;
    if (!self->reached || maker.is_given || maker.is_right || maker.call == RP_NONE) return false;
    const rp_call_outcome *outcome = &self->examination.outcomes[maker.call];
    return outcome->checked && !outcome->wrong;
}

static rp_error *investigate(call_trial *self, rp_arena *arena, uint64_t most_bytes)
{
    RP_TRY(examine(self, arena, most_bytes, false));
    if (!self->endpoints_to_trace) return NULL;
    RP_TRY(trace(self));
    if (!sample_missed_it(self)) return NULL;
    RP_TRY(examine(self, arena, most_bytes, true));
    return trace(self);
}

static void blame(const call_trial *self, uint64_t call, uint64_t step, const char *reason)
{
    RP_SCRATCH(scratch);
    const rp_program *program = self->build->program;
    rp_result_set_step(self->result, program, step);
    rp_result_set_call(self->result, program, call);
    rp_result_raise(self->result, RP_VERDICT_MISMATCH,
                    rp_format(scratch, "%s: %s",
                              call == RP_NONE ? rp_step_text(scratch, program, step)
                                              : rp_call_text(scratch, &program->calls.items[call]),
                              reason));
}

/* A call is not wrong for a NaN that its oracle makes too, or that it was given. Gives the step of
 * one that is; else RP_NONE. */
static uint64_t judge_maker(call_trial *self, rp_arena *arena, const char **out_reason)
{
    const rp_program *program = self->build->program;
    rp_maker maker = self->maker;
    if (!self->reached) return RP_NONE;
    *out_reason = rp_format(arena, "%s %s that reaches %s", maker.is_given ? "is given" : "makes",
                            maker.is_nan ? "a NaN" : "an infinity",
                            rp_endpoint_text(arena, program, self->reached));
    rp_call_outcome *outcome =
        maker.call == RP_NONE ? &(rp_call_outcome){0} : &self->examination.outcomes[maker.call];
    if (!maker.is_given && !maker.is_right) {
        outcome->checked = outcome->wrong = true;
        return maker.step;
    }
    rp_result_set_step(self->result, program, maker.step);
    rp_result_set_call(self->result, program, maker.call);
    rp_result_warn(self->result, "%s %s%s",
                   maker.call != RP_NONE   ? rp_call_text(arena, &program->calls.items[maker.call])
                   : maker.step != RP_NONE ? rp_step_text(arena, program, maker.step)
                                           : "the program",
                   *out_reason, maker.is_given ? "" : ", as its inputs demand");
    return RP_NONE;
}

static void conclude(call_trial *self)
{
    RP_SCRATCH(scratch);
    const rp_program *program = self->build->program;
    rp_result *result = self->result;
    const char *of_maker = NULL;
    uint64_t made_at = judge_maker(self, scratch, &of_maker), wrong = self->examination.first_wrong;
    uint64_t wrong_at = wrong == RP_NONE ? RP_NONE : rp_call_spans(scratch, program)[wrong].last;
    result->calls =
        rp_count_calls(result->arena, program, self->examination.outcomes, self->seconds);
    if (made_at < wrong_at) {
        blame(self, self->maker.call, made_at, of_maker);
    } else if (wrong != RP_NONE) {
        blame(self, wrong, wrong_at, self->examination.reason);
        if (made_at != RP_NONE)
            rp_result_warn(result, "%s %s", rp_step_text(scratch, program, made_at), of_maker);
    } else if (result->calls->checked) {
        rp_result_raise(result, RP_VERDICT_CLOSE, "");
    } else {
        rp_result_raise(result, RP_VERDICT_UNCHECKED,
                        program->calls.count ? "none of its calls has an oracle"
                                             : "it has no calls");
    }
}

void rp_call_trial_run(const rp_trial *trial, rp_trial_report *report)
{
    RP_SCRATCH(scratch);
    const rp_program *program = trial->build.program;
    call_trial self = {&trial->build, report->result, rp_find_endpoints(scratch, program),
                       .seconds = RP_NEW(scratch, double, program->steps.count)};
    trial->build.progress->runs = 0;
    rp_error *error = investigate(&self, scratch, trial->plan.calls.most_bytes);
    for (size_t step = 0; step < program->steps.count; step++)
        report->result->seconds.run += self.seconds[step];
    /* A kernel's first launch may wait for the driver, which the golden's repeats leave out. */
    for (size_t step = 0; trial->golden && step < trial->golden->timings.count; step++)
        self.seconds[step] = trial->golden->timings.items[step].seconds;
    if (!error) conclude(&self);
    report->result->seconds.setup = trial->build_seconds;
    rp_trial_fail(&trial->build, report->result, error);
}
