/* The system calls that a confined process has. */
#ifndef RP_WORKER_SECCOMP_H
#define RP_WORKER_SECCOMP_H

#include "base/arena.h"

/* What a confined process was stopped for. It is that process's own word. */
typedef struct {
    int refused;
    int call;
    char path[200];
} rp_refusal;

/* Compiles the filter, once, so that children need only enter it. */
rp_error *rp_seccomp_prepare(void);

/* For good, in a process with one thread. Opening "/proc/self/fd/N" gives a copy of N, so dlopen
 * works on a descriptor. A forbidden call fills in `refusal`, and ends the process. */
bool rp_seccomp_enter(rp_refusal *refusal);

rp_error *rp_refusal_error(const rp_refusal *refusal);

#endif
