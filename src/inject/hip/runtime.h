/* What the files of the HIP front end share. It is built without ROCm, and serves ROCm 5 to 7, so
 * it declares the little that it needs: handles are pointers, and statuses and enums are ints. */
#ifndef RP_INJECT_HIP_RUNTIME_H
#define RP_INJECT_HIP_RUNTIME_H

#include "inject/graph.h"
#include "inject/hip/binding.h"

typedef struct {
    uint32_t x, y, z;
} rp_dim3;

typedef struct {
    void *base;
    size_t pitch, width, rows;
} rp_hip_pitched;

typedef struct {
    size_t x, y, z;
} rp_hip_triple;

typedef struct {
    struct {
        void *array;
        rp_hip_triple corner;
        rp_hip_pitched memory;
    } from, to;
    rp_hip_triple extent;
    int kind;
} rp_hip_copy_3d;

typedef struct {
    rp_dim3 block;
    void **extra;
    const void *function;
    rp_dim3 grid;
    void **pointers;
    unsigned shared;
} rp_hip_kernel_node;

typedef struct {
    void *to;
    unsigned element_size;
    size_t height, pitch;
    unsigned value;
    size_t width;
} rp_hip_fill_node;

/* ROCm 7's two forms differ only in the width of `shared`, which is padded in the narrower. */
typedef struct {
    rp_dim3 grid, block;
    unsigned shared;
    void *stream;
    const struct {
        int id, padding, values[16];
    } * attributes;
    unsigned attribute_count;
} rp_hip_launch_config;

typedef struct {
    int type, device;
    void *on_device, *on_host;
    int is_managed;
    unsigned flags;
} rp_hip_pointer_facts;

/* backend.c */

int rp_hip_device(void);
/* Whether the runtime is of ROCm 6 or later, which changed some structs and enums. */
bool rp_hip_has_new_layouts(void);
/* The recorder's own stream ends with a reset of its device. */
void rp_hip_forget_stream(int device);

/* runtime.c */

/* One call of the application. */
typedef struct {
    rp_work work;
    bool watched, capturing, had_error;
} rp_hip_call;

/* False if the recorder has nothing to do with it: it is off, or the runtime calls itself. */
bool rp_hip_enter(rp_hip_call *call, const char *name, void *stream);
void rp_hip_submitting(rp_hip_call *call);
void rp_hip_submitted(rp_hip_call *call, int status);
int rp_hip_leave(rp_hip_call *call, int status);

/* Defines the runtime's function `name`. The statement `before` may add ops to `call`; `after`
 * runs if the runtime succeeded. */
/* NOLINTBEGIN(bugprone-macro-parentheses): declarations and statements */
/* clang-format off */
#define RP_HIP_HOOK(name, parameters, arguments, stream, before, after)                            \
    RP_HIP_DEFINE(int, name, parameters, \
        rp_hip_call call; \
        if (!rp_hip_enter(&call, #name, stream)) return real arguments; \
        before; \
        rp_hip_submitting(&call); \
        int status = real arguments; \
        rp_hip_submitted(&call, status); \
        if (!status) after; \
        return rp_hip_leave(&call, status))
/* clang-format on */
/* NOLINTEND(bugprone-macro-parentheses) */

#define RP_HIP_AFTER(name, parameters, arguments, after)                                           \
    RP_HIP_HOOK(name, parameters, arguments, NULL, (void)0, after)
#define RP_HIP_BEFORE(name, parameters, arguments, before)                                         \
    RP_HIP_HOOK(name, parameters, arguments, NULL, before, (void)0)
#define RP_HIP_WORK(name, parameters, arguments, stream, op)                                       \
    RP_HIP_HOOK(name, parameters, arguments, stream, rp_work_add(&call.work, op), (void)0)
/* And its twin for streams of each thread's own. */
#define RP_HIP_WORK_SPT(name, parameters, arguments, stream, op)                                   \
    RP_HIP_WORK(name, parameters, arguments, stream, op)                                           \
    RP_HIP_WORK(name##_spt, parameters, arguments, stream, op)

/* code_object.c */

/* A copy of the ELF image for this architecture, out of a bundle if need be; nothing if none. */
rp_bytes rp_hip_code_object(rp_arena *arena, const void *code, const char *architecture);

/* What the code was compiled for, or NULL; and whether that runs on this architecture. */
const char *rp_hip_code_target(rp_arena *arena, rp_bytes image);
bool rp_hip_target_suits(const char *target, const char *architecture);

typedef struct {
    size_t offset, size;
    bool is_pointer;
} rp_hip_parameter;
typedef RP_LIST(rp_hip_parameter) rp_hip_parameters;

bool rp_hip_read_parameters(rp_arena *arena, rp_bytes image, const char *kernel,
                            rp_hip_parameters *out_parameters);

/* modules.c */

/* The function is the host's stub of a kernel, or a module's handle for it. */
rp_stream_op rp_hip_launch(rp_arena *arena, const void *function, rp_geometry geometry,
                           void **pointers, void **extra);
/* Of the device variable that this host variable stands for; 0 if there is none. */
uint64_t rp_hip_symbol_address(const void *host_variable);

/* memory.c */
rp_stream_op rp_hip_copy_box(const rp_hip_copy_3d *copy);

/* unseen.c */

/* Whether the address is in the runtime. One in a second runtime ends the capture, in the name of
 * `call`. */
bool rp_hip_is_in_runtime(const void *address, const char *call);
/* Does nothing until the runtime is loaded, and after the first time that it is. */
void rp_hip_watch_for_unseen_work(void);

/* node_notes.c */
void rp_hip_note_node(void *node, rp_stream_op copy);
void rp_hip_forget_node(void *node);
/* A refusal if there is no note. */
rp_stream_op rp_hip_noted_copy(void *node);

static inline rp_geometry rp_hip_geometry(rp_dim3 grid, rp_dim3 block, size_t shared,
                                          bool cooperative)
{
    return (rp_geometry){{grid.x, grid.y, grid.z},
                         {block.x, block.y, block.z},
                         (uint32_t)shared,
                         .cooperative = cooperative};
}

#endif
