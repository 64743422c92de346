#include "trial/trial.h"

#include "base/text.h"
#include "judge/slowdown.h"
#include "reissue/reissue.h"
#include "trial/reference_probes.h"

/* Bits that moved are run this often at least, to tell `drift` from `unstable`, and to measure a
 * spread that the golden does not hold. */
enum { RUNS_AFTER_DRIFT = 3, RUNS_FOR_SPREAD = 5 };

static bool needs_second_poison(const rp_trial_state *self)
{
    /* Applications read back memory that they never wrote, such as padding. */
    if (self->build.program->origin == RP_CAPTURED) return false;
    for (size_t i = 0; i < self->checks.count; i++) {
        const rp_output_check *check = &self->checks.items[i];
        if (check->maybe_unwritten.count || check->truth_read_unwritten) return true;
    }
    RP_EACH (buffer, self->build.program->buffers)
        if (!buffer->init && self->trial->plan.mode == RP_TRIAL_CHECK) return true;
    return false;
}

static uint64_t runs_needed(const rp_trial_state *self)
{
    if (self->trial->plan.mode == RP_TRIAL_EXPERIMENT) return 0;
    rp_verdict worst = RP_VERDICT_IDENTICAL;
    bool moved = false;
    for (size_t i = 0; i < self->checks.outputs; i++) {
        const rp_output_check *check = &self->checks.items[i];
        const rp_values *golden = check->golden;
        worst = RP_MAX(worst, check->verdict);
        if (!check->kept.count || self->trial->plan.keep.reference) continue;
        if (golden && !golden->varies)
            moved = true;
        else if (!rp_output_check_has_reference(check) && !(golden && golden->variation))
            return RUNS_FOR_SPREAD;
    }
    return moved || worst == RP_VERDICT_DRIFT ? RUNS_AFTER_DRIFT : 0;
}

static rp_error *run_all(rp_trial_state *self, rp_result *result)
{
    RP_SCRATCH(between_runs);
    self->resident = self->build.target->is_host ? NULL : rp_resident_new(between_runs);
    if (self->trial->plan.keep.fingerprints)
        self->watch = rp_watch_new(between_runs, self->build.program);
    self->build.progress->runs = self->trial->plan.repeats;
    for (uint64_t wanted = self->trial->plan.repeats; self->golden.repeats < wanted;) {
        RP_TRY(rp_trial_run_once(self, 0));
        uint64_t needed = runs_needed(self);
        if (needed > wanted) self->build.progress->runs += needed - wanted;
        wanted = RP_MAX(wanted, needed);
    }
    RP_TRY(rp_trial_complete_fingerprints(self));
    if (self->trial->plan.mode == RP_TRIAL_EXPERIMENT) return NULL;
    if (self->trial->installed)
        RP_TRY(rp_reissue(&self->build, self->resident, self->trial->installed, result,
                          self->trial->plan.mode == RP_TRIAL_CHECK ? &self->golden.library_results
                                                                   : NULL));
    /* A token has no kernel of the user's to doubt, and oracles are slow. */
    if (self->trial->plan.mode == RP_TRIAL_CHECK && self->judge.is_ref)
        return self->build.program->origin == RP_TOKEN ? NULL : rp_probe_reference(self);
    return needs_second_poison(self) ? rp_trial_run_once(self, RP_PROBE_POISON) : NULL;
}

static rp_error *store_binaries(rp_trial_state *self)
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

static rp_error *write_trial_archive(rp_trial_state *self)
{
    const rp_target *target = self->build.target;
    rp_golden *golden = &self->golden;
    char recorded[32];
    strftime(recorded, sizeof recorded, "%FT%TZ", gmtime(&(time_t){time(NULL)}));
    self->build.progress->probe = 0;
    golden->target = target->family;
    golden->kind = target->kind;
    golden->model = target->model;
    golden->recorded = rp_format(self->arena, "%s", recorded);
    golden->stack = self->trial->stack;
    if (rp_trial_makes_whole_golden(&self->trial->plan) && !self->judge.is_ref) {
        rp_timings_store(self->arena, &self->timings, golden);
        RP_TRY(store_binaries(self));
    }

    rp_recording trial_archive = {.program = *self->build.program};
    trial_archive.program.calls.count = 0; /* the command has them */
    rp_runs *kept = RP_NEW(self->arena, rp_runs, trial_archive.program.outputs.count);
    for (size_t i = 0; i < trial_archive.program.outputs.count; i++) {
        *RP_PUSH(self->arena, golden->outputs) = self->checks.items[i].first;
        kept[i] = self->checks.items[i].kept;
        if (self->trial->plan.keep.reference)
            *RP_PUSH(self->arena, trial_archive.reference) =
                rp_output_checks_truth(&self->checks, i);
    }
    *RP_PUSH(self->arena, trial_archive.goldens) = *golden;
    rp_runs_as_goldens(self->arena, kept, *golden, &trial_archive);
    return rp_writer_finish_thin(self->trial_archive, &trial_archive);
}

