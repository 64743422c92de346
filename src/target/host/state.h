/* What the files of the host targets share. */
#ifndef RP_TARGET_HOST_STATE_H
#define RP_TARGET_HOST_STATE_H

#include "target/host/check/shadow.h"
#include "target/host/compile/image.h"
#include "target/host/compile/toolchain.h"

typedef struct rp_core rp_core;

typedef struct {
    rp_target target;
    bool strict;
    rp_toolchain toolchain;
    rp_arena *arena;
    rp_named_regions buffers; /* the live allocations, in order of address */
    rp_core *spare_cores;     /* they keep their stacks from launch to launch */
    rp_shadow_memory shadow;
    rp_strings updates; /* each a kernel, and a buffer that it has been seen to read and write */
    rp_arena *notes;    /* for the target's list of undefined values */
} rp_host;

struct rp_loaded {
    rp_bytes file;
    int fd;
    void *handle;
    uintptr_t base;
    const rp_host_library *library;
    rp_host_image image;
};

/* An rp_kernel's handle. */
typedef struct {
    const rp_loaded *loaded;
    const rp_host_kernel *entry;
} rp_host_function;

/* build.c */
rp_error *rp_host_build(rp_target *target, rp_arena *arena, const rp_unit *unit,
                        rp_binary *out_binary);
rp_stack rp_host_describe(rp_target *target, rp_arena *arena);

/* module.c */
rp_error *rp_host_load(rp_target *target, rp_arena *arena, const rp_unit *unit,
                       const rp_binary *binary, rp_loaded **out_loaded);
rp_error *rp_host_find_kernel(rp_target *target, rp_arena *arena, rp_loaded *loaded,
                              const char *name, rp_kernel *out_kernel);
rp_error *rp_host_find_variable(rp_target *target, rp_loaded *loaded, const char *name,
                                rp_allocation *out_variable);

/* memory.c */
rp_error *rp_host_allocate(rp_target *target, rp_arena *arena, const char *name, uint64_t size,
                           rp_allocation *out_allocation);
rp_error *rp_host_fill(rp_target *target, uint64_t address, uint64_t size, rp_bytes pattern);
/* How many buffers start at or below the address. */
size_t rp_host_buffers_up_to(const rp_host *host, uintptr_t address);

/* check/fills.c */
void rp_host_leave_unwritten(rp_target *target, uint64_t address, rp_bytes poison,
                             bool keeps_poison);

/* geometry.c */
rp_error *rp_host_check_geometry(const rp_target *target, const rp_kernel *kernel,
                                 const rp_launch *launch);

/* grid.c */
rp_error *rp_host_launch(rp_target *target, const rp_kernel *kernel, const rp_launch *launch,
                         void **arguments, double *out_seconds);
void rp_host_free_cores(rp_host *host);

#endif
