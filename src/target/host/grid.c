/* Spreading a launch's blocks over the cores. */
#include "target/host/core.h"

#include "base/clock.h"
#include "base/parallel.h"
#include "tensor/environment.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#ifdef __x86_64__
#include <pmmintrin.h>
#endif

enum {
    /* A launch of fewer threads gets more cores only once it has proved slow. */
    MANY_THREADS = 1 << 16,
    /* Over all cores: each stack may cost two of the 65,530 mappings that Linux allows. */
    MAX_FIBERS = 24 << 10,
};
/* A core claims blocks for about this long at a time; starting one takes about as long. */
static const double CLAIM_SECONDS = 100e-6;

static void flush_to_zero(void)
{
#if defined(__x86_64__)
    _MM_SET_FLUSH_ZERO_MODE(_MM_FLUSH_ZERO_ON);
    _MM_SET_DENORMALS_ZERO_MODE(_MM_DENORMALS_ZERO_ON);
#elif defined(__aarch64__)
    uint64_t control;
    __asm__ volatile("mrs %0, fpcr" : "=r"(control));
    __asm__ volatile("msr fpcr, %0" : : "r"(control | 1 << 24));
#endif
}

/* Keeps the error of the earliest block, which is the one that a single core would have met. */
static void keep_error(rp_core *core)
{
    rp_grid *grid = core->grid;
    rp_place place = {core->place.lap, core->block};
    if (!grid->error || rp_place_is_before(place, grid->error_place)) {
        grid->error = rp_error_first(core->error, grid->error);
        grid->error_place = place;
    } else {
        rp_error_free(core->error);
    }
    grid->next_block = grid->blocks;
}

static bool claim(rp_core *core, uint64_t wanted, double now)
{
    rp_grid *grid = core->grid;
    pthread_mutex_lock(&grid->lock);
    if (core->error) keep_error(core);
    uint64_t first = grid->next_block, count = RP_MIN(wanted, grid->blocks - first);
    core->place = count ? (rp_place){0, first} : RP_NOWHERE;
    core->block = first;
    core->end = grid->next_block = first + count;
    core->has_turn = false;
    if (grid->blocks >= MANY_THREADS / grid->threads || now - grid->started > 2 * CLAIM_SECONDS)
        for (; grid->helpers_wanted && grid->next_block < grid->blocks; grid->helpers_wanted--)
            rp_grid_add_helper(grid, grid->next_block, grid->next_block);
    rp_grid_wake(grid);
    pthread_mutex_unlock(&grid->lock);
    return count > 0;
}

static void *work(void *argument)
{
    rp_core *core = argument;
    RP_STANDARD_ARITHMETIC();
    static const int modes[] = {[RP_TO_NEAREST] = FE_TONEAREST,
                                [RP_UPWARD] = FE_UPWARD,
                                [RP_DOWNWARD] = FE_DOWNWARD,
                                [RP_TOWARD_ZERO] = FE_TOWARDZERO};
    const rp_switches *switches = &core->grid->switches;
    if (switches->rounding) fesetround(modes[switches->rounding]);
    if (core->grid->loaded->image.link.flush_to_zero || switches->flush_to_zero == RP_ON)
        flush_to_zero();
    rp_core_enter_grid(core);
    core->block = core->place.block;
    uint64_t wanted = 1;
    double now = rp_now();
    do {
        double before = now;
        bool had_blocks = core->block < core->end;
        while (core->block < core->end && rp_core_run_block(core))
            core->block++;
        now = rp_now();
        if (had_blocks) wanted = now - before < CLAIM_SECONDS ? wanted * 2 : (wanted + 1) / 2;
    } while (claim(core, wanted, now));
    rp_core_leave_grid(core);
    return NULL;
}

/* A helper may add another until it ends, and the newest is always first in the list. */
static void join_helpers(rp_grid *grid)
{
    for (;;) {
        pthread_mutex_lock(&grid->lock);
        rp_core *core = grid->cores;
        while (core && !core->has_thread)
            core = core->next;
        pthread_mutex_unlock(&grid->lock);
        if (!core) break;
        pthread_join(core->thread, NULL);
        core->has_thread = false;
    }
    for (rp_core *core; (core = grid->cores);) {
        grid->cores = core->next;
        free(core->shared.items);
        core->shared.items = NULL;
        core->next = grid->host->spare_cores;
        grid->host->spare_cores = core;
    }
}

static rp_host_index to_index(const uint64_t sizes[3])
{
    return (rp_host_index){(uint32_t)sizes[0], (uint32_t)sizes[1], (uint32_t)sizes[2]};
}

rp_error *rp_host_launch(rp_target *target, const rp_kernel *kernel, const rp_launch *launch,
                         void **arguments, double *out_seconds)
{
    RP_TRY(rp_host_check_geometry(target, kernel, launch));
    const rp_host_function *function = kernel->handle;
    rp_grid grid = {
        .host = (rp_host *)target,
        .loaded = function->loaded,
        .entry = function->entry,
        .signature = kernel->signature,
        .arguments = arguments,
        .size = to_index(launch->grid),
        .block_size = to_index(launch->block),
        .blocks = launch->grid[0] * launch->grid[1] * launch->grid[2],
        .dynamic_shared = launch->shared,
        .threads = (unsigned)(launch->block[0] * launch->block[1] * launch->block[2]),
        .switches = target->switches,
        .started = rp_now(),
        .work = work,
        .lock = PTHREAD_MUTEX_INITIALIZER,
    };
    rp_trace(target, "%s: %" PRIu64 " blocks of %u threads", grid.entry->name, grid.blocks,
             grid.threads);
    uint64_t cores = RP_MIN(rp_core_count(), MAX_FIBERS / grid.threads);
    grid.helpers_wanted = (unsigned)RP_MIN(cores, RP_MAX(grid.blocks, 1)) - 1;
    if (rp_is_checked(&grid)) RP_TRY(rp_checks_begin_launch(&grid));

    rp_core *core = rp_grid_add_core(&grid, 0, 0);
    if (core)
        work(core);
    else
        grid.error = rp_fail_errno(RP_DECLINED, "making room for a block");
    join_helpers(&grid);
    if (rp_is_checked(&grid)) grid.error = rp_checks_end_launch(&grid, grid.error);
    *out_seconds = rp_now() - grid.started;
    return grid.error;
}

void rp_host_free_cores(rp_host *host)
{
    for (rp_core *core; (core = host->spare_cores);) {
        host->spare_cores = core->next;
        rp_fiber_free_stacks(core);
        munmap(core, sizeof *core);
    }
}
