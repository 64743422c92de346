#include "trial/trial_runs.h"

#include "exec/change_log.h"
#include "judge/probes.h"

static rp_error *judge_due(rp_trial_state *self, const rp_run *run, uint64_t step, size_t *next)
{
    unsigned probe = self->build.progress->probe;
    for (; *next < self->checks.count; ++*next) {
        rp_output_check *check = self->checks.by_time[*next];
        if (check->output.after != step) break;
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
    switches->other_fill ^= (probe & RP_PROBE_SHARED) != 0;
    switches->reverse_threads ^= (probe & RP_PROBE_THREADS) != 0;
    switches->reverse_blocks ^= (probe & RP_PROBE_BLOCKS) != 0;
    switches->fill_absent_lanes = probe != RP_PROBE_LANES;
}

static rp_error *begin_run(rp_trial_state *self, rp_arena *arena, unsigned probe, rp_run **out_run)
{
    set_switches(self, probe);
    self->build.progress->probe = probe;
    bool second_poison = self->trial->plan.experiment.second_poison || (probe & RP_PROBE_POISON);
    rp_error *error = rp_run_begin(arena, &self->build, second_poison, out_run);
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

static rp_error *run_once(rp_trial_state *self, unsigned probe)
{
    RP_SCRATCH(scratch);
    const rp_program *program = self->build.program;
    bool first = !probe && self->golden.repeats == 0;
    double started = rp_now();
    rp_run *run;
    RP_TRY(begin_run(self, scratch, probe, &run));
    if (first) self->setup_seconds += rp_now() - started;

    rp_change_log *log = NULL;
    if (self->trial->plan.keep.fingerprints && !probe)
        RP_TRY(rp_change_log_begin(scratch, program, run, &log));
    double *seconds = RP_NEW(scratch, double, program->steps.count);
    size_t next_check = 0;
    rp_repeat_log *repeat_log = probe ? NULL : self->repeat_log;
    for (size_t step = 0; step < steps_end(self); step++) {
        if (repeat_log) RP_TRY(rp_repeat_log_before_step(repeat_log, run, step));
        RP_TRY(take_step(self, run, step, probe, &seconds[step]));
        rp_progress_set(self->build.progress, RP_PHASE_CHECK, step);
        if (repeat_log) RP_TRY(rp_repeat_log_after_step(repeat_log, run, step));
        if (log) RP_TRY(rp_change_log_step(log, step));
        RP_TRY(judge_due(self, run, step, &next_check));
    }
    RP_TRY(judge_due(self, run, RP_NONE, &next_check));
    rp_progress_set(self->build.progress, RP_PHASE_CHECK, RP_NONE);
    RP_TRY(rp_run_check_guards(run));
    if (probe) return NULL;

    if (log) rp_change_log_merge(self->arena, log, first, &self->golden);
    rp_timings_add(self->arena, &self->timings, seconds);
    self->golden.repeats++;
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
    const rp_program *program = self->build.program;
    rp_golden seen = {0};
    for (size_t i = 0; i < RUNS; i++) {
        RP_SCRATCH(memory);
        rp_run *run;
        rp_change_log *log;
        double seconds;
        RP_TRY(begin_run(self, memory, RP_PROBE_AGAIN, &run));
        RP_TRY(rp_change_log_begin(memory, program, run, &log));
        for (size_t step = 0; step < program->steps.count; step++) {
            RP_TRY(take_step(self, run, step, RP_PROBE_AGAIN, &seconds));
            RP_TRY(rp_change_log_step(log, step));
        }
        rp_change_log_merge(scratch, log, i == 0, &seen);
    }
    *out_step = rp_golden_first_varying_step(&seen);
    return NULL;
}
