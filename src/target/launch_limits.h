/* The largest launches that GPUs take. */
#ifndef RP_TARGET_LAUNCH_LIMITS_H
#define RP_TARGET_LAUNCH_LIMITS_H

#include "program/program.h"

/* It travels to a worker as its bytes, so it has no pointers. */
typedef struct {
    char gpu[64]; /* for messages */
    uint64_t block[3], grid[3];
    uint64_t threads;               /* of the whole grid, along one axis */
    uint64_t shared, static_shared; /* bytes for a block: in all, and in its variables */
} rp_launch_limits;

/* Those of a target's kind, such as "hip/gfx942"; or of "hip" or "cuda", the most that any of the
 * vendor's GPUs takes. `shared` is the device's own figure, or 0 if that is not known. */
rp_launch_limits rp_launch_limits_of(const char *kind, uint64_t shared);

/* RP_FAILED names the limit that the launch is beyond. */
rp_error *rp_launch_limits_check(const rp_launch_limits *limits, const rp_launch *launch,
                                 uint64_t static_shared);

/* The limits that the host keeps to, by the vendor that a kernel is written for. */
typedef struct {
    bool apply; /* else it runs whatever it can, as it must for an archive */
    rp_launch_limits for_cuda, for_hip;
} rp_launch_rules;

#endif
