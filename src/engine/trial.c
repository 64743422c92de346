#include "engine/trial.h"

#include "base/text.h"
#include "engine/changes.h"
#include "engine/slowdown.h"
#include "engine/spread.h"
#include "engine/watches.h"

/* Bits that moved are run this often at least, to tell `drift` from `unstable`. */
enum { RUNS_AFTER_DRIFT = 3 };

typedef struct {
    const rp_trial *trial;
    rp_arena *arena;
    rp_build build;
    rp_judge judge;
    rp_watches watches;
    rp_timings timings;
    rp_spread *spread; /* or NULL */
    rp_golden golden;
    double setup_seconds;
} trial_state;

static rp_error *judge_due(trial_state *self, const rp_run *run, uint64_t step, size_t *next)
{
    unsigned probe = self->build.progress->probe;
    for (; *next < self->watches.count; ++*next) {
        rp_watch *watch = self->watches.by_time[*next];
        if (watch->output.after != step) break;
        rp_progress_set(self->build.progress, RP_PHASE_CHECK, step);
        if (watch->makes_truth && !watch->seen)
            RP_TRY(rp_judge_take_bound(&self->judge, watch, self->build.ops));
        rp_contents actual = rp_run_contents(run, &watch->output.range, watch->output.type);
        RP_TRY(rp_wrap(probe ? rp_judge_probe(&self->judge, watch, &actual, probe)
                             : rp_judge_run(&self->judge, watch, &actual),
                       "output %s", watch->output.name));
    }
    return NULL;
}

static rp_error *begin_run(trial_state *self, rp_arena *arena, unsigned probe, rp_run **out_run)
{
    rp_switches *switches = &self->build.target->switches;
    *switches = self->trial->plan.switches;
    switches->other_fill ^= (probe & RP_PROBE_SHARED) != 0;
    switches->reverse_threads ^= (probe & RP_PROBE_THREADS) != 0;
    switches->reverse_blocks ^= (probe & RP_PROBE_BLOCKS) != 0;
    switches->fill_absent_lanes = probe != RP_PROBE_LANES;
    self->build.progress->probe = probe;
    bool second_poison = self->trial->plan.second_poison || (probe & RP_PROBE_POISON);
    rp_error *error = rp_run_begin(arena, &self->build, second_poison, out_run);
    /* Code that gave a golden on this kind of device, and loads no longer, is a regression. */
    if (error && error->code == RP_DECLINED && self->trial->golden &&
        self->build.progress->step != RP_NONE)
        error->code = RP_FAILED;
    return error;
}

static size_t steps_end(const trial_state *self)
{
    return self->build.program->steps.count - self->trial->plan.without_last;
}

static bool is_taken(const trial_state *self, size_t step)
{
    return step >= self->trial->plan.without_first ||
           self->build.program->steps.items[step].kind <= RP_STEP_FREE;
}

static rp_error *run_once(trial_state *self, unsigned probe)
{
    RP_SCRATCH(scratch);
    const rp_program *program = self->build.program;
    bool first = !probe && self->golden.repeats == 0;
    double started = rp_now();
    rp_run *run;
    RP_TRY(begin_run(self, scratch, probe, &run));
    if (first) self->setup_seconds += rp_now() - started;

    rp_change_log *log = NULL;
    if (self->trial->plan.fingerprints && !probe)
        RP_TRY(rp_change_log_begin(scratch, program, run, &log));
    double *seconds = RP_NEW(scratch, double, program->steps.count);
    size_t next_watch = 0;
    rp_spread *spread = probe ? NULL : self->spread;
    for (size_t step = 0; step < steps_end(self); step++) {
        if (spread) RP_TRY(rp_spread_before_step(spread, run, step));
        if (is_taken(self, step)) RP_TRY(rp_run_step(run, step, &seconds[step]));
        rp_progress_set(self->build.progress, RP_PHASE_CHECK, step);
        if (spread) RP_TRY(rp_spread_after_step(spread, run, step));
        if (log) RP_TRY(rp_change_log_step(log, step));
        RP_TRY(judge_due(self, run, step, &next_watch));
    }
    RP_TRY(judge_due(self, run, RP_NONE, &next_watch));
    rp_progress_set(self->build.progress, RP_PHASE_CHECK, RP_NONE);
    RP_TRY(rp_run_check_guards(run));
    if (probe) return NULL;

    if (log) rp_change_log_merge(self->arena, log, first, &self->golden);
    rp_timings_add(self->arena, &self->timings, seconds);
    self->golden.repeats++;
    return NULL;
}

