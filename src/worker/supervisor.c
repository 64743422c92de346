#include "worker/supervisor.h"

#include "base/file.h"
#include "base/interrupt.h"
#include "base/process.h"
#include "base/text.h"
#include "target/open.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

static const double SECONDS_TO_EXIT = 10;
/* A device may need a moment after a fault. One that is gone must not cost each case a wait. */
enum { MOST_FAILED_STARTS = 3 };
/* A capture's addresses are free in most new processes. */
enum { MOST_CROWDED_WORKERS = 4 };

struct rp_supervisor {
    rp_arena *arena;
    const char *target;
    rp_worker_options options;
    const _Atomic size_t *sharers; /* or NULL */
    rp_error *failure;             /* to start the worker */
    unsigned failed_starts;        /* in a row */
    const char *why_failed;
    rp_request request;

    rp_arena *worker; /* owns the rest; NULL while there is no worker */
    pid_t pid;
    bool answered;
    int socket, result_fd;
    rp_progress *progress;
};

static bool readable_within(int socket, double seconds)
{
    int milliseconds = (int)(RP_MIN(RP_MAX(seconds, 0), 3600) * 1000) + 1;
    return poll(&(struct pollfd){socket, POLLIN, 0}, 1, milliseconds) > 0;
}

/* Ends the worker and all it started, and gives its status. */
static int end_worker(rp_supervisor *self, bool gently)
{
    int status = 0;
    if (self->pid) {
        if (gently && shutdown(self->socket, SHUT_WR) == 0)
            readable_within(self->socket, SECONDS_TO_EXIT);
        kill(-self->pid, SIGKILL);
        /* A process stuck inside a driver may never die, and must not stop the rest. */
        if (readable_within(self->socket, SECONDS_TO_EXIT)) waitpid(self->pid, &status, 0);
    }
    rp_arena_free(self->worker);
    self->worker = NULL;
    self->pid = 0;
    self->answered = false;
    return status;
}

static void close_supervisor(void *resource)
{
    rp_supervisor *self = resource;
    end_worker(self, !rp_interrupted());
    rp_error_free(self->failure);
}

rp_supervisor *rp_supervisor_new(rp_arena *arena, const char *target, rp_worker_options options)
{
    rp_supervisor *self = RP_NEW(arena, rp_supervisor, 1);
    *self = (rp_supervisor){.arena = arena, .target = target, .options = options};
    rp_arena_defer(arena, close_supervisor, self);
    return self;
}

rp_supervisor *rp_supervisor_beside(rp_arena *arena, const rp_supervisor *other)
{
    rp_supervisor *self = rp_supervisor_new(arena, other->target, other->options);
    self->options.observer = (rp_progress_observer){0};
    self->sharers = other->sharers;
    return self;
}

void rp_supervisor_share(rp_supervisor *supervisor, const _Atomic size_t *sharers)
{
    supervisor->sharers = sharers;
}

void rp_supervisor_move(rp_supervisor *supervisor, const char *target)
{
    end_worker(supervisor, true);
    supervisor->target = target;
    supervisor->failed_starts = 0;
}

static int own(rp_arena *arena, int fd)
{
    if (fd >= 0) rp_arena_own_fd(arena, fd);
    return fd;
}

static rp_strings worker_words(const rp_supervisor *self)
{
    rp_rank_launcher ranks = self->options.ranks;
    const char *first[] = {"reprise", RP_WORKER_ARGUMENT, self->target,
                           ranks.folder ? ranks.folder : "."};
    rp_strings words = {0};
    rp_strings_extend(self->worker, &words,
                      (rp_strings){first, RP_COUNT(first) - !ranks.words.count, 0});
    rp_strings_extend(self->worker, &words, ranks.words);
    return words;
}

