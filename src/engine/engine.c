#include "engine/engine.h"

#include "base/capacity.h"
#include "base/file.h"
#include "base/interrupt.h"
#include "base/rank.h"
#include "base/text.h"
#include "engine/application_runtime.h"
#include "engine/library_verdict.h"
#include "engine/review.h"
#include "judge/slowdown.h"
#include "target/open.h"

#include <unistd.h>

enum { LEAST_TIMED_RUNS = 5, PAUSE_MICROSECONDS = 100000 };

static void add_worker(rp_engine *engine, const char *name)
{
    *RP_PUSH(engine->arena, engine->workers) = (rp_target_worker){
        .name = name,
        .supervisor = rp_supervisor_new(engine->arena, name, engine->options.worker),
    };
}

static void free_spares(void *engine)
{
    RP_EACH (worker, ((rp_engine *)engine)->workers)
        rp_arena_free(worker->spare);
}

rp_engine *rp_engine_new(rp_arena *arena, rp_engine_options options)
{
    rp_engine *engine = RP_NEW(arena, rp_engine, 1);
    *engine = (rp_engine){.arena = arena, .options = options, .host = rp_host_name(arena)};
    rp_arena_defer(arena, free_spares, engine);
    add_worker(engine, "ref");
    RP_EACH (name, options.targets) {
        if (rp_same_text(*name, "ref"))
            engine->ref_named = true;
        else
            add_worker(engine, *name);
    }
    if (!options.targets.count) add_worker(engine, RP_DEFAULT_TARGET);
    return engine;
}

rp_target_worker *rp_engine_reference(const rp_engine *engine)
{
    return engine->workers.items;
}

rp_target_workers rp_engine_devices(const rp_engine *engine)
{
    return (rp_target_workers){engine->workers.items + 1, engine->workers.count - 1};
}

rp_target_workers rp_engine_named(const rp_engine *engine)
{
    return engine->ref_named ? (rp_target_workers){engine->workers.items, engine->workers.count}
                             : rp_engine_devices(engine);
}

const rp_identity *rp_engine_identify(rp_engine *engine, rp_target_worker *worker)
{
    if (worker->identity) return worker->identity;
    worker->identity = rp_supervisor_identify(engine->arena, worker->supervisor);
    const char *family = worker->identity->family;
    if (family && rp_same_text(worker->name, RP_DEFAULT_TARGET)) worker->name = family;
    return worker->identity;
}

/* Where a target does not start, `record` still runs the reference. */
static uint64_t capacity_of(const rp_identity *identity)
{
    if (identity->failure) return rp_process_capacity();
    return identity->memory ? identity->memory : UINT64_MAX;
}

uint64_t rp_engine_capacity(rp_engine *engine)
{
    uint64_t most = 0;
    rp_target_workers named = rp_engine_named(engine);
    RP_EACH (worker, named) {
        uint64_t capacity = capacity_of(rp_engine_identify(engine, worker));
        most = RP_MAX(most, capacity);
    }
    return most;
}

rp_outcome *rp_engine_add_outcome(const rp_engine *engine, const rp_case *it,
                                  const rp_target_worker *worker, rp_result *result,
                                  rp_outcomes *outcomes)
{
    rp_identity identity = worker->identity ? *worker->identity : (rp_identity){0};
    /* A result may outlive its engine. */
    result->archive = it->path;
    result->name = it->name;
    result->target = rp_format(it->arena, "%s", worker->name);
    result->host = rp_format(it->arena, "%s", engine->host);
    result->device = rp_copy_text(it->arena, identity.model);
    const rp_golden *golden =
        rp_recording_find_golden(&it->recording, identity.kind, identity.model);
    result->has_golden = result->verdict == RP_VERDICT_SKIPPED && golden &&
                         rp_same_text(golden->model, identity.model);
    if (worker != rp_engine_reference(engine))
        rp_application_runtime_offer(&it->recording, engine->options.worker.environment, result);
    rp_outcome *outcome = RP_PUSH(it->arena, *outcomes);
    outcome->result = result;
    return outcome;
}

