/* For an operator's `prepare` and `run`: kernels, libraries, workspaces and timing. */
#ifndef RP_OPS_DEVICE_H
#define RP_OPS_DEVICE_H

#include "ops/op.h"
#include "target/gpu/library.h"

/* Once in `prepare`. Compiles kernels/ops/FILE, which may `#include "x.h"` from that folder, as the
 * target compiles any kernel. `options` ("-DT=float -DN=4", or NULL) has a space between each two,
 * and `kernels` ("add<float>;scale<float, 4>") a semicolon.
 * Each different triple costs a compilation, some 0.5 s on the host, and the same one is shared
 * by steps and cases. So pass sizes as arguments, and name together the kernels of a family. */
rp_error *rp_op_compile(rp_op_call *call, const char *file, const char *options,
                        const char *kernels);

/* The same for a file with no kernel, of which these device variables and what they name are kept.
 */
rp_error *rp_op_compile_variables(rp_op_call *call, const char *file, const char *options,
                                  const char *variables);
/* What either gave, for a library to link. */
rp_bytes rp_op_compiled(const rp_op_call *call);
/* In `run`. */
rp_error *rp_op_read_variable(rp_op_call *call, const char *name, void *out_data, size_t size);

/* In `run`. Runs `launch.kernel` to its end, with the launch's grid, block and shared memory;
 * dimensions after the first may be left 0 for 1, and an empty grid does nothing. */
rp_error *rp_op_launch(rp_op_call *call, rp_launch launch, const rp_bytes *arguments, size_t count);

/* RP_OP_LAUNCH(call, launch, RP_ARGUMENT(x->address), RP_ARGUMENT(count)): each is a
 * variable, whose size must be that of the kernel's parameter. */
#define RP_ARGUMENT(variable) ((rp_bytes){(const uint8_t *)&(variable), sizeof(variable)})
#define RP_OP_LAUNCH(call, launch, ...)                                                            \
    rp_op_launch(call, launch, (const rp_bytes[]){__VA_ARGS__},                                    \
                 sizeof((const rp_bytes[]){__VA_ARGS__}) / sizeof(rp_bytes))

/* A launch in one dimension for a kernel that strides over `count` items by the grid's size. */
rp_launch rp_op_spread(const char *kernel, uint64_t count);

/* One that is no step of a program, for these functions to work on another device or in another
 * process. Its kernels and its workspaces last as long as the arena. */
rp_op_call *rp_op_call_alone(rp_arena *arena, rp_target *target);

/* Of a target that is not `is_host`. */
rp_vendor rp_op_vendor(const rp_op_call *call);

/* In `prepare` or `prepare_oracle`. On a GPU, loads the first of `sonames` (newest first, with
 * spaces) from its toolkit; on the host, the one soname from the loader's path. It joins the case's
 * stack as `role` ("BLAS library"). One that is not installed is RP_FAILED. It is never unloaded,
 * and a worker serves one target, so a handle that is slow to make can be kept in a static
 * variable. */
rp_error *rp_op_library(rp_op_call *call, const char *role, const char *sonames,
                        rp_library *out_library);
/* Adds to the stack a library that was linked, or that another one loaded; or gives a role that
 * is there its version. `path` or `version` may be NULL. */
void rp_op_note_library(rp_op_call *call, const char *role, const char *path, const char *version);

/* In `run`. Memory on the target until the step ends, full of bytes that are not zero. With no
 * size its address is null, as the vendors' allocators give and rocSPARSE demands. */
rp_error *rp_op_workspace(rp_op_call *call, const char *name, uint64_t size, uint64_t *out_address);
/* Between the host and the target, of any size. */
rp_error *rp_op_upload(rp_op_call *call, uint64_t address, const void *data, uint64_t size);
rp_error *rp_op_download(rp_op_call *call, void *out_data, uint64_t address, uint64_t size);

/* In `run`. Calls `work`, which gives a library its work on the default stream, and waits for the
 * device. Only this and launches count as the step's time, so make plans outside it. */
rp_error *rp_op_time(rp_op_call *call, rp_error *(*work)(void *context), void *context);

#endif
