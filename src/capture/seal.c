#include "capture/seal.h"

#include "base/file.h"
#include "base/text.h"
#include "target/stack.h"
#include "workflow/admit.h"
#include "workflow/failures.h"
#include "workflow/update.h"

#include <inttypes.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

typedef struct {
    rp_case it;
    const rp_capture *capture;
    const rp_application *application;
    const char *failure; /* of the application */
} sealing;

static const char *why_incomplete(const sealing *self)
{
    const rp_capture *capture = self->capture;
    if (capture->ending == RP_SPOOL_END) return NULL;
    /* Many programs leave through _exit, so a spool with no end tells nothing by itself. */
    const char *reason = capture->ending ? capture->reason : self->failure;
    if (!reason) return NULL;
    return rp_format(self->it.arena, "at step %zu, %s", capture->recording.program.steps.count,
                     reason);
}

static rp_error *prepare(sealing *self)
{
    rp_case *it = &self->it;
    rp_program *program = &it->recording.program;
    program->name = it->name;
    program->incomplete = why_incomplete(self);
    RP_TRY(rp_wrap(rp_program_check(program), "the capture"));
    return rp_case_pack(it, self->capture->store);
}

/* The trial held each output to the application's bytes, and calls a match `close`. */
static void judge_against_application(const sealing *self, rp_outcome *outcome)
{
    const rp_recording *recording = &self->it.recording;
    rp_result *result = outcome->result;
    rp_golden *golden = &outcome->trial_archive->recording.goldens.items[0];
    size_t identical = 0;
    for (size_t i = 0; i < golden->outputs.count; i++) {
        rp_values *values = &golden->outputs.items[i];
        rp_output_result *output = &result->outputs.items[i];
        if (output->verdict == RP_VERDICT_MISMATCH && result->step == RP_NONE)
            rp_result_set_step(result, &recording->program,
                               recording->program.outputs.items[i].after);
        if (output->verdict != RP_VERDICT_CLOSE) continue;
        values->varies |=
            !rp_blob_equal(&values->blob, &recording->reference.items[i].values->blob);
        output->varies = values->varies;
        if (!values->varies) output->verdict = RP_VERDICT_IDENTICAL;
        identical += !values->varies;
    }
    if (identical && identical == golden->outputs.count) result->verdict = RP_VERDICT_IDENTICAL;
    if (result->verdict == RP_VERDICT_MISMATCH)
        result->reason = rp_format(self->it.arena,
                                   "the replay does not give what the application read back at "
                                   "step %" PRIu64 ": %s",
                                   result->step, result->reason);
}

static void warn_of_varying(const sealing *self, const rp_golden *golden, rp_result *result)
{
    rp_arena *arena = self->it.arena;
    size_t outputs = 0;
    RP_EACH (values, golden->outputs)
        outputs += values->varies;
    uint64_t step = rp_golden_first_varying_step(golden);
    if (step == RP_NONE) return;
    rp_result_warn(result, "%s is the first to vary from run to run; %zu of %zu read-backs vary",
                   rp_step_text(arena, &self->it.recording.program, step), outputs,
                   golden->outputs.count);
}

static void add_libraries(const sealing *self, rp_stack *stack)
{
    rp_arena *arena = self->it.arena;
    rp_strings roles = {0};
    RP_EACH (path, self->capture->libraries) {
        const char *name = basename(*path);
        const char *role =
            rp_format(arena, RP_APPLICATION_ROLE "%.*s", (int)strcspn(name, "."), name);
        size_t known = roles.count;
        if (rp_strings_intern(arena, &roles, role) == known)
            rp_stack_add(arena, stack, role, *path, NULL);
    }
}

static void admit(const sealing *self, rp_policy policy, rp_outcome *outcome)
{
    outcome->result->meant_to_store = true;
    if (!self->capture->launches)
        rp_result_warn(outcome->result, "the application launched no kernel");
    if (!self->it.recording.program.outputs.count) {
        rp_result_warn(outcome->result,
                       "nothing was read back, so there is no golden; with --launches 0: "
                       "the memory that kernels write becomes the outputs");
        return;
    }
    if (!outcome->trial_archive) return;
    rp_golden *golden = &outcome->trial_archive->recording.goldens.items[0];
    judge_against_application(self, outcome);
    warn_of_varying(self, golden, outcome->result);
    add_libraries(self, &golden->stack);
    rp_admit(outcome, policy, true);
}

