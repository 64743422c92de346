#include "worker/worker.h"

#include "archive/reader.h"
#include "program/library_calls.h"
#include "result/result.h"
#include "target/host/host.h"
#include "target/open.h"
#include "trial/call_trial.h"
#include "trial/noise_trial.h"
#include "trial/pair_trial.h"
#include "trial/soak_trial.h"
#include "worker/channel.h"
#include "worker/confine.h"
#include "worker/reply.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>

static void send_reply(void *reply)
{
    rp_reply_write(RP_WORKER_RESULT, reply);
}

static void finish(rp_progress *progress, const rp_reply *reply)
{
    fflush(stdout); /* what kernels printed */
    rp_reply_write(RP_WORKER_RESULT, reply);
    rp_progress_set(progress, RP_PHASE_DONE, RP_NONE);
}

static rp_error *open_archives(rp_arena *arena, const rp_request *request, rp_trial *trial)
{
    bool has_partner = rp_trial_has_partner(&request->plan);
    size_t next = request->written_count;
    trial->trial_archive_fd = next && !has_partner ? request->fds[0] : -1;
    trial->link = (rp_link_ends){request->fds[0], request->fds[1]};
    for (rp_store **link = &trial->build.store; next < request->fd_count; next++) {
        rp_archive *archive;
        RP_TRY(rp_archive_open_thin(arena, request->fds[next], &archive));
        if (trial->recording && has_partner) trial->other = &archive->recording;
        if (!trial->recording) trial->recording = &archive->recording;
        *link = archive->store;
        link = &archive->store->next;
    }
    return trial->recording ? NULL : rp_fail(RP_FAILED, "a request with no archive");
}

/* Noise can be measured without it. */
static const rp_build *build_fused(rp_arena *arena, const rp_trial *trial)
{
    rp_build *fused = rp_copy(arena, &trial->build, sizeof trial->build);
    fused->target->switches.contraction = RP_ON;
    rp_error *error = rp_build_modules(arena, fused, NULL);
    if (error) fused = NULL;
    rp_error_free(error);
    return fused;
}

static rp_error *load_libraries(rp_arena *arena, rp_trial *trial)
{
    const rp_trial_plan *plan = &trial->plan;
    if ((plan->mode != RP_TRIAL_REPLAY && plan->mode != RP_TRIAL_CHECK) || plan->stored_binary ||
        trial->build.target->is_host || !rp_program_has_library_calls(trial->build.program))
        return NULL;
    rp_progress_set(trial->build.progress, RP_PHASE_SET_UP, RP_NONE);
    return rp_installed_load(arena, &trial->build, plan->has_own_runtime, &trial->installed);
}

/* False if the case goes no further. */
static bool prepare(rp_arena *arena, rp_trial *trial, rp_result *result)
{
    rp_target *target = trial->build.target;
    const rp_program *program = trial->build.program = &trial->recording->program;
    trial->golden = rp_recording_find_golden(trial->recording, target->kind, target->model);
    if (program->incomplete)
        rp_result_warn(result, "the capture stops short: %s", program->incomplete);
    const char *skip = rp_pairs_find(program->skips, target->family);
    if (skip) {
        rp_result_raise(result, RP_VERDICT_SKIPPED, skip);
        result->cause = RP_CAUSE_SKIP_ASKED;
        return false;
    }
    if (trial->plan.stored_binary && !trial->golden && !rp_program_has_linked_modules(program)) {
        rp_result_fail(result, rp_fail(RP_DECLINED, "no golden for %s, and so no stored binary",
                                       target->kind));
        return false;
    }

    double started = rp_now();
    trial->build.golden = trial->golden;
    trial->build.vets_sources = trial->plan.check.vets_sources;
    trial->build.is_generated = trial->plan.experiment.is_generated;
    target->switches = trial->plan.switches;
    rp_error *error =
        rp_build_modules(arena, &trial->build, trial->plan.stored_binary ? trial->golden : NULL);
    if (!error) error = load_libraries(arena, trial);
    bool built = !error;
    rp_strings warnings = built ? rp_ops_warnings(trial->build.ops) : (rp_strings){0};
    RP_EACH (warning, warnings)
        rp_result_warn(result, "%s", *warning);
    rp_stack libraries = rp_ops_libraries(trial->build.ops);
    if (trial->installed) rp_stack_extend(arena, &libraries, &trial->installed->stack);
    trial->stack = target->calls->describe(target, arena);
    rp_stack_extend(arena, &trial->stack, &libraries);
    if (libraries.components.count) result->libraries = rp_stack_facts(arena, &libraries);
    trial->build_seconds = rp_now() - started;
    result->compared_stacks = trial->golden;
    if (trial->golden) {
        bool left_out = !trial->installed && rp_program_has_library_calls(program);
        rp_stack then = left_out ? rp_stack_without_installed(arena, &trial->golden->stack)
                                 : trial->golden->stack;
        result->stack_changes = rp_stack_compare(arena, &then, &trial->stack);
    }
    if (built && trial->plan.mode == RP_TRIAL_NOISE) trial->fused = build_fused(arena, trial);
    rp_trial_fail(&trial->build, result, error);
    return built;
}

