#include "api/command.h"

#include "base/process.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

/* The Makefile puts this link to the command beside the library. */
#define LINK "/reprise/reprise"

static char command[PATH_MAX + sizeof LINK];

/* At loading, since the library's path may be relative to a folder that the program then leaves. */
__attribute__((constructor)) static void find_command(void)
{
    Dl_info library;
    if (dladdr(command, &library) && realpath(library.dli_fname, command))
        memcpy(strrchr(command, '/'), LINK, sizeof LINK);
}

/* Above the standard streams, which the program may have closed. */
static int memory_file(void)
{
    int low = memfd_create("reprise", MFD_CLOEXEC);
    if (low < 0) return low;
    int fd = fcntl(low, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    close(low);
    /* The command's workers share it. */
    if (fd >= 0) fcntl(fd, F_SETFL, O_APPEND);
    return fd;
}

/* Closes it too. */
static char *take_text(int fd)
{
    off_t size = lseek(fd, 0, SEEK_END);
    char *text = calloc(size > 0 ? (size_t)size + 1 : 1, 1);
    ssize_t got = 1;
    for (off_t at = 0; text && at < size && got > 0; at += got)
        got = pread(fd, text + at, (size_t)(size - at), at);
    if (fd >= 0) close(fd);
    return text;
}

static size_t count_words(const char *const *words)
{
    size_t count = 0;
    while (words && words[count])
        count++;
    return count;
}

/* Gives an errno. The command starts with signals as a shell would give them. */
static int start(const char *const *words, const char *const *more, int out, int err,
                 pid_t *out_child)
{
    size_t count = count_words(words), extra = count_words(more);
    const char **argv = calloc(1 + count + extra, sizeof *argv);
    if (!argv) return ENOMEM;
    argv[0] = command;
    for (size_t i = 0; i < count + extra; i++)
        argv[1 + i] = i < count ? words[i] : more[i - count];
    sigset_t none;
    sigemptyset(&none);
    rp_process process = {.words = {argv, .count = 1 + count + extra},
                          .descriptors = {RP_NO_INPUT, out, err},
                          .descriptor_count = 3,
                          .blocked = &none,
                          .default_signals = true};
    int error = rp_process_start(&process, out_child);
    free(argv);
    return error;
}

static void explain(rp_command_run *run, const char *what, const char *cause)
{
    char *printed = run->err;
    if (asprintf(&run->err, "%sreprise: %s %s: %s\n", printed ? printed : "", what, command,
                 cause) < 0)
        run->err = NULL;
    free(printed);
}

rp_command_run rp_run_command(const char *const *words, const char *const *more)
{
    int out = memory_file(), err = out < 0 ? -1 : memory_file(), ending = 0;
    pid_t child = -1;
    int error = err < 0 ? errno : start(words, more, out, err, &child);
    if (child > 0 && TEMP_FAILURE_RETRY(waitpid(child, &ending, 0)) < 0) error = errno;

    rp_command_run run = {.status = -1, .out = take_text(out), .err = take_text(err)};
    if (error == ECHILD)
        explain(&run, "lost the exit status of", "this program ignores SIGCHLD, or reaped it");
    else if (error)
        explain(&run, "cannot run", strerror(error));
    else if (WIFSIGNALED(ending))
        explain(&run, "a signal ended", strsignal(WTERMSIG(ending)));
    else
        run.status = WEXITSTATUS(ending);
    return run;
}
