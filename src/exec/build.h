/* A program's modules, made ready for one target. */
#ifndef RP_EXEC_BUILD_H
#define RP_EXEC_BUILD_H

#include "exec/progress.h"
#include "ops/ops.h"

typedef struct {
    rp_unit unit;
    rp_binary binary;
    rp_arena *arena; /* for the thread that unpacks it */
    bool used;
    uint64_t first_step; /* to launch from it, or RP_NONE */
} rp_built_module;

/* What every run of a case on a target starts from. */
typedef struct {
    rp_target *target;
    const rp_program *program;
    rp_store *store;
    rp_progress *progress;
    const rp_golden *golden;         /* this device's, for operators to consult; may be NULL */
    bool vets_sources, is_generated; /* see rp_unit */
    bool shares_device;              /* with another program, whose memory it must leave free */
    rp_built_module *modules;
    size_t *kernel_of_step; /* among its unit's kernels */
    rp_ops *ops;
} rp_build;

/* Fills in `modules`, `kernel_of_step` and `ops`. With a golden, its binaries stand in for
 * compiling. */
rp_error *rp_build_modules(rp_arena *arena, rp_build *build, const rp_golden *stored);

#endif
