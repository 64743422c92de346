/* Compiling and running many generated kernels at once, and comparing with their right answers. */
#ifndef RP_HUNT_BATCH_H
#define RP_HUNT_BATCH_H

#include "engine/engine.h"
#include "generate/kernel.h"

enum { RP_BATCH_KERNELS = 100 };

/* All after RP_WRONG end the batch, and nothing says which kernel it was. */
typedef enum {
    RP_RIGHT,
    RP_WRONG,
    RP_DEVICE_FAULT, /* the code does not load, faults, hangs, or writes outside its buffers */
    RP_COMPILER_FAILS,
    RP_COMPILER_HANGS,
    RP_NOT_RUN, /* for another reason, such as memory, a feature that is declined, or Ctrl-C */
} rp_symptom;

typedef struct {
    rp_symptom symptom;
    unsigned thread;    /* the first that is wrong */
    const char *reason; /* unless it is right or wrong */
} rp_observation;

/* One thread's worker for the target under test. */
typedef struct {
    rp_engine *engine;
    rp_optimisation level;
    double timeout;          /* for compiling a batch, and for each kernel */
    double slowest;          /* the seconds of a batch that ran to its end */
    double compiler_seconds; /* of all its batches so far */
} rp_tester;

/* An observation for each kernel. */
rp_observation *rp_batch_test(rp_arena *arena, rp_tester *tester, rp_gen_kernels kernels);
rp_observation rp_batch_test_one(rp_arena *arena, rp_tester *tester, const rp_gen_kernel *kernel);

/* The first kernel with this symptom, or NULL. A batch that is ended is split to find it. That may
 * meet many hangs, so it waits only some times as long as any batch has needed. */
const rp_gen_kernel *rp_batch_find_first(rp_arena *arena, rp_tester *tester, rp_gen_kernels kernels,
                                         rp_symptom symptom, rp_observation *out_seen);

/* An error unless a kernel that only copies its input compiles and runs. */
rp_error *rp_batch_check_tools(rp_tester *tester);

#endif
