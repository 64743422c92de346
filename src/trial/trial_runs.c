#include "trial/trial_runs.h"

#include "exec/change_log.h"
#include "exec/sampler.h"
#include "judge/probes.h"

enum {
    /* Waiting for each of so few steps costs nothing that shows, and gives their times. */
    MOST_STEPS_ALWAYS_TIMED = 64,
    /* A long program's golden has the times of its last runs. The others run as a replay does. */
    MOST_STEPS_TIMED_IN_ALL_RUNS = 1024,
    TIMED_RUNS = 3,
    /* A launch that writes elsewhere in each run is never pinned down. */
    MOST_EXTRA_RUNS = 4,
};

static bool is_due(const rp_trial_state *self, uint64_t step, size_t next)
{
    return next < self->checks.count && self->checks.by_time[next]->output.after == step;
}

static rp_error *judge_due(rp_trial_state *self, const rp_run *run, uint64_t step, size_t *next)
{
    unsigned probe = self->build.progress->probe;
    for (; is_due(self, step, *next); ++*next) {
        rp_output_check *check = self->checks.by_time[*next];
        rp_progress_set(self->build.progress, RP_PHASE_CHECK, step);
        if (check->makes_truth && !check->seen)
            RP_TRY(rp_judge_take_bound(&self->judge, check, self->build.ops));
        rp_contents actual = rp_run_contents(run, check->output.view);
        RP_TRY(rp_wrap(probe ? rp_probe_judge(&self->judge, check, &actual, probe)
                             : rp_judge_run(&self->judge, check, &actual),
                       "output %s", check->output.name));
    }
    return NULL;
}

static void set_switches(const rp_trial_state *self, unsigned probe)
{
    rp_switches *switches = &self->build.target->switches;
    *switches = self->trial->plan.switches;
    if (probe & RP_PROBE_FILL) {
        switches->fill = probe == RP_PROBE_FILL ? self->fill.which : 1;
        switches->filled.first = self->fill.first;
        switches->filled.count = self->fill.count;
    }
    switches->reverse_threads ^= (probe & RP_PROBE_THREADS) != 0;
    switches->reverse_blocks ^= (probe & RP_PROBE_BLOCKS) != 0;
    switches->finds_faults = self->trial->plan.mode == RP_TRIAL_CHECK && self->judge.is_ref;
}

static rp_error *begin_run(rp_trial_state *self, rp_arena *arena, unsigned probe, rp_run **out_run)
{
    set_switches(self, probe);
    self->build.progress->probe = probe;
    bool second_poison = self->trial->plan.experiment.second_poison || (probe & RP_PROBE_POISON);
    rp_error *error = rp_run_begin(arena, &self->build, self->resident, second_poison, out_run);
    /* A module that does not load is the loader's refusal, whatever the target calls it. */
    if (error && error->code == RP_DECLINED && self->build.progress->step != RP_NONE)
        error->code = RP_UNSUPPORTED;
    return error;
}

static size_t steps_end(const rp_trial_state *self)
{
    return self->build.program->steps.count - self->trial->plan.experiment.without_last;
}

static rp_error *take_step(rp_trial_state *self, rp_run *run, size_t step, unsigned probe,
                           double *out_seconds)
{
    if (step < self->trial->plan.experiment.without_first &&
        self->build.program->steps.items[step].kind > RP_STEP_FREE)
        return NULL;
    set_switches(self, probe & RP_PROBE_NO_ATOMICS && self->has_atomics[step] ? 0 : probe);
    self->build.target->used_atomics = false;
    RP_TRY(rp_run_step(run, step, out_seconds));
    self->has_atomics[step] |= self->build.target->used_atomics;
    return NULL;
}

static bool must_wait_for_each_step(const rp_trial_state *self)
{
    return self->build.target->is_host || self->build.progress->one_by_one ||
           self->build.program->steps.count <= MOST_STEPS_ALWAYS_TIMED;
}

/* Whether times will be compared, and so must be those of single steps. */
static bool needs_times(const rp_trial_state *self)
{
    const rp_trial_plan *plan = &self->trial->plan;
    return plan->max_slowdown > 0 || rp_trial_makes_whole_golden(plan);
}

static bool times_steps(const rp_trial_state *self)
{
    const rp_trial_plan *plan = &self->trial->plan;
    if (must_wait_for_each_step(self) || plan->max_slowdown > 0) return true;
    return needs_times(self) && (self->build.program->steps.count <= MOST_STEPS_TIMED_IN_ALL_RUNS ||
                                 self->golden.repeats + TIMED_RUNS >= plan->repeats);
}

typedef struct {
    unsigned probe;
    bool judged, timed;
    rp_watch *watch; /* or NULL */
    /* These are filled in. */
    rp_run *run;
    rp_change_log *log;
    double *seconds; /* of each step; or if not `timed`, each step before a wait has all since the
                        last */
} pass;

static rp_error *wait_for_outputs(pass *it, uint64_t step, double *since)
{
    if (it->timed) return NULL;
    RP_TRY(rp_queue_drain(rp_run_queue(it->run)));
    it->seconds[step] += rp_now() - *since;
    return NULL;
}

