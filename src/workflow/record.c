#include "workflow/record.h"

#include "base/file.h"
#include "base/text.h"
#include "exec/contents.h"
#include "judge/loose_tolerance.h"
#include "workflow/admit.h"
#include "workflow/failures.h"
#include "workflow/reference.h"
#include "workflow/update.h"

#include <unistd.h>

enum { DEFAULT_WAVE = 32, CHECK_REPEATS = 2 };

typedef struct {
    rp_engine *engine;
    rp_case it;
    rp_program given;     /* as it was read, before any other rule */
    rp_strings inherited; /* outputs that keep an archive's rule */
} recorder;

/* What is at the case's path now. */
typedef struct {
    rp_recording today; /* the program with the rules that it has there */
    rp_archive *kept;   /* if its goldens are still true */
    bool would_be_lost; /* else, whether it is worth anything */
} destination;

/* A new name, skip or rule leaves the goldens true, and so do the same inputs from another origin.
 */
static bool computes_the_same(rp_program today, const rp_program *recorded)
{
    RP_SCRATCH(scratch);
    if (today.buffers.count != recorded->buffers.count ||
        today.outputs.count != recorded->outputs.count)
        return false;
    RP_UNSHARE(scratch, today.outputs);
    for (size_t i = 0; i < today.outputs.count; i++)
        today.outputs.items[i].rule = recorded->outputs.items[i].rule;
    RP_UNSHARE(scratch, today.buffers);
    for (size_t i = 0; i < today.buffers.count; i++) {
        rp_data **init = &today.buffers.items[i].init, *old = recorded->buffers.items[i].init;
        if (*init && old && rp_blob_equal(&(*init)->blob, &old->blob)) *init = old;
    }
    today.seed = recorded->seed;
    today.name = recorded->name;
    today.skips = recorded->skips;
    if (!today.wave) today.wave = recorded->wave;
    return rp_program_equal_as_known(&today, recorded);
}

static rp_error *choose_rules(recorder *self, const rp_recording *earlier, rp_recording *out_today)
{
    rp_arena *arena = self->it.arena;
    *out_today = (rp_recording){.program = self->given};
    RP_UNSHARE(arena, out_today->program.outputs);
    rp_rules_note_given(arena, out_today);
    rp_strings inherited = {0};
    if (earlier) RP_TRY(rp_rules_inherit(arena, earlier, NULL, out_today, &inherited));
    if (!self->engine->options.rules.count) self->inherited = inherited;
    return rp_rules_apply(arena, self->engine->options.rules, NULL, out_today);
}

static rp_error *look_at_destination(recorder *self, destination *out_found)
{
    const char *path = self->it.path;
    *out_found = (destination){0};
    if (access(path, F_OK) != 0) return choose_rules(self, NULL, &out_found->today);
    rp_case earlier;
    rp_error *error = rp_case_open(self->it.arena, path, &earlier);
    rp_error *misfit = choose_rules(self, error ? NULL : &earlier.recording, &out_found->today);
    if (misfit) return rp_error_first(misfit, error);
    const rp_program *today = &out_found->today.program;
    if (!error && computes_the_same(*today, &earlier.recording.program)) {
        rp_archive *archive = earlier.archives.items[0];
        error = rp_wrap(rp_rules_adopt(today, archive->store, &archive->recording), "%s", path);
        if (!error) out_found->kept = archive;
        if (!error) return NULL;
    }
    size_t goldens = earlier.recording.goldens.count;
    if (!error && goldens)
        error =
            rp_fail(RP_INVALID, "%s: the program has changed, so its %zu golden%s would be dropped",
                    path, goldens, goldens == 1 ? "" : "s");
    if (!error && earlier.recording.program.origin == RP_CAPTURED)
        error = rp_fail(RP_INVALID, "%s: holds the capture of an application", path);
    out_found->would_be_lost = error;
    rp_error *refusal = error && !self->engine->options.force
                            ? rp_fail(RP_INVALID, "%s; --force replaces it%s", error->text,
                                      goldens ? ", and `check --against` tests the change" : "")
                            : NULL;
    rp_error_free(error);
    return refusal;
}

static uint64_t settle_wave(rp_engine *engine)
{
    rp_target_workers devices = rp_engine_devices(engine);
    RP_EACH (worker, devices) {
        uint64_t wave = rp_engine_identify(engine, worker)->wave;
        if (wave) return wave;
    }
    return DEFAULT_WAVE;
}

