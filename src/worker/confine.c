#include "worker/confine.h"

#include "base/text.h"
#include "worker/seccomp.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#ifndef SYS_close_range
#define SYS_close_range 436 /* on x86-64 and AArch64 alike */
#endif

/* In memory that children share with this process. */
static struct {
    int set_up_errno;
    rp_refusal refusal;
} * news;

static rp_error *prepare(void)
{
    if (news) return NULL;
    RP_TRY(rp_seccomp_prepare());
    tzset(); /* the first use of a date reads a file */
    news = rp_map_shared_memory(sizeof *news);
    return news ? NULL : rp_fail_errno(RP_FAILED, "mapping a page");
}

static bool is_among(int fd, rp_descriptors list)
{
    for (size_t i = 0; i < list.count; i++)
        if (list.items[i] == fd) return true;
    return false;
}

static bool make_read_only(int fd)
{
    if ((fcntl(fd, F_GETFL) & O_ACCMODE) == O_RDONLY) return true;
    RP_SCRATCH(scratch);
    int again = open(rp_format(scratch, "/proc/self/fd/%d", fd), O_RDONLY);
    return again >= 0 && dup2(again, fd) == fd && !close(again);
}

static bool is_kept(const rp_confined_task *task, int fd)
{
    return fd <= STDERR_FILENO || is_among(fd, task->to_read) || is_among(fd, task->to_write);
}

/* False before Linux 5.9, and in containers that forbid the call. */
static bool close_others_by_range(const rp_confined_task *task)
{
    int last = STDERR_FILENO;
    for (size_t i = 0; i < task->to_read.count; i++)
        last = RP_MAX(last, task->to_read.items[i]);
    for (size_t i = 0; i < task->to_write.count; i++)
        last = RP_MAX(last, task->to_write.items[i]);
    if (syscall(SYS_close_range, last + 1, UINT_MAX, 0)) return false;
    for (int fd = 0; fd < last; fd++)
        if (!is_kept(task, fd)) close(fd);
    return true;
}

static bool close_others_by_listing(const rp_confined_task *task)
{
    DIR *listing = opendir("/proc/self/fd");
    if (!listing) return false;
    for (struct dirent *entry; (errno = 0, entry = readdir(listing));) {
        int fd = (int)strtol(entry->d_name, NULL, 10);
        if (fd != dirfd(listing) && !is_kept(task, fd)) close(fd);
    }
    bool complete = !errno;
    return !closedir(listing) && complete;
}

/* The user's shell, a launcher or a driver may have left anything open. Standard input is
 * /dev/null already. */
static bool limit_descriptors(const rp_confined_task *task, int output)
{
    if (dup2(output, STDOUT_FILENO) < 0 || dup2(output, STDERR_FILENO) < 0) return false;
    for (size_t i = 0; i < task->to_read.count; i++)
        if (!make_read_only(task->to_read.items[i])) return false;
    return close_others_by_range(task) || close_others_by_listing(task);
}

/* It may hold secrets, which a kernel could copy into a golden. What the process was started with
 * lies above its name. */
static void erase_environment(void)
{
    for (char **entry = environ; *entry; entry++)
        if ((uintptr_t)*entry > (uintptr_t)program_invocation_name &&
            !rp_starts_with(*entry, "REPRISE_"))
            explicit_bzero(*entry, strlen(*entry));
}

static _Noreturn void be_child(const rp_confined_task *task, pid_t parent, int output)
{
    erase_environment();
    setlinebuf(stdout); /* what a kernel printed before it crashed is worth most */
    if (prctl(PR_SET_PDEATHSIG, SIGKILL) || getppid() != parent ||
        !limit_descriptors(task, output) || !rp_seccomp_enter(&news->refusal)) {
        news->set_up_errno = errno ? errno : ESRCH;
        _exit(1);
    }
    task->run(task->context);
    _exit(0);
}

/* A terminal obeys control characters, and answers some as if the user had typed. */
static void relay(int output)
{
    enum { DELETE = 0x7f, LEAD_OF_CONTROLS = 0xc2, END_OF_CONTROLS = 0xa0 };
    unsigned char text[4096], previous = 0;
    for (ssize_t size; (size = TEMP_FAILURE_RETRY(read(output, text, sizeof text))) > 0;) {
        for (unsigned char *at = text; at < text + size; previous = *at++)
            if ((*at < ' ' && *at != '\n' && *at != '\t') || *at == DELETE ||
                (previous == LEAD_OF_CONTROLS && *at < END_OF_CONTROLS))
                *at = '?';
        fwrite(text, 1, (size_t)size, stderr);
    }
}

static rp_error *run_child(const rp_confined_task *task, int *out_status)
{
    RP_TRY(prepare());
    memset(news, 0, sizeof *news);
    int ends[2];
    if (pipe2(ends, O_CLOEXEC)) return rp_fail_errno(RP_FAILED, "making a pipe");
    pid_t parent = getpid(), child = fork();
    if (child == 0) be_child(task, parent, ends[1]);
    rp_error *error = child < 0 ? rp_fail_errno(RP_FAILED, "starting a process") : NULL;
    close(ends[1]);
    relay(ends[0]);
    close(ends[0]);
    if (!error && TEMP_FAILURE_RETRY(waitpid(child, out_status, 0)) < 0)
        return rp_fail_errno(RP_FAILED, "waiting for the process");
    if (!error && news->set_up_errno) return rp_fail(RP_FAILED, "%s", strerror(news->set_up_errno));
    return error;
}

rp_error *rp_confine(const rp_confined_task *task, int *out_status)
{
    RP_TRY(
        rp_wrap(run_child(task, out_status), "host kernels cannot be confined, and so do not run"));
    return news->refusal.refused ? rp_refusal_error(&news->refusal) : NULL;
}