void rp_engine_refuse(rp_engine *engine, const rp_case *it, rp_target_workers workers,
                      rp_error *error, rp_outcomes *outcomes)
{
    RP_EACH (worker, workers) {
        if (rp_same_text(worker->name, RP_DEFAULT_TARGET)) rp_engine_identify(engine, worker);
        rp_result *result = rp_result_new(it->arena);
        rp_result_fail(result, rp_fail(error->code, "%s", error->text));
        if (worker->identity && worker->identity->failure)
            result->unfinished |= worker->identity->failure->unfinished;
        rp_engine_add_outcome(engine, it, worker, result, outcomes);
    }
    rp_error_free(error);
}

rp_outcomes rp_engine_refuse_named(rp_engine *engine, const rp_case *it, rp_error *error)
{
    rp_outcomes outcomes = {0};
    rp_engine_refuse(engine, it, rp_engine_named(engine), error, &outcomes);
    return outcomes;
}

/* A replay that needs no temporary file works where there can be none. */
static int spare_file(rp_target_worker *worker)
{
    if (worker->spare) return worker->spare_fd;
    worker->spare = rp_arena_new();
    worker->spare_fd = -1;
    rp_error_free(rp_scratch_file(worker->spare, &worker->spare_fd));
    return worker->spare_fd;
}

/* One that was written to goes to the case. */
static void give_up_used_spare(rp_target_worker *worker, rp_arena *arena)
{
    if (!worker->spare || lseek(worker->spare_fd, 0, SEEK_END) <= 0) return;
    rp_arena_own_arena(arena, worker->spare);
    worker->spare = NULL;
}

rp_error *rp_engine_can_hold(rp_engine *engine, const rp_case *it, rp_target_worker *worker)
{
    const rp_identity *identity = rp_engine_identify(engine, worker);
    if (identity->failure) return rp_fail(RP_FAILED, "%s", identity->failure->reason);
    return rp_capacity_check(rp_program_peak_size(&it->recording.program), capacity_of(identity),
                             worker->name);
}

/* The limits of the GPU that is being recorded; with none, those of a vendor that may run it. */
static rp_launch_rules launch_rules_for(rp_engine *engine, const rp_program *program)
{
    rp_target_workers devices = rp_engine_devices(engine);
    RP_EACH (worker, devices) {
        const rp_identity *identity = rp_engine_identify(engine, worker);
        if (!identity->devices || rp_pairs_find(program->skips, identity->family)) continue;
        rp_launch_limits limits = rp_launch_limits_of(identity->kind, identity->block_memory);
        return (rp_launch_rules){true, limits, limits};
    }
    rp_launch_limits cuda = rp_launch_limits_of("cuda", 0), hip = rp_launch_limits_of("hip", 0);
    if (program->wave == 64) return (rp_launch_rules){true, hip, hip};
    return (rp_launch_rules){true, rp_pairs_find(program->skips, "cuda") ? hip : cuda,
                             rp_pairs_find(program->skips, "hip") ? cuda : hip};
}

/* An archive has run as it is, and must go on replaying; but not one that only shows a failure. */
static bool is_held_to_launch_rules(const rp_recording *recording, rp_trial_plan plan)
{
    return plan.check.vets_sources ||
           (!recording->goldens.count && rp_pairs_find(recording->failures, "ref"));
}

