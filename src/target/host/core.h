/* A launch in progress. The grid hands blocks to cores; a core runs one block at a time, and each
 * of its threads that has to wait gets a fiber. docs/reference.md describes the rules. */
#ifndef RP_TARGET_HOST_CORE_H
#define RP_TARGET_HOST_CORE_H

#include "target/host/check/checker.h"

#include <assert.h>
#include <pthread.h>

enum { RP_PATH_DEPTH = 48, RP_RECENT_POLLS = 4 };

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
    uintptr_t wrote_at;  /* where in the code its last access was, if that was a plain write */
} rp_thread_state;

/* Blocks go in order of lap and then number. One that waits for a later block starts a new lap. */
typedef struct {
    uint64_t lap, block;
} rp_place;
#define RP_NOWHERE ((rp_place){UINT64_MAX, UINT64_MAX})

struct rp_core {
    rp_checker checker; /* on `ref` */

    /* Under the grid's lock. */
    rp_core *next;
    pthread_t thread;
    bool has_thread, awaits_turn;
    pthread_cond_t may_go_on;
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
    bool still_waits; /* it has seen nothing new since it passed its turn */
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
    rp_grid_checks checks; /* on `ref` */
    double started;
    void *(*work)(void *core); /* of each system thread */

    pthread_mutex_t lock;
    rp_core *cores;
    unsigned helpers_wanted, waiting_blocks;
    uint64_t next_block;
    _Atomic bool turns_only,
        is_serial; /* each block must have the turn; and all others wait for it */
    uint64_t barriers_passed, blocks_at_barrier;
    rp_error *error;
    rp_place error_place;
};

/* The core that this system thread runs, or NULL. */
extern _Thread_local rp_core *rp_this_core __attribute__((tls_model("local-exec")));

static inline bool rp_region_holds(const rp_host_region *region, uintptr_t address, size_t size)
{
    return address - region->start < region->size &&
           size <= region->size - (address - region->start);
}

static inline rp_thread_state *rp_thread_state_of(rp_core *core, const rp_host_fiber *fiber)
{
    return &core->thread_states[fiber - core->fibers];
}

static inline rp_thread_state *rp_running_state(rp_core *core)
{
    return rp_thread_state_of(core, *core->shared_with_library->cursor);
}

static inline bool rp_place_is_before(rp_place a, rp_place b)
{
    return a.lap != b.lap ? a.lap < b.lap : a.block < b.block;
}

static inline rp_host_index rp_index_of(uint64_t number, rp_host_index size)
{
    assert(size.x && size.y);
    if (number < size.x) return (rp_host_index){(uint32_t)number, 0, 0};
    uint64_t row = number / size.x;
    return (rp_host_index){(uint32_t)(number % size.x), (uint32_t)(row % size.y),
                           (uint32_t)(row / size.y)};
}

static inline bool rp_is_checked(const rp_grid *grid)
{
    return grid->loaded->image.link.checked;
}

static inline const char *rp_thread_name(rp_arena *arena, rp_host_index block, rp_host_index thread)
{
    return rp_format(arena, "block (%u, %u, %u), thread (%u, %u, %u)", block.x, block.y, block.z,
                     thread.x, thread.y, thread.z);
}

static inline rp_error *rp_core_blame(const rp_core *core, rp_host_index thread, rp_error *error)
{
    RP_SCRATCH(scratch);
    return rp_wrap(error, "%s", rp_thread_name(scratch, core->block_index, thread));
}

/* turns.c */
/* With the lock held: a core that begins with blocks [first, end), which may be none, and one with
 * a system thread of its own. Either can fail for lack of memory. */
rp_core *rp_grid_add_core(rp_grid *grid, uint64_t first, uint64_t end);
bool rp_grid_add_helper(rp_grid *grid, uint64_t first, uint64_t end);
/* With the lock held, after a core has changed its place. */
void rp_grid_wake(rp_grid *grid);
/* Waits until all earlier blocks have ended. This and the next are false if the launch has failed.
 */
bool rp_grid_await_turn(rp_core *core);
/* Lets all other blocks have a turn first, if there is room for that. */
bool rp_grid_pass_turn(rp_core *core);
/* From now on one block runs at a time, and this is the one. */
bool rp_grid_make_serial(rp_core *core);
/* Waits until every block has called it. False if the launch has failed, or can never go on. */
bool rp_grid_barrier(rp_core *core, rp_error **out_error);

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
/* The same, with an error that names its own threads. */
void rp_core_abandon(rp_core *core, rp_error *error);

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

/* polls.c: on a fiber, before an atomic or volatile access. The second also lets others run. */
void rp_core_note_poll(rp_core *core, uintptr_t address);
void rp_core_poll(rp_core *core, uintptr_t address);

/* Before anything else can write: ends the block if a repeated store changed its value. */
static inline void rp_settle_stores(rp_core *core)
{
    rp_error *error = core->checker.repeated.count ? rp_settle_repeated_stores(core) : NULL;
    if (error) rp_core_abandon(core, error);
}

#endif
