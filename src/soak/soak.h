/* Repeating a program for a long time, to find the run in which a device goes wrong. Its data stays
 * on the device, and each run is held there to an earlier one, bit for bit. */
#ifndef RP_SOAK_SOAK_H
#define RP_SOAK_SOAK_H

#include "exec/build.h"
#include "result/soak.h"

typedef struct {
    double seconds;
    uint64_t least_runs;
    /* Called now and then while the soak so far is whole, should it never end. */
    void (*report)(void *context);
    void *context;
} rp_soak_plan;

/* Fills in the soak as it goes. If the program cannot be looped, that says `afresh`. */
rp_error *rp_soak_run(rp_arena *arena, const rp_build *build, const rp_recording *recording,
                      rp_soak_plan plan, rp_soak *soak);

#endif