static int spawn(rp_supervisor *self, int socket, int progress_fd)
{
    /* Compilers leave files when they are killed, so a worker's temporary folder is its own. If
     * there can be none, whatever needs one says so. */
    const char *folder = rp_temporary_root();
    rp_cleanup *cleanup;
    rp_error_free(rp_scratch_folder_with_cleanup(self->worker, folder, &folder, &cleanup));
    rp_process process = {
        .words = worker_words(self),
        .program = "/proc/self/exe",
        /* What kernels and drivers print must stay out of a report on standard output. */
        .descriptors = {RP_NO_INPUT, STDERR_FILENO, RP_INHERITED, socket, progress_fd,
                        self->result_fd},
        .descriptor_count = RP_WORKER_FDS_END,
        .group = RP_NEW_GROUP};
    RP_EXTEND(self->worker, process.variables, self->options.environment);
    rp_pairs_add(self->worker, &process.variables, "TMPDIR", folder);
    int failure = rp_process_start(&process, &self->pid);
    if (!failure) rp_cleanup_add_group(cleanup, self->pid, SIGKILL);
    return failure;
}

static rp_error *start(rp_supervisor *self)
{
    RP_SCRATCH(scratch);
    self->worker = rp_arena_new();
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends))
        return rp_fail_errno(RP_FAILED, "starting a worker");
    self->socket = own(self->worker, ends[0]);
    self->result_fd = own(self->worker, memfd_create("result", MFD_CLOEXEC));
    int socket = own(scratch, ends[1]),
        progress_fd = own(scratch, memfd_create("progress", MFD_CLOEXEC));
    if (self->result_fd < 0 || ftruncate(progress_fd, sizeof *self->progress))
        return rp_fail_errno(RP_FAILED, "starting a worker");
    self->progress =
        mmap(NULL, sizeof *self->progress, PROT_READ | PROT_WRITE, MAP_SHARED, progress_fd, 0);
    if (self->progress == MAP_FAILED) return rp_fail_errno(RP_FAILED, "starting a worker");
    rp_arena_own_mapping(self->worker, self->progress, sizeof *self->progress);
    errno = spawn(self, socket, progress_fd);
    return errno ? rp_fail_errno(RP_FAILED, "starting a worker") : NULL;
}

bool rp_supervisor_gave_up(const rp_supervisor *supervisor)
{
    return supervisor->failed_starts >= MOST_FAILED_STARTS;
}

static void ask(rp_supervisor *supervisor, bool must_run, bool one_by_one)
{
    if (rp_interrupted())
        supervisor->failure = rp_fail(RP_FAILED, "interrupted");
    else if (rp_supervisor_gave_up(supervisor))
        supervisor->failure =
            rp_fail(RP_FAILED, "the device no longer starts: %s", supervisor->why_failed);
    else if (!supervisor->worker)
        supervisor->failure = start(supervisor);
    if (supervisor->failure) return;
    *supervisor->progress = (rp_progress){.must_run = must_run, .one_by_one = one_by_one};
    rp_progress_set(supervisor->progress, RP_PHASE_START, RP_NONE);
    if (ftruncate(supervisor->result_fd, 0) ||
        !rp_request_send(supervisor->socket, &supervisor->request))
        supervisor->failure = rp_fail_errno(RP_FAILED, "reaching the worker");
}

void rp_supervisor_ask(rp_supervisor *supervisor, rp_request request)
{
    supervisor->request = request;
    supervisor->request.options = supervisor->options.target;
    supervisor->request.timeout = supervisor->options.timeout;
    ask(supervisor, false, false);
}

static double patience(const rp_supervisor *self)
{
    rp_phase phase = self->progress->phase;
    double planned = self->request.plan.most_seconds;
    if (planned > 0 && (phase == RP_PHASE_COMPILE || phase == RP_PHASE_STEP)) return planned;
    if (phase != RP_PHASE_STEP) return RP_MAX(self->options.timeout, RP_LEAST_PATIENCE);
    double own = self->progress->patience;
    return own > 0 && own < self->options.timeout ? own : self->options.timeout;
}

