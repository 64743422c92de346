/* posix_spawn cannot ask for a signal at the parent's death, and searches the parent's PATH. So the
 * child is a vfork, which shares this process's memory: it takes no lock and allocates nothing. */
#include "base/process.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

typedef struct {
    const rp_process *process;
    char **words; /* with a free place before them */
    char **variables;
    const char *search;
    sigset_t blocked;
    pid_t parent;
    volatile int error;
} child;

static bool is_changed(rp_pairs changes, size_t first, const char *name, size_t length)
{
    for (size_t i = first; i < changes.count; i++)
        if (!strncmp(changes.items[i].name, name, length) && !changes.items[i].name[length])
            return true;
    return false;
}

/* Gives the one block that holds both lists, or NULL. */
static void *make_lists(child *self)
{
    const rp_process *process = self->process;
    rp_pairs changes = process->variables;
    size_t inherited = 0, text_size = 0;
    while (!process->empty_environment && environ && environ[inherited])
        inherited++;
    RP_EACH (change, changes)
        if (change->value) text_size += strlen(change->name) + strlen(change->value) + 2;
    size_t places = 1 + process->words.count + 1 + inherited + changes.count + 1;
    char **block = calloc(1, places * sizeof *block + text_size);
    if (!block) return NULL;

    self->words = memcpy(block + 1, process->words.items, process->words.count * sizeof *block);
    char **next = self->variables = self->words + process->words.count + 1;
    for (size_t i = 0; i < inherited; i++)
        if (!is_changed(changes, 0, environ[i], strcspn(environ[i], "="))) *next++ = environ[i];
    char *text = (char *)(block + places);
    for (size_t i = 0; i < changes.count; i++) {
        rp_pair change = changes.items[i];
        if (change.value && !is_changed(changes, i + 1, change.name, strlen(change.name)))
            text += sprintf(*next++ = text, "%s=%s", change.name, change.value) + 1;
    }
    while (next-- > self->variables)
        if (!strncmp(*next, "PATH=", strlen("PATH="))) self->search = *next + strlen("PATH=");
    return block;
}

/* No handler of the parent's may run here. This asks the kernel itself, since a library that wraps
 * sigaction would change its own records, which are the parent's. */
static void set_signals(const rp_process *process)
{
    for (int number = 1; number < NSIG; number++) {
        struct {
            sighandler_t handler;
            uint64_t flags, restorer, mask;
        } old = {0}, new = {0};
        syscall(SYS_rt_sigaction, number, NULL, &old, sizeof old.mask);
        bool stays_ignored = old.handler == SIG_IGN && !process->default_signals;
        new.handler = stays_ignored || number == process->ignored_signal ? SIG_IGN : SIG_DFL;
        if (new.handler != old.handler)
            syscall(SYS_rt_sigaction, number, &new, NULL, sizeof new.mask);
    }
}

static bool set_descriptors(const rp_process *process)
{
    int sources[RP_MOST_DESCRIPTORS], count = process->descriptor_count;
    for (int i = 0; i < count; i++) {
        int fd = process->descriptors[i];
        if (fd == RP_NO_INPUT) fd = open("/dev/null", O_RDONLY | O_CLOEXEC);
        /* Out of the way of the numbers that are about to be given. */
        if (fd >= 0 && fd < count) fd = fcntl(fd, F_DUPFD_CLOEXEC, count);
        if ((sources[i] = fd) == -1) return false;
    }
    for (int i = 0; i < count; i++)
        if (sources[i] != RP_INHERITED && dup2(sources[i], i) < 0) return false;
    return true;
}

/* These three return only on failure, with an errno. */
static int execute(const child *self, const char *path)
{
    execve(path, self->words, self->variables);
    if (errno != ENOEXEC || !self->process->may_be_script) return errno;
    self->words[-1] = "/bin/sh";
    self->words[0] = (char *)path;
    execve(self->words[-1], self->words - 1, self->variables);
    return ENOEXEC;
}

static int search_and_execute(const child *self, const char *name)
{
    if (!*name || strchr(name, '/')) return execute(self, name);
    int error = ENOENT;
    for (const char *start = self->search, *end;; start = end + 1) {
        char path[PATH_MAX];
        end = strchrnul(start, ':');
        size_t length = (size_t)(end - start);
        if (length + 1 + strlen(name) < sizeof path) {
            /* An empty entry is the working folder. */
            stpcpy(stpcpy(mempcpy(path, start, length), length ? "/" : ""), name);
            int failure = execute(self, path);
            if (failure == EACCES) error = failure;
            if (failure != EACCES && failure != ENOENT && failure != ENOTDIR && failure != ESTALE &&
                failure != ENODEV && failure != ETIMEDOUT)
                return failure;
        }
        if (!*end) return error;
    }
}

static int run_child(const child *self)
{
    const rp_process *process = self->process;
    set_signals(process);
    if ((process->group == RP_NEW_GROUP && setpgid(0, 0)) ||
        (process->group == RP_NEW_SESSION && setsid() < 0) ||
        (process->parent_death_signal && prctl(PR_SET_PDEATHSIG, process->parent_death_signal)) ||
        (process->folder && chdir(process->folder)) || !set_descriptors(process))
        return errno;
    if (process->parent_death_signal && getppid() != self->parent) return ESRCH;
    pthread_sigmask(SIG_SETMASK, process->blocked ? process->blocked : &self->blocked, NULL);
    return search_and_execute(self, process->program ? process->program : self->words[0]);
}

/* Apart, so that the child's stack frames lie below all that the parent needs afterwards. */
__attribute__((noinline)) static pid_t start_child(child *self)
{
    /* NOLINTBEGIN(clang-analyzer-*fork) */
    pid_t pid = vfork();
    if (pid) return pid;
    self->error = run_child(self);
    _exit(127);
    /* NOLINTEND(clang-analyzer-*fork) */
}

int rp_process_start(const rp_process *process, pid_t *out_pid)
{
    child self = {.process = process, .search = "/bin:/usr/bin", .parent = getpid()};
    void *lists = make_lists(&self);
    if (!lists) return ENOMEM;
    sigset_t all;
    int cancellation;
    sigfillset(&all);
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancellation);
    pthread_sigmask(SIG_BLOCK, &all, &self.blocked);
    pid_t pid = start_child(&self);
    int error = pid < 0 ? errno : self.error;
    if (pid > 0 && error) waitpid(pid, NULL, 0);
    pthread_sigmask(SIG_SETMASK, &self.blocked, NULL);
    pthread_setcancelstate(cancellation, NULL);
    free(lists);
    if (!error) *out_pid = pid;
    return error;
}