static void run_trial(const rp_trial *trial, rp_trial_report *report)
{
    switch (trial->plan.mode) {
    case RP_TRIAL_NOISE: rp_noise_trial_run(trial, report); break;
    case RP_TRIAL_CALLS: rp_call_trial_run(trial, report); break;
    case RP_TRIAL_SOAK: rp_soak_trial_run(trial, report); break;
    case RP_TRIAL_BASELINE:
    case RP_TRIAL_SUBJECT: rp_pair_trial_run(trial, report); break;
    default: rp_trial_run(trial, report);
    }
}

typedef struct {
    const rp_trial *trial;
    rp_reply *reply;
} host_case;

static void run_host_case(void *context)
{
    const host_case *it = context;
    run_trial(it->trial, &it->reply->report);
    finish(it->trial->build.progress, it->reply);
}

/* Host kernels can wreck their process, and may be a stranger's, so each case gets its own. */
static int run_in_child(const rp_request *request, const rp_trial *trial, rp_reply *reply)
{
    if (trial->plan.stored_binary) rp_host_load_runtimes();
    size_t written = request->written_count;
    rp_confined_task task = {
        .run = run_host_case,
        .context = &(host_case){trial, reply},
        .to_read = {request->fds + written, request->fd_count - written},
        .to_write = {(const int[]){RP_WORKER_RESULT, request->fds[0], request->fds[1]},
                     1 + written},
    };
    int status = 0;
    rp_error *error = rp_confine(&task, &status);
    if (!error) return status;
    rp_trial_fail(&trial->build, reply->report.result, error);
    finish(trial->build.progress, reply);
    return 0;
}

static int answer_trial(rp_arena *arena, rp_target *target, rp_progress *progress,
                        const rp_request *request, rp_reply *reply)
{
    rp_result *result = reply->report.result;
    rp_trial trial = {.plan = request->plan,
                      .build = {.target = target, .progress = progress},
                      .reply = {send_reply, reply}};
    target->launch_rules = request->launch_rules;
    target->compiler_seconds = 0;
    rp_error *error = open_archives(arena, request, &trial);
    bool is_ready = !error && prepare(arena, &trial, result);
    rp_result_fail(result, error);
    reply->report.compiler_seconds = target->compiler_seconds;
    if (is_ready) {
        /* Should the run die, the supervisor still learns what changed in the stack. */
        send_reply(reply);
        if (target->is_host) return run_in_child(request, &trial, reply);
        run_trial(&trial, &reply->report);
        if (rp_target_has_used_heap(target)) progress->needs_new_worker = true;
    }
    finish(progress, reply);
    return 0;
}

static rp_identity identify(rp_arena *arena, rp_target *target)
{
    rp_stack stack = target->calls->describe(target, arena);
    return (rp_identity){.family = target->family,
                         .kind = target->kind,
                         .model = target->model,
                         .address = target->address,
                         .wave = target->wave,
                         .devices = target->devices,
                         .memory = target->memory,
                         .block_memory = target->block_memory,
                         .stack = rp_stack_facts(arena, &stack)};
}

static rp_error *open_target(rp_arena *arena, rp_strings words, const rp_request *request,
                             rp_target **out_target)
{
    RP_TRY(rp_target_open(arena, words.items[0], request->options, out_target));
    if (words.count > 2)
        (*out_target)->ranks = (rp_rank_launcher){
            {words.items + 2, words.count - 2, 0}, words.items[1], request->timeout};
    return NULL;
}

int rp_worker_main(rp_strings words)
{
    RP_SCRATCH(lifetime);
    rp_target *target = NULL;
    rp_progress *progress =
        mmap(NULL, sizeof *progress, PROT_READ | PROT_WRITE, MAP_SHARED, RP_WORKER_PROGRESS, 0);
    if (progress == MAP_FAILED || prctl(PR_SET_PDEATHSIG, SIGKILL)) return 2;
    for (int fd = RP_WORKER_SOCKET; fd < RP_WORKER_FDS_END; fd++)
        fcntl(fd, F_SETFD, FD_CLOEXEC);
    /* A crashing kernel is a verdict, not a reason to fill the disk. */
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});

    for (;;) {
        RP_SCRATCH(arena);
        rp_request request;
        if (!rp_request_receive(arena, RP_WORKER_SOCKET, &request)) return 0;
        rp_reply reply = {.report.result = rp_result_new(arena)};
        if (request.question == RP_ASK_IDENTITY && request.fd_count)
            rp_archive_read_ahead(request.fds[0]);
        if (!target)
            rp_result_fail(reply.report.result, open_target(lifetime, words, &request, &target));
        rp_completion completion = {0};
        if (target && request.question == RP_ASK_TRIAL) {
            reply.identity.model = target->model;
            completion.status = answer_trial(arena, target, progress, &request, &reply);
        } else {
            if (target) reply.identity = identify(arena, target);
            finish(progress, &reply);
        }
        if (send(RP_WORKER_SOCKET, &completion, sizeof completion, MSG_NOSIGNAL) < 0) return 0;
    }
}