static bool answers_in_time(const rp_supervisor *self, const rp_program *program)
{
    struct pollfd events[] = {{self->socket, POLLIN, 0}, {rp_interrupt_fd(), POLLIN, 0}};
    /* The phase may change to a less patient one at any moment. */
    int milliseconds = (int)(RP_MIN(self->options.timeout, 1) * 250) + 1;
    double phase_began = 0, counted_until = 0, used = 0;
    while (poll(events, RP_COUNT(events), milliseconds) <= 0) {
        rp_progress_observer observer = self->options.observer;
        if (observer.see && program) observer.see(observer.context, self->progress, program);
        double limit = patience(self);
        /* A kernel can write to the progress, so its time is held to what is possible. */
        double now = rp_now(), since = self->progress->since;
        if (!(since <= rp_now())) since = phase_began;
        size_t sharers = self->sharers ? *self->sharers : 1;
        if (since != phase_began) phase_began = counted_until = since, used = 0;
        used += (now - counted_until) / (double)RP_MAX(sharers, 1);
        counted_until = now;
        if (used > limit) break;
    }
    return readable_within(self->socket, 0);
}

static rp_error *exit_error(int status)
{
    if (!WIFSIGNALED(status))
        return rp_fail(RP_FAULT, "the process exited with status %d", WEXITSTATUS(status));
    int number = WTERMSIG(status);
    return rp_fail(RP_FAULT, "%s (signal %d)%s", strsignal(number), number,
                   number == SIGKILL ? ", perhaps for lack of memory" : "");
}

/* A batch system signals every process of a job, and may come to this one last. */
static bool was_interrupted(int status)
{
    enum { MILLISECONDS_OF_GRACE = 2000 };
    int number = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    if (rp_interrupt_fd() >= 0 && (number == SIGTERM || number == SIGINT || number == SIGHUP))
        poll(&(struct pollfd){rp_interrupt_fd(), POLLIN, 0}, 1, MILLISECONDS_OF_GRACE);
    return rp_interrupted();
}

static void note_start(rp_supervisor *self, bool started, const rp_reply *reply)
{
    self->failed_starts = started ? 0 : self->failed_starts + 1;
    if (!started) self->why_failed = rp_format(self->arena, "%s", reply->report.result->reason);
    /* A later worker must not choose again, and move to cpu if the GPU has gone. */
    const char *family = reply->identity.family;
    if (family && rp_same_text(self->target, RP_DEFAULT_TARGET))
        self->target = rp_format(self->arena, "%s", family);
}

static void note_answer(rp_supervisor *self, const rp_reply *reply)
{
    rp_result *result = reply->report.result;
    bool compile_error = result->cause == RP_CAUSE_COMPILE_ERROR;
    self->answered = true;
    /* The signal may have reached a compiler first. */
    result->unfinished = rp_interrupted() && compile_error;
    bool on_host = rp_target_is_host(self->target);
    note_start(self, on_host || reply->identity.model, reply);
    /* After a fault or a failed call, a GPU's context cannot be trusted with the next case. */
    bool failed = !result->undecided && result->verdict >= RP_VERDICT_ERROR && !compile_error;
    if (!on_host && (failed || self->progress->needs_new_worker)) end_worker(self, true);
}

/* Why a request is worth putting to a new worker. */
typedef struct {
    bool crowded;
    bool in_doubt; /* it faulted or hung in one of several steps */
} second_try;