/* What came before the trouble is sound, and has its golden by now. */
static void report_ending(const sealing *self, rp_result *result)
{
    int status = self->application->status;
    rp_spool_kind ending = self->capture->ending;
    result->application = RP_NEW(result->arena, rp_application_end, 1);
    *result->application = (rp_application_end){
        .status = WIFSIGNALED(status) ? RP_NONE : (uint64_t)WEXITSTATUS(status),
        .signal = WIFSIGNALED(status) ? (uint64_t)WTERMSIG(status) : RP_NONE,
        .launches = self->capture->launches,
        .seconds = self->application->seconds};
    const char *incomplete = self->it.recording.program.incomplete;
    if (ending == RP_SPOOL_REFUSED) rp_result_raise(result, RP_VERDICT_ERROR, incomplete);
    if (ending == RP_SPOOL_FAULTED && !rp_verdict_fails(result->verdict))
        rp_result_raise(result, RP_VERDICT_CRASH, incomplete);
    if (!self->failure) return;
    if (rp_verdict_fails(result->verdict))
        rp_result_warn(result, "%s", self->failure);
    else
        rp_result_raise(result, WIFSIGNALED(status) ? RP_VERDICT_CRASH : RP_VERDICT_ERROR,
                        self->failure);
}

static const char *why_failed(const sealing *self)
{
    rp_spool_kind ending = self->capture->ending;
    bool stopped = ending == RP_SPOOL_REFUSED || ending == RP_SPOOL_FAULTED;
    return stopped ? self->it.recording.program.incomplete : self->failure;
}

/* A folder's search passes over it, since its name does not end as an archive's does. */
static const char *path_beside(rp_arena *arena, const char *path)
{
    const char *beside = rp_format(arena, "%s.new", path);
    for (unsigned number = 2; access(beside, F_OK) == 0; number++)
        beside = rp_format(arena, "%s.new%u", path, number);
    return beside;
}

/* Neither the archive that is there nor the application's run may be lost. */
static rp_error *write_archive(sealing *self, rp_outcomes outcomes, bool force)
{
    RP_SCRATCH(lock);
    rp_case *it = &self->it;
    rp_recording recording = it->recording;
    rp_admit_goldens(it, outcomes, &recording);
    if (recording.goldens.count) recording.reference.count = 0;
    rp_failures_update(it->arena, &recording.failures, outcomes);
    rp_failures_set(it->arena, &recording.failures, RP_FAILED_APPLICATION, why_failed(self));
    bool succeeded = recording.goldens.count && !recording.failures.count;
    RP_TRY(rp_update_lock(lock, it->path));
    if ((force && succeeded) || access(it->path, F_OK) != 0)
        return rp_update_write(it->path, &recording, rp_case_store(it), NULL);

    const char *beside = path_beside(it->arena, it->path);
    rp_derive_from(lock, it->path);
    RP_TRY(rp_update_write(beside, &recording, rp_case_store(it), NULL));
    if (!force)
        return rp_fail(RP_FAILED, "%s was written meanwhile, so this capture is in %s", it->path,
                       beside);
    RP_EACH (outcome, outcomes) {
        outcome->result->archive = beside;
        rp_result_warn(outcome->result, "%s was left as it was", it->path);
    }
    return NULL;
}

/* A rule that does not fit must not cost the run of the application. */
static rp_error *try_rules(rp_case *it, rp_rule_changes rules, rp_strings *out_inherited)
{
    rp_case earlier = {0};
    if (access(it->path, F_OK) == 0) rp_error_free(rp_case_open(it->arena, it->path, &earlier));
    if (!rules.count && !earlier.archives.count) return NULL;
    rp_recording changed = it->recording;
    RP_UNSHARE(it->arena, changed.program.outputs);
    rp_error *error =
        rp_rules_inherit(it->arena, &earlier.recording, rp_case_store(it), &changed, out_inherited);
    if (!error) error = rp_rules_apply(it->arena, rules, rp_case_store(it), &changed);
    if (error || rules.count) out_inherited->count = 0;
    RP_TRY(rp_wrap(error, "the archive was written without rules"));
    it->recording = changed;
    return rp_case_refresh(it);
}

rp_outcomes rp_capture_seal(rp_arena *arena, rp_engine_options options, const rp_capture *capture,
                            const rp_application *application, const char *path)
{
    const rp_spool_origin *origin = &capture->origin;
    if (!options.targets.count)
        *RP_PUSH(arena, options.targets) =
            origin->device ? rp_format(arena, "%s:%" PRIu64, origin->family, origin->device)
                           : origin->family;
    rp_engine *engine = rp_engine_new(arena, options);
    sealing self = {
        .it = {arena, path, rp_path_stem(arena, path), .recording = capture->recording},
        .capture = capture,
        .application = application,
        .failure = rp_application_failure(arena, application),
    };
    rp_error *error = prepare(&self);
    if (error) return rp_engine_refuse_named(engine, &self.it, error);

    rp_outcomes outcomes = {0};
    rp_strings inherited = {0};
    rp_error *misfit = try_rules(&self.it, options.rules, &inherited);
    rp_engine_run(engine, &self.it, rp_engine_named(engine), rp_admit_plan(engine), &outcomes);
    RP_EACH (outcome, outcomes) {
        admit(&self, options.policy, outcome);
        report_ending(&self, outcome->result);
    }
    rp_admit_fail(outcomes, write_archive(&self, outcomes, options.force));
    rp_rules_tell_inherited(inherited, outcomes.items->result);
    rp_result_fail(outcomes.items->result, misfit);
    return outcomes;
}