static rp_error *add_expected(rp_case *it, rp_store *store)
{
    rp_recording *recording = &it->recording;
    RP_EACH (output, recording->program.outputs) {
        rp_truth *truth = RP_PUSH(it->arena, recording->reference);
        if (!output->expect) {
            truth->missing = "ref has not run";
            continue;
        }
        truth->values = RP_NEW(it->arena, rp_values, 1);
        rp_contents contents = rp_stored_contents(store, output->expect, output->view.type);
        RP_TRY(rp_contents_measure(it->arena, &contents, NULL, NULL, truth->values));
    }
    return NULL;
}

static rp_error *check_writable(const char *path)
{
    RP_SCRATCH(scratch);
    rp_draft *draft;
    RP_TRY(rp_make_folders(rp_path_folder(scratch, path)));
    return rp_draft_begin(scratch, path, &draft);
}

static rp_error *prepare(recorder *self, const rp_planned *planned, const rp_recording *against)
{
    rp_case *it = &self->it;
    rp_store *store;
    RP_TRY(rp_planned_load(it->arena, planned, against ? against->program.sizes : (rp_sizes){0},
                           rp_engine_capacity(self->engine), &self->given, &store));
    destination found = {0};
    /* Learn now, not after the run, that the archive cannot be written. */
    if (it->path) RP_TRY(check_writable(it->path));
    RP_TRY(it->path ? look_at_destination(self, &found)
                    : choose_rules(self, against, &found.today));
    rp_recording *recording = &it->recording;
    *recording = found.today;
    if (found.kept) {
        recording->program = found.kept->recording.program;
        recording->program.name = found.today.program.name;
        recording->program.skips = found.today.program.skips;
        recording->reference = found.kept->recording.reference;
        recording->goldens = found.kept->recording.goldens;
        rp_case_add_archive(it, found.kept);
        if (recording->reference.count) return rp_case_refresh(it);
        found.kept->store->next = store;
        store = found.kept->store;
    }
    if (!recording->program.wave && against) recording->program.wave = against->program.wave;
    if (!recording->program.wave) recording->program.wave = settle_wave(self->engine);
    self->given.wave = recording->program.wave;
    RP_TRY(add_expected(it, store));
    return rp_case_pack(it, store);
}

/* Each output is looked at once: on the result that has its truth, or else its first golden. */
static rp_error *warn_of_zeros(const rp_case *it, rp_outcomes outcomes)
{
    const rp_recording *recording = &it->recording;
    for (size_t i = 0; i < recording->program.outputs.count; i++) {
        const rp_values *expected = recording->reference.items[i].values;
        const rp_outcome *outcome = outcomes.items; /* of `ref` */
        while (!expected && ++outcome < outcomes.items + outcomes.count)
            if (outcome->result->stored)
                expected = &outcome->trial_archive->recording.goldens.items[0].outputs.items[i];
        if (expected)
            RP_TRY(rp_warn_of_loose_tolerance(&recording->program.outputs.items[i], expected,
                                              recording->reference.items[i].bound,
                                              rp_case_store(it), outcome->result));
    }
    return NULL;
}

/* A grid of 0, or an input named as the output, agrees everywhere and tests nothing. */
static void warn_if_idle(const rp_recording *recording, rp_outcomes outcomes)
{
    const rp_program *program = &recording->program;
    for (size_t i = 0; i < program->outputs.count; i++) {
        rp_range range = program->outputs.items[i].view.range;
        const rp_data *init = program->buffers.items[range.buffer].init;
        const rp_values *expected = recording->reference.items[i].values;
        if (range.size && !(init && expected && rp_blob_equal(&init->blob, &expected->blob)))
            return;
    }
    rp_result_warn(outcomes.items->result,
                   "doing nothing would pass: every output is empty, or ends as it "
                   "began");
}

/* `close` is the best that a first run can get, so it is told from one that is only near. */
static void explain_first_passes(const rp_recording *recording, rp_outcomes outcomes)
{
    RP_EACH (outcome, outcomes) {
        rp_result *result = outcome->result;
        bool equal =
            result->verdict == RP_VERDICT_CLOSE && !result->compared_stacks && !*result->reason;
        for (size_t i = 0; equal && i < recording->reference.count; i++) {
            const rp_values *truth = recording->reference.items[i].values;
            equal =
                truth && i < result->outputs.count && !result->outputs.items[i].varies &&
                rp_same_text(result->outputs.items[i].sha256, rp_digest_hex(&truth->sha256).text);
        }
        if (equal) result->reason = "equals the reference; no golden to compare with yet";
    }
}

