/* Which devices a process works on. `hip`, `cuda` and the default target stand for all the GPUs
 * that are its own; a device set is one device for each target. */
#ifndef RP_SCHEDULE_DEVICE_ASSIGNMENT_H
#define RP_SCHEDULE_DEVICE_ASSIGNMENT_H

#include "base/rank.h"
#include "engine/engine.h"

typedef struct {
    bool every_device; /* each device set runs every case, so no device is in two device sets */
    bool timed;        /* none but `ref` is */
    bool runs_no_code;
    rp_rank rank;
} rp_device_assignment_options;

typedef struct {
    rp_device_assignment_options options;
    rp_strings named;                /* the targets, with the default one resolved */
    RP_LIST(rp_strings) device_sets; /* at least one; the first follows `named` */
    rp_engine *first;                /* started for the first device set */
    bool has_gpu;
    const char *shared; /* a device that other ranks may be using, or NULL */
} rp_device_assignment;

rp_device_assignment *rp_device_assignment_new(rp_arena *arena, rp_engine_options engine,
                                               rp_device_assignment_options options);

/* Ends the first device set's workers. The thread that used them calls it, since a worker is killed
 * when the thread that started it ends. */
void rp_device_assignment_end_workers(rp_device_assignment *assignment);

/* The one of `named` that a device set's target stands in for. */
const char *rp_device_assignment_pool_of(const rp_device_assignment *assignment,
                                         const char *target);

#endif
