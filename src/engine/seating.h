/* Which devices a process works on. `hip`, `cuda` and the default target stand for all the GPUs
 * that are its own; a seat is one device for each target. */
#ifndef RP_ENGINE_SEATING_H
#define RP_ENGINE_SEATING_H

#include "engine/engine.h"
#include "engine/rank.h"

typedef struct {
    bool every_device; /* each seat runs every case, so no device is in two seats */
    bool timed;        /* none but `ref` is */
    bool runs_no_code;
    rp_rank rank;
} rp_seating_options;

typedef struct {
    rp_seating_options options;
    rp_strings named;          /* the targets, with the default one resolved */
    RP_LIST(rp_strings) seats; /* at least one; the first follows `named` */
    rp_engine *first;          /* started for the first seat; rp_seating_leave ends it */
    bool has_gpu;
    const char *shared; /* a device that other ranks may be using, or NULL */
} rp_seating;

rp_seating *rp_seating_new(rp_arena *arena, rp_engine_options engine, rp_seating_options options);

/* Ends the first seat's workers. The thread that used them calls it, since a worker is killed when
 * the thread that started it ends. */
void rp_seating_leave(rp_seating *seating);

/* The one of `named` that a seat's target stands in for. */
const char *rp_seating_name_of(const rp_seating *seating, const char *target);

#endif
