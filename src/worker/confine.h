/* A process that may compute, and nothing else: where host kernels run. See docs/security.md. */
#ifndef RP_WORKER_CONFINE_H
#define RP_WORKER_CONFINE_H

#include "base/arena.h"

typedef struct {
    const int *items;
    size_t count;
} rp_descriptors;

typedef struct {
    void (*run)(void *context);
    void *context;
    /* It has these and no others. Whatever it needs from other files must be loaded by now. */
    rp_descriptors to_read, to_write;
} rp_confined_task;

/* Runs the task in a child, passes on what it prints, and gives its status as from waitpid. An
 * error is a forbidden system call (RP_FAULT), or says why the task never started. */
rp_error *rp_confine(const rp_confined_task *task, int *out_status);

#endif
