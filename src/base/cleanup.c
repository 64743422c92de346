#include "base/cleanup.h"

#include <errno.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

/* Its input ends when this process does. A dying process may yet add a file, hence the second try.
 */
static const char SCRIPT[] = "trap '' HUP INT TERM; exec 2>/dev/null\n"
                             "while read -r line; do group=$line; done\n"
                             "[ -z \"$group\" ] || kill -KILL \"-$group\"\n"
                             "sweep() { command -p rm -rf -- \"$1\"; }\n"
                             "sweep \"$1\" || { command -p sleep 1; sweep \"$1\"; }\n"
                             "[ -z \"$2\" ] || command -p rmdir -- \"$2\"\n";

struct rp_cleanup {
    pid_t pid;
    int socket;
    const char *path;
};

static void dismiss(void *resource)
{
    const rp_cleanup *self = resource;
    /* Removing a folder takes memory, so the owner may have failed to. Its group is gone. */
    if (access(self->path, F_OK) || send(self->socket, "\n", 1, MSG_NOSIGNAL) != 1 ||
        shutdown(self->socket, SHUT_WR))
        kill(self->pid, SIGKILL);
    TEMP_FAILURE_RETRY(waitpid(self->pid, NULL, 0));
    close(self->socket);
}

static bool spawn(rp_cleanup *self, const char *path, const char *parent, int input)
{
    char *arguments[] = {"sh",           "-c", (char *)SCRIPT, "reprise-janitor", (char *)path,
                         (char *)parent, NULL};
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    if (posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO)) rp_out_of_memory();
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    /* What is sent to this process's group must spare it. */
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID);
    int failure =
        posix_spawn(&self->pid, "/bin/sh", &actions, &attributes, arguments, (char *[]){NULL});
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return !failure;
}

rp_cleanup *rp_cleanup_start_within(rp_arena *arena, const char *path, const char *parent)
{
    rp_cleanup *self = RP_NEW(arena, rp_cleanup, 1);
    self->path = rp_format(arena, "%s", path);
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends)) return NULL;
    self->socket = ends[0];
    bool hired = spawn(self, path, parent, ends[1]);
    close(ends[1]);
    if (!hired) {
        close(ends[0]);
        return NULL;
    }
    rp_arena_defer(arena, dismiss, self);
    return self;
}

rp_cleanup *rp_cleanup_start(rp_arena *arena, const char *path)
{
    return rp_cleanup_start_within(arena, path, NULL);
}

void rp_cleanup_add_group(const rp_cleanup *cleanup, pid_t group)
{
    char line[32];
    int size = snprintf(line, sizeof line, "%d\n", (int)group);
    if (cleanup) send(cleanup->socket, line, (size_t)size, MSG_NOSIGNAL);
}
