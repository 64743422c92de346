/* Blocks run in any order until they need the turn, which goes from block to block in order; so no
 * result depends on how many cores there are. */
#include "target/host/core.h"

#include <inttypes.h>
#include <sys/mman.h>

enum { MAX_WAITING_BLOCKS = 2048 };

rp_core *rp_grid_add_core(rp_grid *grid, uint64_t first, uint64_t end)
{
    rp_core *core = grid->host->spare_cores;
    if (core)
        grid->host->spare_cores = core->next;
    else
        core = mmap(NULL, sizeof *core, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (core == MAP_FAILED) return NULL;
    core->next = grid->cores;
    core->grid = grid;
    core->place = (rp_place){0, first};
    core->end = end;
    core->error = NULL;
    core->may_go_on = (pthread_cond_t)PTHREAD_COND_INITIALIZER;
    core->halted = core->has_turn = core->has_thread = core->awaits_turn = false;
    return grid->cores = core;
}

bool rp_grid_add_helper(rp_grid *grid, uint64_t first, uint64_t end)
{
    rp_core *core = rp_grid_add_core(grid, first, end);
    if (!core) return false;
    core->has_thread = pthread_create(&core->thread, NULL, grid->work, core) == 0;
    if (!core->has_thread) core->place = RP_NOWHERE;
    return core->has_thread;
}

void rp_grid_wake(rp_grid *grid)
{
    rp_core *first = grid->cores;
    for (rp_core *core = grid->cores; core; core = core->next) {
        if (grid->error) pthread_cond_signal(&core->may_go_on);
        if (rp_place_is_before(core->place, first->place)) first = core;
    }
    if (first) pthread_cond_signal(&first->may_go_on);
}

/* With the lock held. */
static bool await_turn(rp_core *core)
{
    rp_grid *grid = core->grid;
    core->awaits_turn = true;
    if (grid->turns_only && !grid->is_serial) rp_grid_wake(grid);
    for (;; pthread_cond_wait(&core->may_go_on, &grid->lock)) {
        if (grid->error && rp_place_is_before(grid->error_place, core->place)) return false;
        const rp_core *other = grid->cores;
        while (other && !rp_place_is_before(other->place, core->place))
            other = other->next;
        if (other) continue;
        core->awaits_turn = false;
        return core->has_turn = true;
    }
}

bool rp_grid_await_turn(rp_core *core)
{
    pthread_mutex_lock(&core->grid->lock);
    bool has_turn = await_turn(core);
    pthread_mutex_unlock(&core->grid->lock);
    return has_turn;
}

bool rp_grid_pass_turn(rp_core *core)
{
    rp_grid *grid = core->grid;
    pthread_mutex_lock(&grid->lock);
    /* The block keeps this system thread, so the blocks after it need another. */
    bool passes = core->place.lap || core->block + 1 == grid->blocks ||
                  (grid->waiting_blocks < MAX_WAITING_BLOCKS &&
                   rp_grid_add_helper(grid, core->block + 1, core->end));
    if (passes) {
        grid->waiting_blocks += !core->place.lap;
        core->place = (rp_place){core->place.lap + 1, core->block};
        core->end = core->block + 1;
        rp_grid_wake(grid);
    }
    bool has_turn = await_turn(core);
    pthread_mutex_unlock(&grid->lock);
    return has_turn;
}

static bool has_blocks(const rp_core *core)
{
    return rp_place_is_before(core->place, RP_NOWHERE);
}

bool rp_grid_make_serial(rp_core *core)
{
    rp_grid *grid = core->grid;
    pthread_mutex_lock(&grid->lock);
    grid->turns_only = true;
    bool has_turn = core->has_turn || await_turn(core);
    while (has_turn && !grid->is_serial) {
        const rp_core *other = grid->cores;
        while (other && (other == core || other->awaits_turn || !has_blocks(other)))
            other = other->next;
        if (other)
            pthread_cond_wait(&core->may_go_on, &grid->lock);
        else
            grid->is_serial = true;
    }
    pthread_mutex_unlock(&grid->lock);
    return has_turn;
}

/* Whether all the blocks that have not ended wait at the barrier. */
static bool none_can_arrive(rp_grid *grid)
{
    pthread_mutex_lock(&grid->lock);
    uint64_t running = 0;
    for (const rp_core *other = grid->cores; other; other = other->next)
        running += has_blocks(other);
    bool is_stuck = grid->next_block == grid->blocks && running <= grid->blocks_at_barrier;
    pthread_mutex_unlock(&grid->lock);
    return is_stuck;
}

bool rp_grid_barrier(rp_core *core, rp_error **out_error)
{
    rp_grid *grid = core->grid;
    if (grid->blocks > MAX_WAITING_BLOCKS) {
        *out_error = rp_fail(RP_DECLINED, "the host synchronises grids of at most %d blocks",
                             MAX_WAITING_BLOCKS);
        return false;
    }
    uint64_t passed = grid->barriers_passed;
    if (++grid->blocks_at_barrier == grid->blocks)
        grid->blocks_at_barrier = 0, grid->barriers_passed++;
    /* The last block passes its turn too, so that they all go on in their order. */
    while (rp_grid_pass_turn(core)) {
        if (grid->barriers_passed != passed) return true;
        if (!none_can_arrive(grid)) continue;
        *out_error = rp_fail(RP_STUCK,
                             "deadlock: it waits for the grid, but only %" PRIu64 " of %" PRIu64
                             " blocks do",
                             grid->blocks_at_barrier, grid->blocks);
        break;
    }
    return false;
}