static void withhold_goldens(rp_outcomes outcomes, const char *why)
{
    RP_EACH (outcome, outcomes) {
        if (outcome->result->stored) rp_result_warn(outcome->result, "%s", why);
        outcome->result->stored = false;
    }
}

/* A `ref` that nobody named may be skipped. */
static bool has_succeeded(rp_outcomes outcomes)
{
    bool stored = false;
    RP_EACH (outcome, outcomes) {
        const rp_result *result = outcome->result;
        bool excused = result->verdict == RP_VERDICT_SKIPPED &&
                       (result->implied || result->cause == RP_CAUSE_SKIP_ASKED);
        if (!excused && !result->stored) return false;
        stored |= !excused && !result->implied;
    }
    return stored;
}

static rp_error *store_archive(recorder *self, rp_outcomes outcomes)
{
    rp_case *it = &self->it;
    RP_EACH (outcome, outcomes)
        rp_admit(outcome, self->engine->options.policy, true);
    if (rp_verdict_fails(outcomes.items[0].result->verdict))
        withhold_goldens(outcomes, "no golden was stored, because ref failed; to record without "
                                   "it, give the program `skip: {ref: REASON}`");

    RP_SCRATCH(lock);
    RP_TRY(rp_update_lock(lock, it->path));
    destination found;
    RP_TRY(look_at_destination(self, &found));
    if (found.would_be_lost && !has_succeeded(outcomes)) {
        withhold_goldens(outcomes, "no golden was stored, because another run did not pass");
        rp_result_warn(outcomes.items[outcomes.count - 1].result,
                       "the old archive was left as it was");
        /* Storing a golden was all that was asked for. */
        RP_EACH (outcome, outcomes)
            if (outcome->result->verdict == RP_VERDICT_SKIPPED) outcome->result->has_golden = true;
        return NULL;
    }
    rp_recording recording = {.program = it->recording.program,
                              .reference = it->recording.reference,
                              .program_rules = found.today.program_rules};
    if (found.kept) {
        recording.goldens = found.kept->recording.goldens;
        recording.failures = found.kept->recording.failures;
        recording.unknown = found.kept->recording.unknown;
        rp_case_add_archive(it, found.kept);
    }
    rp_admit_goldens(it, outcomes, &recording);
    rp_failures_update(it->arena, &recording.failures, outcomes);
    /* Another command may have stored a rule meanwhile. */
    RP_TRY(rp_wrap(rp_rules_adopt(&found.today.program, rp_case_store(it), &recording), "%s",
                   it->path));
    return rp_update_write(it->path, &recording, rp_case_store(it), found.kept);
}

static rp_outcomes run(recorder *self, const rp_planned *planned, const rp_recording *against,
                       rp_target_workers devices)
{
    rp_engine *engine = self->engine;
    rp_case *it = &self->it;
    rp_outcomes outcomes = {0};
    rp_error *error = prepare(self, planned, against);
    if (error) return rp_engine_refuse_named(engine, it, error);

    rp_trial_plan plan = rp_admit_plan(engine);
    plan.keep.fingerprints = it->path;
    plan.check.vets_sources = true;
    if (!it->path && !engine->options.repeats) plan.repeats = CHECK_REPEATS;
    /* NaNs that were once forced in are the archive's to judge. */
    plan.check.takes_nan |= against != NULL;
    error = rp_reference_run(engine, it, plan, &outcomes);
    if (!error) rp_engine_run(engine, it, devices, plan, &outcomes);
    if (!error && it->path) error = store_archive(self, outcomes);
    rp_admit_fail(outcomes, error);
    if (error) return outcomes;
    rp_result_fail(outcomes.items->result, warn_of_zeros(it, outcomes));
    warn_if_idle(&it->recording, outcomes);
    if (it->path) explain_first_passes(&it->recording, outcomes);
    rp_rules_tell_inherited(self->inherited, outcomes.items->result);
    return outcomes;
}

rp_outcomes rp_record(rp_arena *arena, rp_engine *engine, const rp_planned *planned,
                      const char *path)
{
    recorder self = {engine, .it = {.arena = arena, .path = path, .name = planned->name}};
    return run(&self, planned, NULL, rp_engine_devices(engine));
}

rp_outcomes rp_check_as_recorded(rp_arena *arena, rp_engine *engine, const rp_planned *planned,
                                 const rp_recording *recorded, rp_target_workers devices)
{
    recorder self = {engine, .it = {.arena = arena, .name = planned->name}};
    return run(&self, planned, recorded, devices);
}
