/* What the library that stands before NCCL and RCCL asks of a front end's recorder. */
#ifndef RP_INJECT_COLLECTIVE_HOOKS_H
#define RP_INJECT_COLLECTIVE_HOOKS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Memory that a collective reads or writes. */
typedef struct {
    const char *call;
    void *stream;
    uint64_t address, size;
    bool received;
} rp_exchange;

typedef struct {
    /* On either side of the library's call that gives these to their streams. */
    void (*before)(const rp_exchange *exchanges, size_t count);
    void (*after)(const rp_exchange *exchanges, size_t count, bool succeeded);
    /* Whether what the library allocates on this thread is for the application. */
    void (*allocating)(bool on);
    /* A communicator is about to end. */
    void (*finish)(void);
} rp_collective_hooks;

/* The name under which a front end exports its own. */
#define RP_COLLECTIVE_HOOKS "reprise_collective_hooks"

#endif
