/* What a library for `ref` and reprise agree on besides abi.h. Compiled both as C and as C++. No
 * archive keeps such a library, so this may change freely. */
#ifndef RP_KERNELS_HOST_CHECKS_H
#define RP_KERNELS_HOST_CHECKS_H

#include <stddef.h>
#include <stdint.h>

/* The library is compiled with checks that are meant for the user's code. */
#define RP_TRACKING __attribute__((always_inline, no_sanitize("undefined"))) static inline

enum { RP_MAX_THREADS = 1024 };

/* An access to memory. From the top: block, the thread's clock, rank, place in the code, flags. */
typedef uint64_t rp_record; /* 0 is none */

/* Which thread a core runs. The library keeps this up itself, since a call would cost more than
 * many a thread does. */
typedef struct {
    rp_record now;          /* the running thread's block, clock and rank */
    rp_record last_barrier; /* the block, and its clock at that */
    unsigned rank;
    rp_record since_barrier[RP_MAX_THREADS]; /* each thread's rank, and its clock's lead on that */
} rp_tracker;

RP_TRACKING void rp_enter_thread(rp_tracker *tracker, size_t rank)
{
    tracker->rank = (unsigned)rank;
    tracker->now = tracker->last_barrier + tracker->since_barrier[rank];
}

/* See own_elements.h. With the bias, an empty slot matches no address that a kernel could use. */
enum { RP_ELEMENT_SIZES = 5, RP_OWN_SLOTS = 128, RP_OWN_BIAS = INT32_MIN };

/* Values that are not defined. */
enum { RP_UNSET_VALUE, RP_ABSENT_LANE, RP_WIDER_WAVE, RP_UNDEFINED_RESULT };

/* What a library for `ref` reports. The loader writes the functions once constructors have run.
 * `code` is the address that the report returns to. */
typedef struct rp_host_checks {
    uint32_t lockstep_guaranteed, races_allowed, skips_own_elements;
    void (*access)(uintptr_t address, size_t size, unsigned how, uintptr_t code);
    /* The two halves of an atomic operation. The second stores `value` if `how` says so. */
    uint64_t (*begin_atomic)(uintptr_t address, size_t size, unsigned how, uintptr_t code);
    void (*end_atomic)(uintptr_t address, size_t size, unsigned how, uintptr_t code,
                       uint64_t value);
    void (*fence)(unsigned how);
    void (*count_waits)(int change);
    /* Whether this run only asks if other fills change an output, so that any result will do. */
    int (*is_filling)(void);
    void (*misaligned)(uintptr_t address, size_t alignment, uintptr_t code);
    void (*outside_object)(uintptr_t address, uintptr_t code);
    /* The byte to fill it with, which is 0 in a plain run. */
    int (*fill_of_value)(const char *what, unsigned kind, unsigned lane, uintptr_t code);
    void (*mark_unwritten)(uintptr_t address, size_t size, uintptr_t code);
} rp_host_checks;

#endif
