#include "soak/soak.h"

#include "program/describe.h"
#include "soak/loop.h"
#include "soak/variation.h"

#include <math.h>

/* Tracing a run slows it. So many are traced as cost this share of the time, until one is wrong. */
static const double SHARE_FOR_TRACING = 0.01;
/* Whole replays then take the rest, and judge those steps. */
static const double SHARE_IF_STEPS_VARY = 0.9;
static const double SECONDS_BETWEEN_REPORTS = 2;
/* After a learning run, each of the first is waited for: these are traced, and then these plain. */
enum { FIRST_TRACED = 8, FIRST_PLAIN = 3 };
enum { LEAST_RUNS = 3, MOST_EXAMPLES = 8, MOST_RUNS_TO_DECIDE = 200 };

typedef struct {
    rp_arena *arena;
    const rp_build *build;
    rp_soak_plan plan;
    rp_soak *soak;
    rp_write_survey survey;
    rp_step_variation *variation;
    bool *varies;          /* of each step */
    double begun, started; /* the survey, and the first run */
    double next_report;
    uint64_t undecided_until; /* a run; a step that differed may yet turn out to vary */
    uint64_t runs_past_deadline, all_right_runs;

    rp_loop *loop;
    uint64_t loaded_at;  /* the first run of this loop */
    uint64_t right_runs; /* since the learning run; RP_NONE if one is due */
    double least_seconds[RP_LOOP_PLAIN + 1];

    /* For look_for_state: how far into this loop, and into the last, the first wrong run came. */
    uint64_t first_failure, earlier_first_failure;
    uint64_t last_failure; /* a run */
    unsigned failures_in_a_row, reloads;
    bool must_reload;
} soaking;

static rp_loop_mode mode_of_next(const soaking *self)
{
    if (self->right_runs == RP_NONE) return RP_LOOP_LEARNING;
    if (self->soak->wrong_runs || self->right_runs < FIRST_TRACED) return RP_LOOP_TRACED;
    if (self->right_runs < FIRST_TRACED + FIRST_PLAIN) return RP_LOOP_PLAIN;
    double extra = self->least_seconds[RP_LOOP_TRACED] / self->least_seconds[RP_LOOP_PLAIN] - 1;
    return self->right_runs % (uint64_t)fmax(ceil(extra / SHARE_FOR_TRACING), 1) ? RP_LOOP_PLAIN
                                                                                 : RP_LOOP_TRACED;
}

/* The command holds the outputs of a steady program's learning run to those of its replay. */
static rp_error *learn(soaking *self)
{
    RP_SCRATCH(scratch);
    rp_soak *soak = self->soak;
    size_t count =
        soak->varying_steps || soak->wrong_runs ? 0 : self->build->program->outputs.count;
    rp_digest *digests = count ? RP_NEW(scratch, rp_digest, count) : NULL;
    RP_TRY(rp_loop_learn(self->loop, soak->runs++, digests));
    self->right_runs = soak->digests.count = 0;
    for (size_t i = 0; i < count; i++) {
        bool is_known = !rp_digest_equal(&digests[i], &(rp_digest){{0}});
        *RP_PUSH(self->arena, soak->digests) =
            is_known ? rp_format(self->arena, "%s", rp_digest_hex(&digests[i]).text) : "";
    }
    return NULL;
}

static rp_error *run_next(soaking *self)
{
    rp_loop_mode mode = mode_of_next(self);
    if (mode == RP_LOOP_LEARNING) return learn(self);
    double started = rp_now();
    RP_TRY(rp_loop_run(self->loop, self->soak->runs++, mode));
    self->all_right_runs++;
    if (++self->right_runs > FIRST_TRACED + FIRST_PLAIN) return NULL;
    RP_TRY(rp_loop_wait(self->loop));
    double *least = &self->least_seconds[mode], seconds = rp_now() - started;
    *least = *least > 0 ? fmin(*least, seconds) : seconds;
    return NULL;
}

