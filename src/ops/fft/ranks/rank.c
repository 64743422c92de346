/* The process that the launcher starts only watches a child, which does the work. So a rank that
 * crashes or hangs can still say so, whatever the launcher tells. */
#include "ops/fft/ranks/rank.h"

#include "base/clock.h"
#include "ops/fft/mpi.h"
#include "ops/fft/ranks/serve.h"

#include <errno.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#define LOOK_SIGNAL (SIGRTMIN + 5)
enum { NANOSECONDS_BETWEEN_REPORTS = 200000000, LOOKS = 5 };
static const double SECONDS_TO_ANSWER = 0.5, SECONDS_TO_STOP = 1.5;

static _Atomic rp_rank_activity *activity; /* in memory that both processes share */

static void note_activity(int number)
{
    (void)number;
    int saved = errno;
    // NOLINTNEXTLINE(bugprone-signal-handler,cert-sig30-c): the process is about to be ended
    *activity = rp_mpi_is_running_here() ? RP_RANK_IN_MPI : RP_RANK_BUSY;
    errno = saved;
}

/* One that waits for others is inside MPI most of the time, but may leave it between two polls. */
static rp_rank_activity look_at(pid_t child)
{
    for (size_t i = 0; i < LOOKS; i++) {
        *activity = RP_RANK_UNSEEN;
        syscall(SYS_tgkill, child, child, LOOK_SIGNAL);
        for (double since = rp_now(); !*activity; rp_ranks_nap(since))
            if (rp_now() - since > SECONDS_TO_ANSWER) return RP_RANK_FROZEN;
        if (*activity == RP_RANK_IN_MPI) break;
    }
    return *activity;
}

static _Noreturn void be_child(const char *folder, rp_rank place, pid_t watcher,
                               const sigset_t *mask)
{
    if (prctl(PR_SET_PDEATHSIG, SIGKILL) || getppid() != watcher) _exit(1);
    rp_mpi_is_running_here();
    sigaction(LOOK_SIGNAL, &(struct sigaction){.sa_handler = note_activity, .sa_flags = SA_RESTART},
              NULL);
    sigprocmask(SIG_SETMASK, mask, NULL);
    int status = rp_fft_serve(folder, place);
    fflush(NULL);
    /* Libraries' exit handlers have nothing left to do, and some crash. */
    _exit(status);
}

static int watch(const char *folder, size_t rank, pid_t child, const sigset_t *signals)
{
    rp_report end = {RP_REPORT_ENDED, .was_ended = false};
    off_t offset = 0;
    double stop_at = 0;
    for (;;) {
        RP_SCRATCH(scratch);
        int number =
            sigtimedwait(signals, NULL, &(struct timespec){0, NANOSECONDS_BETWEEN_REPORTS});
        end.was_ended |= number > 0 && number != SIGCHLD;
        if (end.was_ended || !rp_orders_exist(folder) || (stop_at > 0 && rp_now() > stop_at))
            kill(child, SIGKILL);
        if (waitpid(child, &end.status, end.was_ended ? 0 : WNOHANG)) break;
        rp_report report = {RP_REPORT_ALIVE, .activity = RP_RANK_UNSEEN};
        for (rp_order order; rp_order_read(scratch, folder, &offset, &order);) {
            if (order.kind == RP_ORDER_STOP) stop_at = rp_now() + SECONDS_TO_STOP;
            if (order.kind == RP_ORDER_LOOK)
                report = (rp_report){RP_REPORT_SEEN, .activity = look_at(child)};
        }
        rp_error_free(rp_report_write(folder, rank, report));
    }
    rp_error_free(rp_report_write(folder, rank, end));
    return end.status != 0;
}

static rp_error *start(const char *folder, rp_rank place, int *out_status)
{
    RP_SCRATCH(scratch);
    const char *host = rp_host_name(scratch);
    sigset_t signals, before;
    sigemptyset(&signals);
    const int numbers[] = {SIGCHLD, SIGTERM, SIGINT, SIGHUP};
    for (size_t i = 0; i < RP_COUNT(numbers); i++)
        sigaddset(&signals, numbers[i]);
    sigprocmask(SIG_BLOCK, &signals, &before);
    RP_TRY(
        rp_wrap(rp_report_write(folder, place.index,
                                (rp_report){RP_REPORT_STARTED, .ranks = place.count, .host = host}),
                "rank %zu on %s needs a number of its own, and a folder that all ranks share",
                place.index, host));
    activity = rp_map_shared_memory(sizeof *activity);
    pid_t watcher = getpid(), child = activity ? fork() : -1;
    if (child < 0) return rp_fail_errno(RP_FAILED, "starting rank %zu on %s", place.index, host);
    if (child == 0) be_child(folder, place, watcher, &before);
    *out_status = watch(folder, place.index, child, &signals);
    return NULL;
}

int rp_fft_rank_main(const char *folder)
{
    int status = 1;
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    rp_error *error = start(folder, rp_rank_find(), &status);
    if (error) fprintf(stderr, "reprise: %s\n", error->text);
    rp_error_free(error);
    return status;
}
