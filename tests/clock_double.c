/* A test double of the monotonic clock, preloaded into the command and its workers, so that other
 * work on the machine changes no verdict.
 *
 * With DOUBLE_CLOCK_AHEAD, the clock is ahead by the seconds in that file, which a test raises to
 * make a timeout pass. With DOUBLE_CLOCK_PROCESSOR, the clock of cpu's worker counts only the
 * processor time that the worker uses. */
#include <errno.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

static const volatile int64_t *seconds_ahead;
static clockid_t source = CLOCK_MONOTONIC;
static struct timespec origin;

__attribute__((constructor)) static void read_settings(int count, char **words)
{
    if (strcmp(program_invocation_short_name, "reprise") != 0) return;
    bool is_cpu_worker =
        count > 2 && strcmp(words[1], "--internal-worker") == 0 && strcmp(words[2], "cpu") == 0;
    if (is_cpu_worker && getenv("DOUBLE_CLOCK_PROCESSOR")) {
        source = CLOCK_PROCESS_CPUTIME_ID;
        syscall(SYS_clock_gettime, CLOCK_MONOTONIC, &origin);
    }
    const char *path = getenv("DOUBLE_CLOCK_AHEAD");
    if (!path) return;
    int fd = open(path, O_RDONLY);
    seconds_ahead = mmap(NULL, sizeof *seconds_ahead, PROT_READ, MAP_SHARED, fd, 0);
    if (seconds_ahead == MAP_FAILED) abort();
    close(fd);
}

int clock_gettime(clockid_t id, struct timespec *tp)
{
    if (id != CLOCK_MONOTONIC) return (int)syscall(SYS_clock_gettime, id, tp);
    if (syscall(SYS_clock_gettime, source, tp)) return -1;
    tp->tv_sec += origin.tv_sec + (seconds_ahead ? *seconds_ahead : 0);
    return 0;
}
