/* Building and launching a kernel's source on `cpu` or `ref`. */
#ifndef RP_TESTS_SUPPORT_KERNEL_H
#define RP_TESTS_SUPPORT_KERNEL_H

#include "support/check.h"
#include "target/target.h"

/* Set the first group; the calls set the rest. */
typedef struct {
    const char *source;
    const char *kernels, *variables, *options; /* separated by spaces */
    unsigned wave;
    const char *name; /* of the file; "test.hip" if NULL */

    rp_arena *arena;
    rp_target *target;
    rp_unit unit;
    rp_binary binary;
    rp_loaded *loaded;
} test_module;

rp_target *open_host(rp_arena *arena, bool strict);
/* Makes `c++` mean clang++ from now on. */
void use_clang(rp_arena *arena);
rp_error *build_module(rp_arena *arena, rp_target *target, test_module *module);
/* Builds and loads, and fails the test if it cannot. */
test_module *load_module(rp_arena *arena, rp_target *target, test_module module);
/* The same, with the source and its name from a file of tests/target/host/. */
test_module *load_file(rp_arena *arena, rp_target *target, test_module module);

/* Zeroed. */
void *device_memory(test_module *module, const char *name, size_t size);

/* Sizes left out are 1. */
typedef struct {
    uint64_t grid[3], block[3], shared;
} geometry;

/* The arguments are pointers, which is all that these kernels take. */
rp_error *launch_kernel(test_module *module, const char *name, geometry sizes, void *first,
                        void *second);

#endif
