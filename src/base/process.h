/* Starting a program. This also runs inside other people's processes, so it is thread-safe, copies
 * none of their memory, changes nothing in them, and never aborts. */
#ifndef RP_BASE_PROCESS_H
#define RP_BASE_PROCESS_H

#include "base/text.h"

#include <signal.h>
#include <sys/types.h>

/* In place of a descriptor: /dev/null to read from, or whatever has that number here. */
enum { RP_NO_INPUT = -1, RP_INHERITED = -2, RP_MOST_DESCRIPTORS = 8 };

/* What is left zero is as in this process. */
typedef struct {
    rp_strings words;
    const char *program; /* if not the first word; with no '/', it is sought in the child's PATH */
    bool may_be_script;  /* a file of no known format goes to /bin/sh, as in a shell */

    rp_pairs variables;     /* changes to the environment, in order; a NULL value unsets */
    bool empty_environment; /* before those changes */
    const char *folder;
    /* The child's descriptor i is a copy of descriptors[i]. */
    int descriptors[RP_MOST_DESCRIPTORS], descriptor_count;

    enum { RP_SAME_GROUP, RP_NEW_GROUP, RP_NEW_SESSION } group;
    const sigset_t *blocked;
    bool default_signals; /* also for those that this process ignores */
    int ignored_signal;
    int parent_death_signal; /* comes when the thread that started it ends */
} rp_process;

/* 0 once the program runs, and the caller must then wait for it. Else an errno, and no child. */
int rp_process_start(const rp_process *process, pid_t *out_pid);

#endif
