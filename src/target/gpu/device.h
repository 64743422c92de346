/* What the files of the GPU target share. */
#ifndef RP_TARGET_GPU_DEVICE_H
#define RP_TARGET_GPU_DEVICE_H

#include "target/gpu/compiler.h"
#include "target/gpu/driver.h"

#include <pthread.h>

/* What does not survive a reset of the device. */
typedef struct {
    rp_arena *arena;
    void *started, *finished; /* events */
    void *marks[RP_MARKS];    /* events, made when they are first needed */
    /* Pinning is slow, so the buffers that memory is read and written through are kept. Each spare
     * one starts with the address of the next. */
    void *spare_staging;
    /* Loaded when they are first needed. */
    rp_kernel fingerprint_kernel, check_kernel, gather_kernel, sha256_kernel;
    size_t stack_size, heap_size; /* of each thread and of the device, once a launch has asked */
} rp_gpu_context;

typedef struct {
    rp_target target;
    rp_arena *arena;
    rp_driver driver;
    rp_gpu_compiler *compiler; /* NULL if it is not installed: binaries still run */
    const char *why_no_compiler;
    rp_stack stack;
    RP_LIST(rp_allocation) reserved; /* ranges of addresses */
    rp_target **peers;               /* by the driver's number; NULL until one is opened */
    bool cannot_map;
    pthread_mutex_t staging_lock;
    rp_gpu_context context;
} rp_gpu;

/* launch.c: gives the kernel to the default stream. */
rp_error *rp_gpu_start_kernel(rp_gpu *gpu, void *kernel, const rp_launch *step, void **arguments);
/* The same for one that may synchronise its grid, which needs all its blocks to run at once. */
rp_error *rp_gpu_start_whole_grid(rp_gpu *gpu, const rp_kernel *kernel, const rp_launch *step,
                                  void **arguments);

/* These implement the calls of the same names in rp_target_calls. */

/* launch.c */
rp_error *rp_gpu_make_room(rp_target *target, const rp_launch *step);
bool rp_gpu_has_used_heap(rp_target *target);

/* memory.c */
rp_error *rp_gpu_allocate(rp_target *target, rp_arena *arena, const char *name, uint64_t size,
                          rp_allocation *out_allocation);
rp_error *rp_gpu_map(rp_target *target, uint64_t address, size_t size, rp_access access,
                     void **out_mapped);
rp_error *rp_gpu_unmap(rp_target *target, uint64_t address, size_t size, rp_access access,
                       void *mapped);
rp_error *rp_gpu_copy(rp_target *target, uint64_t to, uint64_t from, uint64_t size);
rp_error *rp_gpu_fill(rp_target *target, uint64_t address, uint64_t size, rp_bytes pattern);
rp_error *rp_gpu_allocate_shared(rp_target *target, rp_arena *arena, size_t size,
                                 void **out_memory);
uint64_t rp_gpu_free_memory(rp_target *target);

/* hashing.c */
rp_error *rp_gpu_fingerprint_pages(rp_target *target, const rp_page_span *spans, size_t count,
                                   uint64_t *out_hashes);
rp_error *rp_gpu_check_pages(rp_target *target, const rp_page_check *check);
rp_error *rp_gpu_gather(rp_target *target, const rp_gather *job, void *out_elements);
rp_error *rp_gpu_digest(rp_target *target, const rp_allocation *chunks, size_t count,
                        rp_digest *out_digests);

/* addresses.c */
rp_error *rp_gpu_reserve(rp_target *target, uint64_t address, uint64_t size);
rp_error *rp_gpu_allocate_at(rp_target *target, rp_arena *arena, uint64_t address, uint64_t size);

/* module.c */
rp_error *rp_gpu_build(rp_target *target, rp_arena *arena, const rp_unit *unit,
                       rp_binary *out_binary);
rp_error *rp_gpu_load(rp_target *target, rp_arena *arena, const rp_unit *unit,
                      const rp_binary *binary, rp_loaded **out_loaded);
rp_error *rp_gpu_find_kernel(rp_target *target, rp_arena *arena, rp_loaded *loaded,
                             const char *name, rp_kernel *out_kernel);
rp_error *rp_gpu_find_variable(rp_target *target, rp_loaded *loaded, const char *name,
                               rp_allocation *out_variable);

#endif