static rp_error *start_trial(rp_engine *engine, const rp_case *it, rp_target_worker *worker,
                             rp_trial_plan plan, int *out_trial_archive_fd)
{
    RP_TRY(rp_engine_can_hold(engine, it, worker));
    if (it->archives.count + 2 > RP_MOST_REQUEST_FDS)
        return rp_fail(RP_FAILED, "a case in too many temporary files");

    plan.compares_repeats = engine->options.repeats > 1;
    rp_request request = {.question = RP_ASK_TRIAL, .plan = plan};
    if (is_held_to_launch_rules(&it->recording, plan))
        request.launch_rules = launch_rules_for(engine, &it->recording.program);
    if (plan.mode != RP_TRIAL_REPLAY && plan.mode != RP_TRIAL_SOAK)
        RP_TRY(rp_scratch_file(it->arena, out_trial_archive_fd));
    else
        *out_trial_archive_fd = spare_file(worker);
    request.written_count = *out_trial_archive_fd >= 0;
    if (request.written_count) request.fds[request.fd_count++] = *out_trial_archive_fd;
    request.fds[request.fd_count++] = it->recording_fd;
    RP_EACH (archive, it->archives)
        if ((*archive)->fd != it->recording_fd) request.fds[request.fd_count++] = (*archive)->fd;
    rp_supervisor_ask(worker->supervisor, request);
    return NULL;
}

static rp_error *take_trial_archive(const rp_case *it, const rp_target_worker *worker,
                                    rp_trial_plan plan, int fd, rp_outcome *outcome)
{
    const rp_program *program = &it->recording.program;
    rp_archive *archive;
    RP_TRY(rp_archive_open_thin(it->arena, fd, &archive));
    RP_TRY(rp_trial_archive_validate(&archive->recording, program, worker->identity,
                                     plan.keep.reference));
    if (plan.mode != RP_TRIAL_NOISE && outcome->result->outputs.count != program->outputs.count)
        return rp_fail(RP_FAILED, "some outputs have no verdict");
    outcome->trial_archive = archive;
    return NULL;
}

void rp_engine_vet(const rp_case *it, rp_result *result)
{
    if (result->step >= it->recording.program.steps.count) result->step = RP_NONE;
    if (result->verdict == RP_VERDICT_INVALID)
        result->reason =
            rp_format(it->arena, "%s: %s", it->path ? it->path : it->name, result->reason);
    if (result->undecided) rp_result_raise(result, RP_VERDICT_ERROR, "the run left no verdict");
}

static void take_report(const rp_case *it, const rp_target_worker *worker, rp_trial_plan plan,
                        int archive_fd, rp_trial_report report, rp_outcome *outcome)
{
    rp_result *result = outcome->result;
    outcome->untimed = report.untimed;
    outcome->probe = report.probe;
    outcome->compiler_seconds = report.compiler_seconds;
    rp_engine_vet(it, result);
    if (!report.sealed) return;
    rp_error *error = take_trial_archive(it, worker, plan, archive_fd, outcome);
    if (error) error->code = RP_FAILED; /* the user's archive is not at fault */
    rp_result_fail(result, rp_wrap(error, "what the run handed back"));
}

static void run_trials(rp_engine *engine, const rp_case *it, rp_target_workers workers,
                       rp_trial_plan plan, rp_outcomes *outcomes)
{
    int *trial_archive_fds = RP_NEW(it->arena, int, workers.count);
    rp_error **failures = RP_NEW(it->arena, rp_error *, workers.count);
    for (size_t i = 0; i < workers.count; i++)
        failures[i] = start_trial(engine, it, &workers.items[i], plan, &trial_archive_fds[i]);
    for (size_t i = 0; i < workers.count; i++) {
        rp_target_worker *worker = &workers.items[i];
        if (failures[i]) {
            rp_engine_refuse(engine, it, (rp_target_workers){worker, 1}, failures[i], outcomes);
            continue;
        }
        rp_trial_report report =
            rp_supervisor_wait(it->arena, worker->supervisor, &it->recording.program).report;
        give_up_used_spare(worker, it->arena);
        take_report(it, worker, plan, trial_archive_fds[i], report,
                    rp_engine_add_outcome(engine, it, worker, report.result, outcomes));
    }
}