static rp_error *take_steps(rp_trial_state *self, rp_arena *arena, pass *it)
{
    rp_run *run = it->run;
    size_t end = steps_end(self), next_check = it->judged ? 0 : self->checks.count;
    if (it->watch)
        RP_TRY(rp_change_log_begin(arena, &self->build, run, it->watch,
                                   self->trial->plan.experiment.without_first, end, &it->log));
    rp_sampler *sampler = NULL;
    if (it->watch && self->trial->plan.mode == RP_TRIAL_CHECK && !self->golden.repeats &&
        self->build.program->calls.count)
        RP_TRY(rp_sampler_new(arena, &self->build, run, &sampler));
    rp_repeat_log *repeat_log = it->judged && !it->probe ? self->repeat_log : NULL;
    double since = rp_now();
    for (size_t step = 0; step < end; step++) {
        const rp_step *what = &self->build.program->steps.items[step];
        if (repeat_log && what->op) {
            RP_TRY(rp_queue_drain(rp_run_queue(run)));
            RP_TRY(rp_repeat_log_before_step(repeat_log, run, step));
        }
        RP_TRY(take_step(self, run, step, it->probe, it->timed ? &it->seconds[step] : NULL));
        rp_progress_set(self->build.progress, RP_PHASE_CHECK, step);
        if (repeat_log && what->op) RP_TRY(rp_repeat_log_after_step(repeat_log, run, step));
        if (sampler) RP_TRY(rp_sampler_step(sampler, step));
        if (it->log) RP_TRY(rp_change_log_step(it->log, step));
        if (step + 1 < end && !is_due(self, step, next_check)) continue;
        RP_TRY(wait_for_outputs(it, step, &since));
        RP_TRY(judge_due(self, run, step, &next_check));
        since = rp_now();
    }
    if (sampler) RP_TRY(rp_sampler_finish(self->arena, sampler, &self->golden.samples));
    RP_TRY(judge_due(self, run, RP_NONE, &next_check));
    rp_progress_set(self->build.progress, RP_PHASE_CHECK, RP_NONE);
    return rp_run_check_guards(run);
}

static rp_error *run_pass(rp_trial_state *self, rp_arena *arena, pass *it)
{
    double started = rp_now();
    RP_TRY(begin_run(self, arena, it->probe, &it->run));
    if (!self->build.progress->runs_done) self->setup_seconds += rp_now() - started;
    it->seconds = RP_NEW(arena, double, self->build.program->steps.count);
    RP_TRY(rp_queue_explain(rp_run_queue(it->run), take_steps(self, arena, it)));
    self->build.progress->runs_done++;
    return NULL;
}

static void keep_fingerprints(rp_trial_state *self, const rp_change_log *log, bool even_inexact)
{
    if (even_inexact || rp_change_log_is_exact(log))
        rp_change_log_merge(self->arena, log, self->fingerprinted++ == 0, &self->golden);
    else
        self->build.progress->runs++;
}

static rp_error *run_once(rp_trial_state *self, unsigned probe)
{
    RP_SCRATCH(scratch);
    pass it = {probe, true, times_steps(self), .watch = probe ? NULL : self->watch};
    RP_TRY(run_pass(self, scratch, &it));
    if (probe) return NULL;

    if (it.log) keep_fingerprints(self, it.log, false);
    if (it.timed || !needs_times(self)) rp_timings_add(self->arena, &self->timings, it.seconds);
    self->golden.repeats++;
    return NULL;
}

rp_error *rp_trial_complete_fingerprints(rp_trial_state *self)
{
    for (size_t extra = 1; self->watch && self->fingerprinted < self->golden.repeats; extra++) {
        RP_SCRATCH(scratch);
        pass it = {.timed = must_wait_for_each_step(self), .watch = self->watch};
        RP_TRY(run_pass(self, scratch, &it));
        keep_fingerprints(self, it.log, extra >= MOST_EXTRA_RUNS);
    }
    return NULL;
}

static rp_error *run_watching_guards(rp_trial_state *self, unsigned probe)
{
    RP_SCRATCH(scratch);
    rp_run *run;
    RP_TRY(begin_run(self, scratch, probe, &run));
    for (size_t step = 0; step < steps_end(self); step++) {
        double seconds;
        RP_TRY(take_step(self, run, step, probe, &seconds));
        RP_TRY(rp_run_check_guards(run));
    }
    rp_progress_set(self->build.progress, RP_PHASE_CHECK, RP_NONE);
    return NULL;
}

/* Guards are read at the end, so it takes another run to name the step that wrote to one. */
rp_error *rp_trial_run_once(rp_trial_state *self, unsigned probe)
{
    rp_error *error = run_once(self, probe);
    if (!error || error->code != RP_VIOLATION || self->build.progress->phase != RP_PHASE_CHECK)
        return error;
    return rp_error_first(run_watching_guards(self, probe), error);
}

rp_error *rp_trial_find_varying_step(rp_trial_state *self, uint64_t *out_step)
{
    enum { RUNS = 3 };
    RP_SCRATCH(scratch);
    rp_watch *watch = rp_watch_new(scratch, self->build.program);
    rp_golden seen = {0};
    for (size_t i = 0; i < RUNS; i++) {
        RP_SCRATCH(memory);
        pass it = {RP_PROBE_AGAIN, .timed = true, .watch = watch};
        RP_TRY(run_pass(self, memory, &it));
        rp_change_log_merge(scratch, it.log, i == 0, &seen);
    }
    *out_step = rp_golden_first_varying_step(&seen);
    return NULL;
}