static rp_error *run_watching_guards(trial_state *self, unsigned probe)
{
    RP_SCRATCH(scratch);
    rp_run *run;
    RP_TRY(begin_run(self, scratch, probe, &run));
    for (size_t step = 0; step < steps_end(self); step++) {
        double seconds;
        if (is_taken(self, step)) RP_TRY(rp_run_step(run, step, &seconds));
        RP_TRY(rp_run_check_guards(run));
    }
    rp_progress_set(self->build.progress, RP_PHASE_CHECK, RP_NONE);
    return NULL;
}

/* Guards are read at the end, so it takes another run to name the step that wrote to one. */
static rp_error *run_and_blame(trial_state *self, unsigned probe)
{
    rp_error *error = run_once(self, probe);
    if (!error || error->code != RP_VIOLATION || self->build.progress->phase != RP_PHASE_CHECK)
        return error;
    return rp_error_first(run_watching_guards(self, probe), error);
}

static rp_error *probe_reference(trial_state *self, unsigned probe)
{
    rp_error *error = run_and_blame(self, probe);
    if (!error || probe == RP_PROBE_POISON) return error;
    /* GPUs start blocks in order, and kernels may wait for earlier ones. */
    bool excused =
        error->code == RP_DECLINED || (error->code == RP_STUCK && probe == RP_PROBE_BLOCKS);
    if (!excused && error->code != RP_STUCK && error->code != RP_VIOLATION &&
        error->code != RP_FAULT)
        return error;
    const char *place = rp_progress_text(self->arena, self->build.progress, self->build.program);
    for (size_t i = 0; !excused && i < self->watches.count; i++)
        if (!self->watches.items[i].doubt)
            self->watches.items[i].doubt = rp_format(self->arena, "%s: %s", place, error->text);
    rp_error_free(error);
    return NULL;
}

/* Many correct kernels shuffle from an absent lane and throw the value away. So that is reported
 * only once an output has been seen to depend on the fill. */
static rp_error *blame_absent_lanes(trial_state *self)
{
    for (size_t i = 0; i < self->watches.count; i++)
        if (self->watches.items[i].doubt) return run_once(self, RP_PROBE_LANES);
    return NULL;
}

/* One run with every probe clears most programs; the others get each in turn. */
static rp_error *question_reference(trial_state *self)
{
    rp_error *error = run_once(self, RP_PROBE_ALL);
    bool moved = error;
    rp_error_free(error);
    for (size_t i = 0; i < self->watches.count; i++)
        moved |= self->watches.items[i].moved;
    if (!moved) return NULL;
    RP_TRY(probe_reference(self, RP_PROBE_SHARED));
    RP_TRY(blame_absent_lanes(self));
    static const unsigned probes[] = {RP_PROBE_POISON, RP_PROBE_THREADS, RP_PROBE_BLOCKS};
    for (size_t i = 0; i < RP_COUNT(probes); i++)
        RP_TRY(probe_reference(self, probes[i]));
    return NULL;
}

static bool needs_second_poison(const trial_state *self)
{
    /* Applications read back memory that they never wrote, such as padding. */
    if (self->build.program->origin == RP_CAPTURED) return false;
    for (size_t i = 0; i < self->watches.count; i++) {
        const rp_watch *watch = &self->watches.items[i];
        if (watch->suspects.count || rp_watch_read_poison(watch)) return true;
    }
    RP_EACH (buffer, self->build.program->buffers)
        if (!buffer->init && self->trial->plan.thorough) return true;
    return false;
}

static rp_error *run_all(trial_state *self)
{
    for (uint64_t wanted = self->trial->plan.repeats; self->golden.repeats < wanted;) {
        RP_TRY(run_and_blame(self, 0));
        if (rp_watches_worst(&self->watches) == RP_VERDICT_DRIFT && !self->trial->plan.bare)
            wanted = RP_MAX(wanted, RUNS_AFTER_DRIFT);
    }
    if (self->trial->plan.bare) return NULL;
    /* A token has no kernel of the user's to doubt, and oracles are slow. */
    if (self->trial->plan.makes_truth ||
        (self->trial->plan.thorough && rp_same_text(self->build.target->family, "ref")))
        return self->build.program->origin == RP_TOKEN ? NULL : question_reference(self);
    return needs_second_poison(self) ? run_and_blame(self, RP_PROBE_POISON) : NULL;
}

