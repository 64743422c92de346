#include "engine/pair.h"

#include "base/capacity.h"

#include <errno.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/socket.h>

typedef struct {
    rp_supervisor *supervisor;
    const rp_case *it;
    rp_arena *arena; /* its own, since the two are waited for on two threads */
    bool is_baseline;
    int socket;
    rp_trial_report report;
} side;

/* The command keeps both ends for a worker that starts anew, so it must tell each of the other's
 * end. */
static void *wait_for(void *context)
{
    side *self = context;
    self->report =
        rp_supervisor_wait(self->arena, self->supervisor, &self->it->recording.program).report;
    shutdown(self->socket, SHUT_RDWR);
    /* A call need not survive inputs that it was never given. */
    if (self->report.probe == RP_PROBE_NOISE && self->is_baseline)
        self->report.result->verdict = RP_VERDICT_SKIPPED;
    return NULL;
}

static rp_error *open_link(rp_arena *arena, side sides[RP_SIDES], int *out_memory)
{
    int ends[RP_SIDES];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends))
        return rp_fail_errno(RP_FAILED, "linking two workers");
    for (size_t i = 0; i < RP_SIDES; i++)
        rp_arena_own_fd(arena, sides[i].socket = ends[i]);
    for (size_t i = 0; i < RP_SIDES; i++)
        if (setsockopt(ends[i], SOL_SOCKET, SO_RCVTIMEO, &(struct timeval){.tv_sec = 1},
                       sizeof(struct timeval)))
            return rp_fail_errno(RP_FAILED, "linking two workers");
    *out_memory = memfd_create("link", MFD_CLOEXEC);
    if (*out_memory < 0) return rp_fail_errno(RP_FAILED, "linking two workers");
    rp_arena_own_fd(arena, *out_memory);
    return NULL;
}

static rp_error *run(rp_engine *engine, rp_target_worker *worker, side sides[RP_SIDES])
{
    RP_SCRATCH(scratch);
    int memory;
    for (size_t i = 0; i < RP_SIDES; i++)
        RP_TRY(rp_engine_can_hold(engine, sides[i].it, worker));
    RP_TRY(open_link(scratch, sides, &memory));
    sides[RP_BASELINE].supervisor =
        rp_supervisor_beside(rp_arena_child(scratch), worker->supervisor);
    sides[RP_SUBJECT].supervisor = worker->supervisor;
    for (size_t i = 0; i < RP_SIDES; i++)
        rp_supervisor_ask(
            sides[i].supervisor,
            (rp_request){RP_ASK_TRIAL,
                         .plan = {i == RP_BASELINE ? RP_TRIAL_BASELINE : RP_TRIAL_SUBJECT,
                                  .calls.most_bytes = rp_process_capacity() / 8},
                         .fds = {sides[i].socket, memory, sides[i].it->recording_fd,
                                 sides[!i].it->recording_fd},
                         .written_count = 2, .fd_count = 4});
    pthread_t thread;
    int failure = pthread_create(&thread, NULL, wait_for, &sides[RP_BASELINE]);
    if (failure) shutdown(sides[RP_BASELINE].socket, SHUT_RDWR);
    wait_for(&sides[RP_SUBJECT]);
    errno = failure ? failure : pthread_join(thread, NULL);
    return errno ? rp_fail_errno(RP_FAILED, "waiting for two workers") : NULL;
}

void rp_engine_run_pair(rp_engine *engine, rp_target_worker *worker, const rp_case *baseline,
                        const rp_case *subject, rp_result **out_baseline, rp_result **out_subject)
{
    side sides[] = {{.it = baseline, .arena = rp_arena_child(baseline->arena), .is_baseline = true},
                    {.it = subject, .arena = rp_arena_child(subject->arena)}};
    rp_error *error = run(engine, worker, sides);
    rp_result **results[] = {out_baseline, out_subject};
    for (size_t i = 0; i < RP_SIDES; i++) {
        rp_result *result = error ? rp_result_new(sides[i].arena) : sides[i].report.result;
        if (error) rp_result_fail(result, rp_fail(error->code, "%s", error->text));
        if (!error) rp_engine_vet(sides[i].it, result);
        rp_outcomes outcomes = {0};
        *results[i] = rp_engine_add_outcome(engine, sides[i].it, worker, result, &outcomes)->result;
    }
    rp_error_free(error);
}
