/* A launch in progress. The grid hands blocks to cores; a core runs one block at a time, and each
 * of its threads that has to wait gets a fiber. docs/reference.md describes the rules. */
#ifndef RP_TARGET_HOST_CORE_H
#define RP_TARGET_HOST_CORE_H

#include "target/host/state.h"

#include <pthread.h>

enum { RP_MAX_THREADS = 1024, RP_PATH_DEPTH = 48, RP_RECENT_POLLS = 4 };

/* How far a thread has come: the furthest basic block that it has passed and how often, then the
 * furthest since, and so on. Comparing two in that order tells which thread is behind. */
typedef struct {
    unsigned depth;
    struct {
        uint64_t place, count;
    } marks[RP_PATH_DEPTH];
} rp_path;

/* What is known of a thread beyond what the library needs. */
typedef struct {
    char *stack_top;
    uint64_t recent[RP_RECENT_POLLS]; /* addresses polled, mixed with what was there */
    unsigned polls, repeats;
    uintptr_t atomic_at; /* the address of the atomic operation that it is in the middle of */
} rp_thread_state;

typedef struct rp_grid rp_grid;

/* Blocks go in order of lap and then number. One that waits for a later block starts a new lap. */
typedef struct {
    uint64_t lap, block;
} rp_place;
#define RP_NOWHERE ((rp_place){UINT64_MAX, UINT64_MAX})

struct rp_core {
    /* Under the grid's lock. */
    rp_core *next;
    pthread_t thread;
    bool has_thread;
    rp_place place;
    uint64_t end; /* of the blocks that it has claimed */

    rp_grid *grid;
    uint64_t block;
    rp_host_index block_index;
    bool has_turn;
    rp_error *error;

    rp_host_core *shared_with_library;
    rp_named_regions shared; /* from malloc; the dynamic shared memory comes first */
    rp_host_region private, local, stacks, offered;
    unsigned guarded_stacks, started_fibers;

    /* Of the block. */
    bool interrupted, halted, lanes_independent;
    uint64_t polls, repeats;
    unsigned stalls, run_on_granted;

    /* Fiber 0 starts each block. Fiber 1 + r is for the thread of rank r. A switch reads a little
     * beyond them. */
    rp_host_fiber scheduler, fibers[1 + RP_MAX_THREADS];
    rp_host_fiber *by_rank[RP_MAX_THREADS]; /* NULL once a thread has returned */
    rp_host_fiber *queue[1 + RP_MAX_THREADS + 1];
    uint64_t offers[RP_MAX_THREADS];
    rp_thread_state thread_states[1 + RP_MAX_THREADS];
    rp_path paths[1 + RP_MAX_THREADS];
};

struct rp_grid {
    rp_host *host;
    const rp_loaded *loaded;
    const rp_host_kernel *entry;
    rp_signature signature;
    void **arguments;
    rp_host_index size, block_size;
    uint64_t blocks, dynamic_shared;
    unsigned threads;
    rp_switches switches;
    double started;
    void *(*work)(void *core); /* of each system thread */

    pthread_mutex_t lock;
    pthread_cond_t moved;
    rp_core *cores;
    unsigned helpers_wanted, waiting_blocks;
    uint64_t next_block;
    rp_error *error;
    rp_place error_place;
};

/* The core that this system thread runs, or NULL. */
extern _Thread_local rp_core *rp_this_core;

static inline bool rp_region_holds(const rp_host_region *region, uintptr_t address, size_t size)
{
    return address - region->start < region->size &&
           size <= region->size - (address - region->start);
}

static inline rp_thread_state *rp_thread_state_of(rp_core *core, const rp_host_fiber *fiber)
{
    return &core->thread_states[fiber - core->fibers];
}

static inline bool rp_place_is_before(rp_place a, rp_place b)
{
    return a.lap != b.lap ? a.lap < b.lap : a.block < b.block;
}

/* Puts "block (1, 0, 0), thread (5, 0, 0)" before the error. */
static inline rp_error *rp_core_blame(const rp_core *core, rp_host_index thread, rp_error *error)
{
    rp_host_index block = core->block_index;
    return rp_wrap(error, "block (%u, %u, %u), thread (%u, %u, %u)", block.x, block.y, block.z,
                   thread.x, thread.y, thread.z);
}

/* turns.c */
/* With the lock held: a core that begins with blocks [first, end), which may be none, and one with
 * a system thread of its own. Either can fail for lack of memory. */
rp_core *rp_grid_add_core(rp_grid *grid, uint64_t first, uint64_t end);
bool rp_grid_add_helper(rp_grid *grid, uint64_t first, uint64_t end);
/* Waits until all earlier blocks have ended. This and the next are false if the launch has failed.
 */
bool rp_grid_await_turn(rp_core *core);
/* Lets all other blocks have a turn first, if there is room for that. */
bool rp_grid_pass_turn(rp_core *core);

/* block.c */
void rp_core_enter_grid(rp_core *core);
void rp_core_leave_grid(rp_core *core);
/* False if it was halted, with or without an error of its own. */
bool rp_core_run_block(rp_core *core);
/* Catches up with the blocks that the library has gone on to, and lets it go no further. */
void rp_core_settle(rp_core *core);
/* On a fiber: waits, or ends the block for good. */
void rp_core_wait(rp_core *core, unsigned reason, unsigned site);
void rp_core_halt(rp_core *core, rp_error *error);

/* waits.c: queues the threads that can go on, and gives their number. 0 with no error is the end.
 */
unsigned rp_core_release(rp_core *core);
bool rp_core_is_stalled(const rp_core *core);

/* fiber.c */
rp_error *rp_fiber_start(rp_core *core, unsigned index);
/* From the fiber at this place in the queue to the next. */
void rp_fiber_switch(const rp_core *core, rp_host_fiber **at);
void rp_fiber_switch_portably(rp_host_fiber *from, rp_host_fiber *to);
void rp_fiber_abandon_all(rp_core *core);
void rp_fiber_free_stacks(rp_core *core);

/* hooks.c: the members of rp_host_link. */
void *rp_hook_look_up(const char *name);
void rp_hook_stop(int why, const char *format, ...) RP_PRINTF(2);
void rp_hook_poll(const volatile void *address);
void rp_hook_access(uintptr_t address, size_t size, unsigned how, uintptr_t code);
void rp_hook_pass(uintptr_t code, uintptr_t frame);

/* bounds.c: a violation unless a kernel may touch these bytes. */
rp_error *rp_core_check_access(rp_core *core, uintptr_t address, size_t size, bool writes);

#endif