static rp_error *store_binaries(trial_state *self)
{
    for (size_t i = 0; i < self->build.program->modules.count; i++) {
        const rp_built_module *module = &self->build.modules[i];
        if (!module->used || module->unit.module->kind != RP_MODULE_SOURCE) continue;
        rp_stored_binary *stored = RP_PUSH(self->arena, self->golden.binaries);
        *stored = (rp_stored_binary){.module = i, .names = module->binary.names};
        RP_TRY(rp_writer_add_blob(self->judge.writer, module->binary.image, &stored->blob));
    }
    return NULL;
}

static rp_error *write_product(trial_state *self)
{
    const rp_target *target = self->build.target;
    rp_golden *golden = &self->golden;
    char recorded[32];
    strftime(recorded, sizeof recorded, "%FT%TZ", gmtime(&(time_t){time(NULL)}));
    self->build.progress->probe = 0;
    golden->target = target->family;
    golden->kind = target->kind;
    golden->model = target->model;
    golden->recorded = recorded;
    golden->stack = self->trial->stack;
    if (!rp_same_text(target->family, "ref")) {
        rp_timings_store(self->arena, &self->timings, golden);
        RP_TRY(store_binaries(self));
    }

    rp_recording product = {.program = *self->build.program, .goldens = {golden, 1, 1}};
    for (size_t i = 0; i < product.program.outputs.count; i++) {
        *RP_PUSH(self->arena, golden->outputs) = self->watches.items[i].first;
        if (self->trial->plan.makes_truth)
            *RP_PUSH(self->arena, product.reference) = rp_watches_truth(&self->watches, i);
    }
    return rp_writer_finish_thin(self->judge.writer, &product);
}

static rp_error *conduct(trial_state *self)
{
    const rp_trial *trial = self->trial;
    self->judge = (rp_judge){self->arena, trial->build.store, .recheck = trial->plan.thorough};
    if (trial->plan.thorough) {
        RP_TRY(rp_writer_begin(self->arena, trial->product_fd, &self->judge.writer));
        self->judge.store = rp_writer_store(self->judge.writer);
        self->judge.store->next = trial->build.store;
    }
    if (trial->plan.spread) self->spread = rp_spread_new(self->arena, &self->build);
    RP_TRY(run_all(self));
    rp_watches_settle(self->arena, &self->watches);
    return trial->plan.thorough ? write_product(self) : NULL;
}

void rp_trial_fail(const rp_build *build, json_t *result, rp_error *error)
{
    if (!error) return;
    RP_SCRATCH(scratch);
    if (error->code != RP_INVALID) {
        rp_error_prefix(error, "%s", rp_progress_text(scratch, build->progress, build->program));
        rp_result_set_step(result, build->program, build->progress->step);
    }
    rp_result_fail(result, error);
}

void rp_trial_run(const rp_trial *trial, json_t *result)
{
    RP_SCRATCH(arena);
    trial_state self = {
        .trial = trial,
        .arena = arena,
        .build = trial->build,
        .watches = rp_watches_new(arena, trial->recording, trial->golden,
                                  rp_same_text(trial->build.target->family, "ref"),
                                  trial->plan.makes_truth),
        .timings = {.steps = trial->build.program->steps.count},
        .setup_seconds = trial->build_seconds,
    };
    rp_error *error = conduct(&self);
    if (!error && trial->plan.thorough) json_object_set_new(result, "sealed", json_true());
    rp_watches_report(&self.watches, result);
    if (self.spread) rp_spread_report(self.spread, result);
    json_object_set_new(result, "seconds",
                        json_pack("{sf sf}", "setup", self.setup_seconds, "run",
                                  rp_timings_total(&self.timings).seconds));
    double ratio = rp_verdict_fails(rp_result_verdict(result)) ? 0 : trial->plan.max_slowdown;
    if (!error)
        rp_slowdown_measure(&self.timings, self.build.program, trial->golden, self.build.target,
                            ratio, result);
    rp_trial_fail(&self.build, result, error);
}