static void forget_wrong_runs(soaking *self)
{
    rp_soak *soak = self->soak;
    size_t steps = 0, examples = 0;
    RP_EACH (it, soak->wrong_steps) {
        if (it->step == RP_NONE ? it->may_vary : self->varies[it->step])
            soak->wrong_runs -= it->runs;
        else
            soak->wrong_steps.items[steps++] = *it;
    }
    RP_EACH (it, soak->examples)
        if (it->traced ? !self->varies[it->step] : soak->wrong_runs > 0)
            soak->examples.items[examples++] = *it;
    soak->wrong_steps.count = steps;
    soak->examples.count = examples;
}

static rp_error *take_as_varying(soaking *self, uint64_t step)
{
    const rp_program *program = self->build->program;
    for (uint64_t other = self->survey.first_step; other < program->steps.count; other++) {
        if (self->varies[other] || !rp_steps_vary_alike(self->variation, step, other)) continue;
        self->varies[other] = true;
        self->soak->varying_steps++;
        self->soak->compared_steps--;
        RP_TRY(rp_loop_hold_steady(self->loop, other));
    }
    *RP_PUSH(self->arena, self->soak->varying) = rp_step_text(self->arena, program, step);
    forget_wrong_runs(self);
    self->right_runs = RP_NONE;
    self->soak->digests.count = 0;
    return self->soak->compared_steps ? NULL : rp_fail(RP_DECLINED, "every step varies");
}

static rp_error *note_wrong_run(soaking *self, const rp_failed_check *failure, bool may_vary)
{
    rp_soak *soak = self->soak;
    bool traced = failure->kind == RP_CHECK_WRITES;
    rp_wrong_step wanted = {traced ? failure->step : RP_NONE, .may_vary = may_vary}, *entry = NULL;
    RP_EACH (it, soak->wrong_steps)
        if (it->step == wanted.step && it->may_vary == may_vary) entry = it;
    if (!entry) *(entry = RP_PUSH(self->arena, soak->wrong_steps)) = wanted;
    entry->runs++;
    soak->wrong_runs++;
    self->next_report = 0;
    if (soak->examples.count == MOST_EXAMPLES) return NULL;
    rp_wrong_run *example = RP_PUSH(self->arena, soak->examples);
    *example = (rp_wrong_run){failure->run, failure->latest_step, traced,
                              .pages = failure->evidence.count};
    self->plan.report(self->plan.context);
    return rp_loop_find_bits(self->arena, self->loop, failure, example);
}

/* A replay loads the code afresh for each run, and a loop does not. So where a program goes wrong
 * at once, or stays wrong, it is loaded again. If it then goes wrong after as many runs as before,
 * that is its own doing. A capture's variables are among its buffers, and are put back. */
static rp_error *look_for_state(soaking *self, uint64_t run)
{
    enum { MOST_RELOADS = 2, STAYS_WRONG = 3 };
    if (self->build->program->origin != RP_WRITTEN) return NULL;
    /* A learning run may lie between them. */
    self->failures_in_a_row = run - self->last_failure <= 2 ? self->failures_in_a_row + 1 : 1;
    self->last_failure = run;
    if (!self->first_failure && run - self->loaded_at == self->earlier_first_failure)
        return rp_fail(RP_DECLINED, "it keeps state in device variables from one run to the next");
    if (!self->first_failure) self->first_failure = run - self->loaded_at;
    if (self->reloads == MOST_RELOADS) return NULL;
    self->must_reload =
        self->first_failure <= FIRST_TRACED || self->failures_in_a_row >= STAYS_WRONG;
    self->undecided_until = run + 1 + STAYS_WRONG + (self->must_reload ? self->first_failure : 0);
    if (!self->must_reload) return NULL;
    self->reloads++;
    self->earlier_first_failure = self->first_failure;
    self->first_failure = self->failures_in_a_row = 0;
    return NULL;
}

