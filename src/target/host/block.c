/* Running one block. It starts as a plain loop over its threads on one fiber. Only when a thread
 * has to wait do those after it get fibers; then rounds follow, in each of which every thread that
 * can go on runs until it next waits. */
#include "target/host/core.h"

#include "kernels/fingerprint.h"

#include <limits.h>
#include <string.h>

_Thread_local rp_core *rp_this_core;

/* Which of `count` blocks or threads goes in this place. */
static uint64_t in_place(uint64_t place, uint64_t count, bool reverse, uint64_t shuffle_seed)
{
    /* A prime that is larger than any side of a grid shares no factor with their product. */
    static const uint64_t primes[] = {0xfffffffb, 0xffffffef, 0xffffffbf, 0xffffff9d,
                                      0xffffff95, 0xffffff79, 0xffffff67, 0xffffff47};
    __extension__ typedef unsigned __int128 wide;
    if (shuffle_seed)
        return (uint64_t)(((wide)place * primes[shuffle_seed % RP_COUNT(primes)] +
                           rp_fingerprint_term(shuffle_seed, 0)) %
                          count);
    return reverse ? count - 1 - place : place;
}

static void fill_shared(rp_core *core)
{
    RP_EACH (variable, core->shared)
        memset((void *)variable->region.start,
               rp_fill_of_memory(core->grid->host, variable, RP_IN_SHARED), variable->region.size);
}

void rp_core_enter_grid(rp_core *core)
{
    const rp_grid *grid = core->grid;
    const rp_host_image *image = &grid->loaded->image;
    rp_this_core = core;
    core->started_fibers = 0;
    core->offered = (rp_host_region){(uintptr_t)core->offers, sizeof core->offers};
    core->shared_with_library = grid->loaded->library->enter_grid(&grid->size, &grid->block_size);
    *core->shared_with_library =
        (rp_host_core){.offers = core->offers, .arguments = grid->arguments};

    uintptr_t local = (uintptr_t)core->shared_with_library - image->private.start;
    core->local = (rp_host_region){local, image->private.start + image->private.size};
    core->private = (rp_host_region){local + image->private.start, image->private.size};
    core->shared.items = rp_allocate(1 + image->shared.count, sizeof *core->shared.items);
    core->shared.count = 0;
    if (image->pool.size)
        core->shared.items[core->shared.count++] =
            (rp_named_region){.region = {local + image->pool.start, grid->dynamic_shared}};
    RP_EACH (variable, image->shared)
        core->shared.items[core->shared.count++] = (rp_named_region){
            {local + variable->region.start, variable->region.size}, .name = variable->name};
    fill_shared(core);
    if (rp_is_checked(grid)) rp_checks_enter_grid(core);
}

void rp_core_leave_grid(rp_core *core)
{
    if (core->halted) rp_fiber_abandon_all(core);
    if (rp_is_checked(core->grid)) rp_owners_leave_grid(core);
    rp_this_core = NULL;
}

void rp_core_settle(rp_core *core)
{
    unsigned done = core->run_on_granted - core->shared_with_library->run_on;
    core->block += done;
    core->block_index.x += done;
    core->run_on_granted = core->shared_with_library->run_on = 0;
}

void rp_core_wait(rp_core *core, unsigned reason, unsigned site)
{
    rp_host_fiber **at = core->shared_with_library->cursor;
    at[0]->wait = reason;
    at[0]->site = site;
    core->shared_with_library->eventful = 1;
    unsigned rank = core->checker.ordering.tracker.rank;
    rp_fiber_switch(core, at);
    if (rp_is_checked(core->grid)) rp_enter_thread(&core->checker.ordering.tracker, rank);
}

void rp_core_abandon(rp_core *core, rp_error *error)
{
    rp_core_settle(core);
    core->error = error;
    core->halted = true;
    rp_host_fiber **at = core->shared_with_library->cursor;
    at[1] = &core->scheduler;
    rp_fiber_switch(core, at);
}

void rp_core_halt(rp_core *core, rp_error *error)
{
    rp_host_index thread;
    rp_core_settle(core);
    core->grid->loaded->library->interrupt(&thread);
    rp_core_abandon(core, rp_core_blame(core, thread, error));
}

static bool start_fibers(rp_core *core, unsigned count)
{
    for (; core->started_fibers < count; core->started_fibers++) {
        unsigned index = core->started_fibers;
        core->error = rp_fiber_start(core, index);
        core->halted = core->error != NULL;
        if (core->halted) return false;
        core->fibers[index].thread = rp_index_of(index ? index - 1 : 0, core->grid->block_size);
    }
    return true;
}

static void run_round(rp_core *core, unsigned first, unsigned end)
{
    core->queue[first] = core->queue[1 + end] = &core->scheduler;
    rp_fiber_switch(core, core->queue + first);
}

/* Nothing of an earlier block may decide when a thread yields, as that differs from run to run. */
static void forget(rp_thread_state *state)
{
    memset(state->recent, 0, sizeof state->recent);
    state->polls = state->repeats = 0;
    state->atomic_at = state->wrote_at = 0;
}