static rp_error *open_trial_archive(void *context, rp_writer **out_writer)
{
    rp_trial_state *self = context;
    if (self->trial->trial_archive_fd < 0)
        return rp_fail(RP_FAILED, "judging it takes a temporary file, and TMPDIR holds none");
    if (!self->trial_archive)
        RP_TRY(rp_writer_begin(self->arena, self->trial->trial_archive_fd, &self->trial_archive));
    *out_writer = self->trial_archive;
    return NULL;
}

static rp_error *run_and_seal(rp_trial_state *self, rp_result *result)
{
    const rp_trial *trial = self->trial;
    rp_trial_mode mode = trial->plan.mode;
    self->judge =
        (rp_judge){self->arena,
                   trial->build.store,
                   .recheck = mode != RP_TRIAL_REPLAY,
                   .is_ref = rp_same_text(trial->build.target->family, "ref"),
                   .doubts_nan = mode != RP_TRIAL_EXPERIMENT && !trial->plan.check.takes_nan,
                   .open_writer = mode == RP_TRIAL_EXPERIMENT ? NULL : open_trial_archive,
                   .context = self};
    rp_run_role role = self->judge.is_ref ? RP_AS_REF : RP_AS_DEVICE;
    if (trial->plan.keep.reference) role = RP_AS_REF_MAKING_TRUTH;
    self->checks = rp_output_checks_new(self->arena, trial->recording, trial->golden, role);
    for (size_t i = 0; i < self->checks.outputs; i++)
        self->checks.items[i].split = rp_ops_split(trial->build.ops, &self->checks.items[i].output);
    if (mode != RP_TRIAL_REPLAY) {
        RP_TRY(open_trial_archive(self, &self->judge.writer));
        self->judge.store = rp_writer_store(self->judge.writer);
        self->judge.store->next = trial->build.store;
    }
    if (trial->plan.compares_repeats)
        self->repeat_log = rp_repeat_log_new(self->arena, &self->build);
    RP_TRY(run_all(self, result));
    rp_output_checks_settle(self->arena, &self->checks);
    return self->trial_archive ? write_trial_archive(self) : NULL;
}

void rp_trial_fail(const rp_build *build, rp_result *result, rp_error *error)
{
    if (!error) return;
    RP_SCRATCH(scratch);
    if (error->code == RP_UNSUPPORTED && build->golden) {
        rp_error_prefix(error, "it ran for the golden, and is declined now");
        error->code = RP_FAILED;
    }
    if (rp_progress_in_doubt(build->progress, false)) {
        rp_error_prefix(error, "%s", rp_progress_queued_text(scratch, build->progress));
    } else if (error->code != RP_INVALID) {
        rp_error_prefix(error, "%s", rp_progress_text(scratch, build->progress, build->program));
        rp_result_set_step(result, build->program, build->progress->step);
    }
    if (error->code == RP_FAILED && build->progress->phase == RP_PHASE_COMPILE)
        result->cause = RP_CAUSE_BUILD_FAILED;
    rp_result_fail(result, error);
}

void rp_trial_run(const rp_trial *trial, rp_trial_report *report)
{
    rp_result *result = report->result;
    rp_arena *arena = result->arena;
    rp_trial_state self = {
        .trial = trial,
        .arena = arena,
        .build = trial->build,
        .timings = {.steps = trial->build.program->steps.count},
        .has_atomics = RP_NEW(arena, bool, trial->build.program->steps.count),
        .setup_seconds = trial->build_seconds,
    };
    rp_error *error = run_and_seal(&self, result);
    report->sealed = !error && self.trial_archive;
    rp_output_checks_report(&self.checks, result);
    if (self.repeat_log) rp_repeat_log_report(self.repeat_log, result);
    result->seconds.setup = self.setup_seconds;
    result->seconds.run = rp_timings_total(&self.timings).seconds;
    if (!error)
        report->untimed = rp_slowdown_measure(&self.timings, self.build.program, trial->golden,
                                              self.build.target, trial->plan.max_slowdown, result);
    rp_trial_fail(&self.build, result, error);
}