static rp_error *deal_with_failure(soaking *self)
{
    RP_SCRATCH(scratch);
    rp_failed_check failure;
    RP_TRY(rp_loop_take_failure(scratch, self->loop, &failure));
    uint64_t not_right = self->soak->runs - failure.run;
    self->right_runs -= not_right;
    self->all_right_runs -= not_right;
    self->soak->runs = failure.run + 1;
    /* With none that agrees, the learning run may be the wrong one. */
    if (!self->right_runs) self->right_runs = RP_NONE;
    bool traced = failure.kind == RP_CHECK_WRITES;
    rp_step_nature nature =
        traced ? rp_step_differed(self->variation, failure.step, self->all_right_runs)
               : RP_STEP_STEADY;
    if (nature == RP_STEP_VARIES) return take_as_varying(self, failure.step);
    if (nature == RP_STEP_UNDECIDED) self->undecided_until = self->soak->runs + RP_RUNS_TO_DECIDE;
    bool may_vary = traced ? rp_step_may_vary(self->variation, failure.step)
                           : rp_any_step_may_vary(self->variation, failure.latest_step);
    if (!may_vary) RP_TRY(look_for_state(self, failure.run));
    return note_wrong_run(self, &failure, may_vary);
}

static bool has_run_enough(soaking *self)
{
    uint64_t runs = self->soak->runs;
    double seconds = self->plan.seconds * (self->soak->varying_steps ? SHARE_IF_STEPS_VARY : 1);
    if (rp_now() < self->begun + seconds || runs < RP_MAX(self->plan.least_runs, LEAST_RUNS))
        return false;
    bool is_undecided = runs < self->undecided_until || self->right_runs + 1 < LEAST_RUNS;
    return !is_undecided || self->runs_past_deadline++ > MOST_RUNS_TO_DECIDE;
}

static rp_error *loop_until_reload(soaking *self, rp_resident *resident)
{
    RP_SCRATCH(arena);
    RP_TRY(rp_loop_new(arena, self->build, resident, &self->survey, &self->loop));
    for (uint64_t step = 0; step < self->build->program->steps.count; step++)
        if (self->varies[step]) RP_TRY(rp_loop_hold_steady(self->loop, step));
    self->loaded_at = self->soak->runs;
    self->right_runs = RP_NONE;
    self->must_reload = false;
    if (!self->loaded_at) self->started = rp_now();
    for (bool is_done = false; !is_done && !self->must_reload;) {
        RP_TRY(run_next(self));
        is_done = has_run_enough(self);
        if (is_done) RP_TRY(rp_loop_wait(self->loop));
        if (rp_loop_has_failed(self->loop)) {
            RP_TRY(deal_with_failure(self));
            is_done = has_run_enough(self);
        }
        self->soak->seconds = rp_now() - self->started;
        if (rp_now() < self->next_report) continue;
        self->plan.report(self->plan.context);
        self->next_report = rp_now() + SECONDS_BETWEEN_REPORTS;
        RP_TRY(rp_loop_check_guards(self->loop));
    }
    return rp_loop_check_guards(self->loop);
}

static rp_error *survey_and_loop(soaking *self)
{
    RP_SCRATCH(between_runs);
    const rp_build *build = self->build;
    rp_resident *resident = build->target->is_host ? NULL : rp_resident_new(between_runs);
    if (!build->program->steps.count) return rp_fail(RP_DECLINED, "it has no steps");
    RP_TRY(rp_survey_writes(self->arena, build, resident, &self->survey));
    if (rp_target_has_used_heap(build->target))
        return rp_fail(RP_DECLINED, "its kernels take memory from the device's heap");
    for (uint64_t step = self->survey.first_step; step < build->program->steps.count; step++)
        self->soak->compared_steps += self->survey.written[step].count > 0;
    do
        RP_TRY(loop_until_reload(self, resident));
    while (self->must_reload);
    return NULL;
}

rp_error *rp_soak_run(rp_arena *arena, const rp_build *build, const rp_recording *recording,
                      rp_soak_plan plan, rp_soak *soak)
{
    soaking self = {arena,
                    build,
                    plan,
                    soak,
                    .variation = rp_step_variation_new(arena, build, recording),
                    .varies = RP_NEW(arena, bool, build->program->steps.count),
                    .begun = rp_now()};
    rp_error *error = survey_and_loop(&self);
    if (!error || (error->code != RP_DECLINED && error->code != RP_NO_MEMORY)) return error;
    if (error->code == RP_DECLINED) *soak = (rp_soak){0};
    soak->afresh = rp_format(arena, "%s", error->text);
    rp_error_free(error);
    return NULL;
}
