#include "base/cleanup.h"

#include "base/process.h"

#include <errno.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

/* Its input ends when this process does. A dying process may yet add a file, hence the second try.
 */
static const char SCRIPT[] = "trap '' HUP INT TERM; exec 2>/dev/null\n"
                             "while read -r line; do group=$line; done\n"
                             "[ -z \"$group\" ] || kill $group\n"
                             "sweep() { command -p rm -rf -- \"$1\"; }\n"
                             "sweep \"$1\" || { command -p sleep 1; sweep \"$1\"; }\n"
                             "[ -z \"$2\" ] || command -p rmdir -- \"$2\"\n";

struct rp_cleanup {
    pid_t pid;
    int socket;
    const char *path;
};

static void stop(void *resource)
{
    const rp_cleanup *self = resource;
    /* Removing a folder takes memory, so the owner may have failed to. Its group is gone. */
    if (access(self->path, F_OK) || send(self->socket, "\n", 1, MSG_NOSIGNAL) != 1 ||
        shutdown(self->socket, SHUT_WR))
        kill(self->pid, SIGKILL);
    TEMP_FAILURE_RETRY(waitpid(self->pid, NULL, 0));
    close(self->socket);
}

rp_cleanup *rp_cleanup_start(rp_arena *arena, const char *path, const char *parent)
{
    rp_cleanup *self = RP_NEW(arena, rp_cleanup, 1);
    self->path = rp_format(arena, "%s", path);
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends)) return NULL;
    self->socket = ends[0];
    const char *words[] = {"sh", "-c", SCRIPT, "reprise-janitor", path, parent};
    /* What is sent to this process's group must spare it. */
    rp_process shell = {.words = {words, .count = RP_COUNT(words) - !parent},
                        .program = "/bin/sh",
                        .empty_environment = true,
                        .descriptors = {ends[1]},
                        .descriptor_count = 1,
                        .group = RP_NEW_SESSION};
    int failure = rp_process_start(&shell, &self->pid);
    close(ends[1]);
    if (failure) {
        close(ends[0]);
        return NULL;
    }
    rp_arena_defer(arena, stop, self);
    return self;
}

void rp_cleanup_add_group(const rp_cleanup *cleanup, pid_t group, int number)
{
    char line[32];
    int size = snprintf(line, sizeof line, "-%d -%d\n", number, (int)group);
    if (cleanup) send(cleanup->socket, line, (size_t)size, MSG_NOSIGNAL);
}