static rp_error *measure_noise(void *engine, const rp_case *question, rp_archive **out_answer,
                               const char **out_why_not)
{
    rp_trial_plan plan = {.mode = RP_TRIAL_NOISE, .keep.reference = true};
    rp_outcome answer = rp_engine_run_one(engine, question, rp_engine_reference(engine), plan);
    plan.noise.nearest_only = true;
    if (answer.result->verdict == RP_VERDICT_HANG)
        answer = rp_engine_run_one(engine, question, rp_engine_reference(engine), plan);
    *out_answer = answer.trial_archive;
    *out_why_not =
        answer.trial_archive ? NULL : rp_format(question->arena, "ref: %s", answer.result->reason);
    return rp_interrupt_check();
}

/* `ref` may be among the workers, so reviews wait until all have ended. */
static void run_together(rp_engine *engine, const rp_case *it, rp_target_workers workers,
                         rp_trial_plan plan, rp_outcomes *outcomes)
{
    size_t first = outcomes->count;
    run_trials(engine, it, workers, plan, outcomes);
    for (rp_outcome *outcome = outcomes->items + first; outcome < outcomes->items + outcomes->count;
         outcome++) {
        rp_archive *handed_back = outcome->trial_archive;
        if (plan.mode != RP_TRIAL_NOISE && handed_back &&
            handed_back->recording.goldens.count > 1) {
            rp_error *error = rp_review(it, handed_back, outcome->result, measure_noise, engine,
                                        &outcome->judged);
            rp_result_fail(outcome->result, rp_wrap(error, "judging"));
        }
        const rp_identity *identity = workers.items[outcome - outcomes->items - first].identity;
        rp_add_library_verdict(
            &it->recording.program,
            identity ? rp_recording_find_golden(&it->recording, identity->kind, identity->model)
                     : NULL,
            outcome->probe, outcome->result);
        if (plan.mode == RP_TRIAL_REPLAY) outcome->trial_archive = NULL;
        if (rp_verdict_fails(outcome->result->verdict)) outcome->result->slowdown = NULL;
    }
}

/* A slowdown stands only if it is still there each time that it is measured again. */
static void measure_again(rp_engine *engine, const rp_case *it, rp_target_workers worker,
                          rp_trial_plan plan, rp_outcome *outcome)
{
    for (int round = 0; round < 2 && outcome->result->slowdown; round++) {
        usleep(PAUSE_MICROSECONDS);
        rp_outcomes again = {0};
        run_together(engine, it, worker, plan, &again);
        const rp_result *later = again.items->result;
        if (later->verdict > outcome->result->verdict) *outcome = *again.items;
        outcome->result->seconds = later->seconds;
        outcome->result->slowdown = later->slowdown;
    }
    rp_slowdown_confirm(&it->recording.program, outcome->untimed, outcome->result);
}

void rp_engine_run(rp_engine *engine, const rp_case *it, rp_target_workers workers,
                   rp_trial_plan plan, rp_outcomes *outcomes)
{
    bool compares_times = plan.max_slowdown > 0, keeps_times = plan.keep.fingerprints;
    if (!compares_times && !keeps_times) {
        run_together(engine, it, workers, plan, outcomes);
        return;
    }
    for (size_t i = 0; i < workers.count; i++) {
        rp_target_worker *worker = &workers.items[i];
        rp_trial_plan own = plan;
        if (compares_times && worker != rp_engine_reference(engine))
            own.repeats = RP_MAX(plan.repeats, LEAST_TIMED_RUNS);
        /* Beside a device, `ref` is not expected to be timed. */
        if (worker == rp_engine_reference(engine) && workers.count > 1) own.max_slowdown = 0;
        run_together(engine, it, (rp_target_workers){worker, 1}, own, outcomes);
        measure_again(engine, it, (rp_target_workers){worker, 1}, own,
                      &outcomes->items[outcomes->count - 1]);
    }
}

rp_outcome rp_engine_run_one(rp_engine *engine, const rp_case *it, rp_target_worker *worker,
                             rp_trial_plan plan)
{
    rp_outcomes outcomes = {0};
    rp_engine_run(engine, it, (rp_target_workers){worker, 1}, plan, &outcomes);
    return outcomes.items[0];
}
