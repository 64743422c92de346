/* One device of the HIP runtime or the CUDA driver, and checked, traced calls to it. */
#ifndef RP_TARGET_GPU_DRIVER_H
#define RP_TARGET_GPU_DRIVER_H

#include "target/gpu/library.h"
#include "target/gpu/symbols.h"
#include "target/target.h"

/* NOLINTBEGIN(bugprone-macro-parentheses): declarations */
#define RP_SHARED_CALL(field, hip, cuda, parameters) RP_OWN_CALL(field, hip, parameters)
#define RP_OWN_CALL(field, symbol, parameters)                                                     \
    struct {                                                                                       \
        int(*call) parameters;                                                                     \
        const char *name;                                                                          \
    } field;
/* NOLINTEND(bugprone-macro-parentheses) */

typedef struct {
    const rp_target *target; /* for traces */
    rp_vendor vendor;
    rp_library library;
    int device, devices;
    void *context;
    const char *model, *architecture; /* the latter with its features: "gfx90a:xnack-" */
    int wave;

    const char *(*hip_error_name)(int);
    RP_DRIVER_CALLS(RP_SHARED_CALL)
    RP_DRIVER_OPTIONAL_CALLS(RP_SHARED_CALL)
    RP_HIP_CALLS(RP_OWN_CALL)
    RP_HIP_NEWER_CALLS(RP_OWN_CALL)
    RP_CUDA_CALLS(RP_OWN_CALL)
    RP_CUDA_NEWER_CALLS(RP_OWN_CALL)
} rp_driver;

/* RP_ABSENT if there is no library or no such device; RP_FAILED if the driver does not start. */
rp_error *rp_driver_open(rp_arena *arena, const rp_target *target, rp_vendor vendor, int ordinal,
                         rp_driver *out_driver);

/* Makes the device current for the calling thread. */
rp_error *rp_driver_enter(const rp_driver *driver);

/* CUDA only. Destroys all that was made on the device, but for reserved addresses. */
rp_error *rp_driver_reset(rp_driver *driver);

/* Waits for all work on the device. Failure is RP_FAULT. */
rp_error *rp_driver_wait(const rp_driver *driver);

/* Adds the kernel driver and the runtime. */
void rp_driver_describe(const rp_driver *driver, rp_arena *arena, rp_stack *stack);

/* A call is traced before it is made, so that the last line names one that never returns. */
#define RP_DRIVER_STATUS(driver, field, ...)                                                       \
    (rp_trace((driver)->target, "%s", (driver)->field.name), (driver)->field.call(__VA_ARGS__))

/* NULL for 0; else an error with the call's name and the driver's name for the status. */
rp_error *rp_driver_error(const rp_driver *driver, const char *call, int status);

#define RP_DRIVER(driver, field, ...)                                                              \
    rp_driver_error(driver, (driver)->field.name, RP_DRIVER_STATUS(driver, field, __VA_ARGS__))

#endif