static rp_reply wait_once(rp_arena *arena, rp_supervisor *self, const rp_program *program,
                          second_try *out_again)
{
    if (self->failure) {
        rp_reply reply = {.report.result = rp_result_new(arena)};
        rp_result_fail(reply.report.result, self->failure);
        self->failure = NULL;
        end_worker(self, false);
        return reply;
    }
    rp_completion completion = {0};
    bool in_time = answers_in_time(self, program);
    bool completed =
        in_time && recv(self->socket, &completion, sizeof completion, 0) == sizeof completion;
    rp_reply reply = rp_reply_read(arena, self->result_fd);
    rp_result *result = reply.report.result;
    reply.report.probe = self->progress->probe;
    *out_again =
        (second_try){self->progress->crowded, !rp_target_is_host(self->target) &&
                                                  rp_progress_in_doubt(self->progress, !in_time)};
    if (self->progress->relocated)
        rp_result_warn(result,
                       "the recorded addresses could not be had, so pointers were relocated");
    if (completed && self->progress->phase == RP_PHASE_DONE) {
        note_answer(self, &reply);
        return reply;
    }
    const char *place = out_again->in_doubt ? rp_progress_queued_text(arena, self->progress)
                                            : rp_progress_text(arena, self->progress, program);
    if (program && !out_again->in_doubt) rp_result_set_step(result, program, self->progress->step);
    bool started = self->answered || self->progress->phase != RP_PHASE_START;
    rp_error *error =
        in_time ? NULL : rp_fail(RP_STUCK, "still running after %g s", patience(self));
    if (self->progress->phase == RP_PHASE_COMPILE) result->cause = RP_CAUSE_BUILD_FAILED;
    int status = completed ? completion.status : end_worker(self, false);
    if (was_interrupted(status)) error = rp_error_first(rp_fail(RP_FAILED, "interrupted"), error);
    rp_result_fail(result, rp_wrap(error ? error : exit_error(status), "%s", place));
    note_start(self, started, &reply);
    return reply;
}

static rp_reply wait_uncrowded(rp_arena *arena, rp_supervisor *self, const rp_program *program,
                               bool one_by_one, bool *out_in_doubt)
{
    for (unsigned workers = 1;; workers++) {
        second_try again = {0};
        rp_reply reply = wait_once(arena, self, program, &again);
        *out_in_doubt = again.in_doubt;
        if (!again.crowded || workers > MOST_CROWDED_WORKERS || rp_interrupted()) return reply;
        end_worker(self, false);
        ask(self, workers == MOST_CROWDED_WORKERS, one_by_one);
    }
}

rp_reply rp_supervisor_wait(rp_arena *arena, rp_supervisor *supervisor, const rp_program *program)
{
    bool in_doubt;
    rp_reply first = wait_uncrowded(arena, supervisor, program, false, &in_doubt);
    rp_result *result = first.report.result;
    if (!in_doubt || !rp_verdict_fails(result->verdict) || rp_interrupted() ||
        rp_trial_has_partner(&supervisor->request.plan) ||
        supervisor->request.plan.mode == RP_TRIAL_SOAK)
        return first;

    end_worker(supervisor, false);
    ask(supervisor, false, true);
    rp_reply second = wait_uncrowded(arena, supervisor, program, true, &in_doubt);
    const rp_result *again = second.report.result;
    bool stopped = again->verdict == RP_VERDICT_CRASH || again->verdict == RP_VERDICT_HANG;
    if (stopped || rp_interrupted()) return second;
    result->reason =
        rp_format(arena, "%s; with the steps run one at a time, %s", result->reason,
                  rp_verdict_fails(again->verdict) ? again->reason : "it did not happen again");
    return first;
}

const rp_identity *rp_supervisor_identify(rp_arena *arena, rp_supervisor *supervisor)
{
    rp_request request = {.question = RP_ASK_IDENTITY};
    if (supervisor->options.first_archive && !rp_target_is_host(supervisor->target))
        request.fds[request.fd_count++] = *supervisor->options.first_archive;
    rp_supervisor_ask(supervisor, request);
    rp_reply reply = rp_supervisor_wait(arena, supervisor, NULL);
    if (!reply.report.result->undecided || !reply.identity.kind)
        reply.identity = (rp_identity){.failure = reply.report.result};
    return rp_copy(arena, &reply.identity, sizeof reply.identity);
}
