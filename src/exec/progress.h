/* What a worker is doing, in memory that it shares with its supervisor, which can then name the
 * step of a crash or a hang. */
#ifndef RP_EXEC_PROGRESS_H
#define RP_EXEC_PROGRESS_H

#include "base/clock.h"
#include "program/program.h"

typedef enum {
    RP_PHASE_START,
    RP_PHASE_COMPILE,
    RP_PHASE_SET_UP,
    RP_PHASE_STEP,
    RP_PHASE_CHECK,
    RP_PHASE_DONE,
} rp_phase;

typedef struct {
    _Atomic double since;
    _Atomic double patience; /* if not 0, the seconds for a step where the timeout is longer */
    _Atomic rp_phase phase;
    _Atomic uint64_t step;  /* or RP_NONE */
    _Atomic unsigned probe; /* the RP_PROBE flags of this run */
    /* The steps from the first launch that a GPU may not have finished up to, and without, the one
     * after the last. With `awaits_one`, the worker waits for `step` alone. */
    _Atomic uint64_t first_queued, end_queued;
    _Atomic bool awaits_one;
    _Atomic bool one_by_one; /* the supervisor asks that nothing be queued */
    /* For those who wait: the runs that are over and planned, and the bytes of input. */
    _Atomic uint64_t runs_done, runs, bytes_loaded, bytes_to_load;
    /* For a capture's addresses: the worker cannot have them, and gives up for a new one unless it
     * must run. */
    _Atomic bool crowded, must_run, relocated;
    _Atomic bool needs_new_worker; /* for the next case: this one used the device's heap */
} rp_progress;

/* How a run differs from a plain one, in ways that a correct program does not notice. */
enum {
    RP_PROBE_POISON = 1,
    RP_PROBE_FILL = 2,
    RP_PROBE_THREADS = 4,
    RP_PROBE_BLOCKS = 8,
    RP_PROBE_ALL = 15,
    RP_PROBE_AGAIN = 32,      /* changes nothing */
    RP_PROBE_NO_ATOMICS = 64, /* with the others: only in the steps that make no atomic operation */
    RP_PROBE_NOISE = 128,
    RP_PROBE_LIBRARY = 256, /* the installed library makes a call, in place of its kernels */
};

static inline void rp_progress_set(rp_progress *progress, rp_phase phase, uint64_t step)
{
    progress->since = rp_now();
    progress->phase = phase;
    progress->step = step;
}

/* Whether a hang, or else a fault, could be that of another step than `step`. */
static inline bool rp_progress_in_doubt(const rp_progress *progress, bool hang)
{
    return progress->first_queued < progress->end_queued &&
           !(progress->awaits_one && (hang || progress->first_queued + 1 == progress->end_queued));
}

/* "steps 3 to 70" */
const char *rp_progress_queued_text(rp_arena *arena, const rp_progress *progress);

/* "step 3 (kernel saxpy)", "compiling step 0 (kernel saxpy)". `program` may be NULL. */
const char *rp_progress_text(rp_arena *arena, const rp_progress *progress,
                             const rp_program *program);

#endif