/* Gives fibers to the threads from this rank on, and runs each until it first waits. */
static void start_threads(rp_core *core, unsigned first)
{
    const rp_grid *grid = core->grid;
    unsigned threads = grid->threads;
    const rp_switches *switches = &grid->switches;
    if (first == threads || !start_fibers(core, 1 + threads)) return;
    for (unsigned rank = first; rank < threads; rank++) {
        rp_host_fiber *fiber = core->by_rank[rank] = &core->fibers[1 + rank];
        fiber->wait = RP_WAIT_BARRIER;
        core->queue[1 + in_place(rank, threads, switches->reverse_threads,
                                 switches->shuffle_seed)] = fiber;
    }
    run_round(core, first, threads);
}

/* The queue holds, from `first` to `end`, all threads that had not returned before the last round.
 */
static void run_rounds(rp_core *core, unsigned first, unsigned end)
{
    rp_host_core *shared = core->shared_with_library;
    while (!core->halted && (shared->eventful || shared->finished < end - first)) {
        /* Usually all threads went from one barrier to the next, and the queue can stay. */
        if (shared->eventful || shared->finished) {
            first = 0;
            end = rp_core_release(core);
            if (!end) break;
        } else {
            shared->barrier_site = 0;
            if (rp_is_checked(core->grid)) rp_ordering_barrier(&core->checker.ordering);
        }
        core->checker.round++;
        shared->finished = 0;
        run_round(core, first, end);
    }
    core->halted |= core->error != NULL;
}

static bool fills_each_block(const rp_core *core)
{
    const rp_grid *grid = core->grid;
    return core->shared.count && (grid->loaded->image.link.checked || grid->switches.fill);
}

/* Blocks that need nothing done between them run back to back, which matters when they are short.
 */
static void grant_run_on(rp_core *core)
{
    const rp_grid *grid = core->grid;
    if (grid->switches.reverse_blocks || grid->switches.shuffle_seed || fills_each_block(core) ||
        rp_is_checked(grid))
        return;
    uint32_t row_end = RP_MIN(grid->size.x, INT_MAX / grid->block_size.x);
    uint64_t blocks = RP_MIN(row_end - core->block_index.x, core->end - core->block);
    core->run_on_granted = core->shared_with_library->run_on = (unsigned)blocks - 1;
}

static void begin_block(rp_core *core)
{
    const rp_grid *grid = core->grid;
    const rp_host_link *link = &grid->loaded->image.link;
    uint64_t number = in_place(core->block, grid->blocks, grid->switches.reverse_blocks,
                               grid->switches.shuffle_seed);
    core->block_index = rp_index_of(number, grid->size);
    grid->loaded->library->enter_block(&core->block_index);
    if (fills_each_block(core)) fill_shared(core);
    if (rp_is_checked(grid)) rp_checks_begin_block(core, number);
    if (core->polls || !core->started_fibers)
        for (unsigned i = 0; i <= (core->interrupted || !core->started_fibers ? grid->threads : 0);
             i++)
            forget(&core->thread_states[i]);
    for (unsigned i = 0; link->tracked && i <= grid->threads; i++)
        core->paths[i].depth = 0;
    rp_host_core *shared = core->shared_with_library;
    shared->eventful = shared->finished = shared->barrier_site = 0;
    core->polls = core->repeats = core->stalls = 0;
    core->interrupted = core->lanes_independent = core->still_waits = false;
}

static bool run_threads(rp_core *core)
{
    const rp_grid *grid = core->grid;
    bool overflows = (core->block_index.x + 1ULL) * grid->block_size.x > INT_MAX;
    bool in_turn = !grid->loaded->image.link.tracked && !grid->switches.reverse_threads &&
                   !grid->switches.shuffle_seed && !overflows;
    rp_host_fiber *first = core->fibers;
    if (in_turn) {
        if (!start_fibers(core, 1)) return false;
        first->wait = RP_WAIT_BARRIER;
        core->queue[1] = first;
        grant_run_on(core);
        run_round(core, 0, 1);
        rp_core_settle(core);
        if (core->halted || first->wait == RP_WAIT_FINISHED) return !core->halted;
    }

    rp_host_index at;
    grid->loaded->library->interrupt(&at);
    core->interrupted = true;
    unsigned rank = in_turn ? (at.z * grid->block_size.y + at.y) * grid->block_size.x + at.x : 0;
    for (unsigned i = 0; i < rank; i++)
        core->by_rank[i] = NULL;
    start_threads(core, rank + in_turn);
    if (in_turn) core->queue[1 + rank] = core->by_rank[rank] = first;
    run_rounds(core, rank, grid->threads);
    return !core->halted;
}

bool rp_core_run_block(rp_core *core)
{
    if (core->grid->turns_only && !core->has_turn && !rp_grid_await_turn(core)) return false;
    begin_block(core);
    core->halted = !run_threads(core);
    rp_error *error = rp_is_checked(core->grid) ? rp_checks_end_block(core) : NULL;
    if (error) core->error = error, core->halted = true;
    return !core->halted;
}
