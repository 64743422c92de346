#include "engine/engine.h"

#include "base/capacity.h"
#include "base/file.h"
#include "base/interrupt.h"
#include "base/text.h"
#include "engine/review.h"
#include "judge/slowdown.h"
#include "target/open.h"
#include "worker/reply.h"

#include <limits.h>
#include <unistd.h>

enum { LEAST_TIMED_RUNS = 5, PAUSE_MICROSECONDS = 100000 };

static void add_worker(rp_engine *engine, const char *name)
{
    *RP_PUSH(engine->arena, engine->workers) = (rp_target_worker){
        .name = name,
        .supervisor = rp_supervisor_new(engine->arena, name, engine->options.target_options,
                                        engine->options.timeout),
    };
}

static void free_spares(void *engine)
{
    RP_EACH (worker, ((rp_engine *)engine)->workers)
        rp_arena_free(worker->spare);
}

const char *rp_host_name(rp_arena *arena)
{
    char *host = RP_NEW(arena, char, HOST_NAME_MAX + 1);
    gethostname(host, HOST_NAME_MAX);
    return host;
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

rp_target_workers rp_engine_reference(const rp_engine *engine)
{
    return (rp_target_workers){engine->workers.items, 1};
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

const json_t *rp_engine_identify(rp_engine *engine, rp_target_worker *worker)
{
    if (worker->identity) return worker->identity;
    rp_supervisor_ask(worker->supervisor, (rp_request){.question = RP_ASK_STACK});
    worker->identity = rp_json_own(engine->arena, rp_supervisor_wait(worker->supervisor, NULL));
    const char *family = rp_json_get_text(worker->identity, "target");
    if (family && rp_same_text(worker->name, RP_DEFAULT_TARGET)) worker->name = family;
    return worker->identity;
}

/* Where a target does not start, `record` still runs the reference. */
static uint64_t capacity_of(const json_t *identity)
{
    if (rp_json_get_text(identity, "verdict")) return rp_process_capacity();
    uint64_t memory = rp_json_get_count(identity, "memory");
    return memory ? memory : UINT64_MAX;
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

void rp_engine_move(rp_target_worker *worker, const char *name)
{
    rp_supervisor_move(worker->supervisor, name);
    worker->name = name;
    worker->identity = NULL;
}

static rp_outcome *add_outcome(const rp_engine *engine, const rp_case *it,
                               const rp_target_worker *worker, json_t *result,
                               rp_outcomes *outcomes)
{
    rp_json_set_text(result, "archive", it->path);
    rp_json_set_text(result, "name", it->name);
    rp_json_set_text(result, "target", worker->name);
    rp_json_set_text(result, "host", engine->host);
    rp_json_set_text(result, "device", rp_json_get_text(worker->identity, "device"));
    const char *model = rp_json_get_text(worker->identity, "device");
    const rp_golden *golden =
        rp_recording_find_golden(&it->recording, rp_json_get_text(worker->identity, "kind"), model);
    if (rp_result_verdict(result) == RP_VERDICT_SKIPPED && golden &&
        rp_same_text(golden->model, model))
        json_object_set_new(result, "has_golden", json_true());
    rp_outcome *outcome = RP_PUSH(it->arena, *outcomes);
    outcome->result = rp_json_own(it->arena, result);
    return outcome;
}

void rp_engine_refuse(rp_engine *engine, const rp_case *it, rp_target_workers workers,
                      rp_error *error, rp_outcomes *outcomes)
{
    RP_EACH (worker, workers) {
        if (rp_same_text(worker->name, RP_DEFAULT_TARGET)) rp_engine_identify(engine, worker);
        json_t *result = rp_result_new();
        rp_result_fail(result, rp_fail(error->code, "%s", error->text));
        json_object_set(result, "unfinished", json_object_get(worker->identity, "unfinished"));
        add_outcome(engine, it, worker, result, outcomes);
    }
    rp_error_free(error);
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

static rp_error *start_trial(rp_engine *engine, const rp_case *it, rp_target_worker *worker,
                             rp_trial_plan plan, int *out_trial_archive_fd)
{
    const json_t *identity = rp_engine_identify(engine, worker);
    if (rp_json_get_text(identity, "verdict"))
        return rp_fail(RP_FAILED, "%s", rp_json_get_text(identity, "reason"));
    RP_TRY(rp_capacity_check(rp_program_peak_size(&it->recording.program), capacity_of(identity),
                             worker->name));
    if (it->archives.count + 2 > RP_MOST_REQUEST_FDS)
        return rp_fail(RP_FAILED, "a case in too many temporary files");

    plan.spread = engine->options.repeats > 1;
    rp_request request = {.question = RP_ASK_TRIAL, .plan = plan};
    if (plan.thorough)
        RP_TRY(rp_scratch_file(it->arena, out_trial_archive_fd));
    else
        *out_trial_archive_fd = spare_file(worker);
    request.has_trial_archive = *out_trial_archive_fd >= 0;
    if (request.has_trial_archive) request.fds[request.fd_count++] = *out_trial_archive_fd;
    request.fds[request.fd_count++] = it->recording_fd;
    RP_EACH (archive, it->archives)
        if ((*archive)->fd != it->recording_fd) request.fds[request.fd_count++] = (*archive)->fd;
    rp_supervisor_ask(worker->supervisor, request);
    return NULL;
}

static rp_error *take_trial_archive(const rp_case *it, const rp_target_worker *worker,
                                    rp_trial_plan plan, int fd, rp_archive **out_trial_archive)
{
    rp_archive *trial_archive;
    RP_TRY(rp_archive_open_thin(it->arena, fd, &trial_archive));
    RP_TRY(rp_trial_archive_validate(&trial_archive->recording, &it->recording.program,
                                     worker->identity, plan.makes_truth));
    *out_trial_archive = trial_archive;
    return NULL;
}

static void finish_outcome(const rp_case *it, const rp_target_worker *worker, rp_trial_plan plan,
                           int trial_archive_fd, rp_outcome *outcome)
{
    json_t *result = outcome->result;
    if (rp_result_verdict(result) == RP_VERDICT_INVALID)
        rp_json_set_text(result, "reason",
                         rp_format(it->arena, "%s: %s", it->path ? it->path : it->name,
                                   rp_json_get_text(result, "reason")));
    if (!json_is_string(json_object_get(result, "verdict")))
        rp_result_raise(result, RP_VERDICT_ERROR, "the run left no verdict");
    bool sealed = rp_json_get_flag(result, "sealed");
    json_object_del(result, "sealed");
    json_object_del(result, "absent");
    if (!sealed) return;
    rp_error *error =
        take_trial_archive(it, worker, plan, trial_archive_fd, &outcome->trial_archive);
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
        json_t *result = rp_supervisor_wait(worker->supervisor, &it->recording.program);
        give_up_used_spare(worker, it->arena);
        finish_outcome(it, worker, plan, trial_archive_fds[i],
                       add_outcome(engine, it, worker, result, outcomes));
    }
}

static rp_outcome measure_noise(rp_engine *engine, const rp_case *question, bool nearest_only)
{
    rp_trial_plan plan = {.thorough = true,
                          .makes_truth = true,
                          .measures_noise = true,
                          .nearest_only = nearest_only};
    rp_outcomes answer = {0};
    run_trials(engine, question, rp_engine_reference(engine), plan, &answer);
    return answer.items[0];
}

static rp_error *review(rp_engine *engine, const rp_case *it, rp_outcome *outcome)
{
    rp_review *under_way;
    RP_TRY(rp_review_begin(it, outcome->trial_archive, outcome->result, &under_way));
    for (const rp_case *question;;) {
        RP_TRY(rp_review_next_question(under_way, &question));
        if (!question) return rp_review_end(under_way, &outcome->judged);
        rp_outcome answer = measure_noise(engine, question, false);
        if (rp_result_verdict(answer.result) == RP_VERDICT_HANG)
            answer = measure_noise(engine, question, true);
        RP_TRY(rp_interrupt_check());
        const char *why_not =
            rp_format(it->arena, "ref: %s", rp_json_get_text(answer.result, "reason"));
        rp_review_answer(under_way, answer.trial_archive, answer.trial_archive ? NULL : why_not);
    }
}

/* `ref` may be among the workers, so reviews wait until all have ended. */
static void run_together(rp_engine *engine, const rp_case *it, rp_target_workers workers,
                         rp_trial_plan plan, rp_outcomes *outcomes)
{
    size_t first = outcomes->count;
    run_trials(engine, it, workers, plan, outcomes);
    for (rp_outcome *outcome = outcomes->items + first; outcome < outcomes->items + outcomes->count;
         outcome++) {
        if (outcome->trial_archive && outcome->trial_archive->recording.goldens.count > 1)
            rp_result_fail(outcome->result, rp_wrap(review(engine, it, outcome), "judging"));
        if (!plan.thorough) outcome->trial_archive = NULL;
        if (rp_verdict_fails(rp_result_verdict(outcome->result)))
            json_object_del(outcome->result, "slowdown");
    }
}

/* A slowdown stands only if it is still there each time that it is measured again. */
static void measure_again(rp_engine *engine, const rp_case *it, rp_target_workers worker,
                          rp_trial_plan plan, rp_outcome *outcome)
{
    for (int round = 0; round < 2 && json_object_get(outcome->result, "slowdown"); round++) {
        usleep(PAUSE_MICROSECONDS);
        rp_outcomes again = {0};
        run_together(engine, it, worker, plan, &again);
        json_t *later = again.items->result, *slowdown = json_object_get(later, "slowdown");
        if (rp_result_verdict(later) > rp_result_verdict(outcome->result)) *outcome = *again.items;
        json_object_set(outcome->result, "seconds", json_object_get(later, "seconds"));
        if (slowdown)
            json_object_set(outcome->result, "slowdown", slowdown);
        else
            json_object_del(outcome->result, "slowdown");
    }
    rp_slowdown_confirm(&it->recording.program, outcome->result);
}

void rp_engine_run(rp_engine *engine, const rp_case *it, rp_target_workers workers,
                   rp_trial_plan plan, rp_outcomes *outcomes)
{
    bool compares_times = plan.max_slowdown > 0, keeps_times = plan.thorough && plan.fingerprints;
    if (!compares_times && !keeps_times) {
        run_together(engine, it, workers, plan, outcomes);
        return;
    }
    RP_EACH (worker, workers) {
        rp_trial_plan own = plan;
        if (compares_times && worker != engine->workers.items)
            own.repeats = RP_MAX(plan.repeats, LEAST_TIMED_RUNS);
        /* Beside a device, `ref` is not expected to be timed. */
        if (worker == engine->workers.items && workers.count > 1) own.max_slowdown = 0;
        run_together(engine, it, (rp_target_workers){worker, 1}, own, outcomes);
        measure_again(engine, it, (rp_target_workers){worker, 1}, own,
                      &outcomes->items[outcomes->count - 1]);
    }
}
