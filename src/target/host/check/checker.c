/* Setting the checks up for a launch, a core and a block. */
#include "target/host/core.h"

#include "target/host/check/exports.h"

#include <inttypes.h>
#include <string.h>

static rp_watched *watch_all(rp_arena *arena, rp_named_regions regions, rp_memory_kind kind,
                             bool records)
{
    rp_watched *all = RP_NEW(arena, rp_watched, regions.count);
    for (size_t i = 0; i < regions.count; i++) {
        const rp_named_region *it = &regions.items[i];
        all[i] = (rp_watched){
            it, kind, .may_be_unwritten = records && (kind == RP_IN_SHARED || it->poison_size),
            .records_reads = records && kind == RP_IN_SHARED};
    }
    return all;
}

rp_error *rp_checks_begin_launch(rp_grid *grid)
{
    const rp_host_image *image = &grid->loaded->image;
    rp_grid_checks *checks = &grid->checks;
    *checks = (rp_grid_checks){.lock = PTHREAD_MUTEX_INITIALIZER};
    bool records = grid->switches.finds_faults;
    RP_TRY(rp_record_layout_for(records ? grid->blocks : 1, grid->threads, image->link.wave,
                                image->code.size, &checks->layout));
    checks->arena = rp_arena_new();
    checks->finds_races = records && !grid->loaded->library->checks->races_allowed;
    checks->buffers = watch_all(checks->arena, grid->host->buffers, RP_IN_BUFFER, records);
    checks->variables = watch_all(checks->arena, image->variables, RP_IN_VARIABLE, records);
    rp_owners_begin_launch(grid);
    rp_shadow_reuse(&grid->host->shadow);
    return NULL;
}

rp_error *rp_checks_end_launch(rp_grid *grid, rp_error *error)
{
    if (!error) error = rp_settle_guesses(grid);
    rp_ordering_free_signals(&grid->checks.signals);
    rp_arena_free(grid->checks.arena);
    return error;
}

void rp_checks_enter_grid(rp_core *core)
{
    rp_grid *grid = core->grid;
    rp_checker *checker = &core->checker;
    memset(&checker->arena, 0, sizeof *checker - offsetof(rp_checker, arena));
    rp_kernel_tracker = &checker->ordering.tracker;
    pthread_mutex_lock(&grid->checks.lock);
    checker->arena = rp_arena_child(grid->checks.arena);
    pthread_mutex_unlock(&grid->checks.lock);
    checker->ordering.code_start = grid->loaded->base + grid->loaded->image.code.start;
    checker->shared =
        watch_all(checker->arena, core->shared, RP_IN_SHARED, grid->switches.finds_faults);
    rp_ordering_begin_grid(&checker->ordering, grid->checks.layout, grid->blocks, grid->threads,
                           &grid->checks.signals);
}

void rp_checks_begin_block(rp_core *core, uint64_t block)
{
    rp_checker *checker = &core->checker;
    for (rp_shadow_page *page = checker->shared_pages; page; page = page->next)
        rp_shadow_page_fill(page, 0);
    checker->heard_atomic = false;
    if (checker->lost_agreements) checker->lost_agreements = false;
    rp_ordering_begin_block(&checker->ordering, block);
    rp_owners_begin_block(core);
}

rp_error *rp_checks_end_block(rp_core *core)
{
    rp_checker *checker = &core->checker;
    rp_error *error = core->halted ? NULL : rp_settle_repeated_stores(core);
    if (checker->has_history)
        memset(checker->history, 0, core->grid->threads * sizeof *checker->history);
    checker->has_history = false;
    rp_ordering_end_block(&checker->ordering);
    if (error || core->halted || !checker->ordering.overflowed || !core->grid->checks.finds_races)
        return error;
    return rp_fail(RP_DECLINED,
                   "in so large a grid, ref follows at most %" PRIu32
                   " barriers and fences of a thread",
                   checker->ordering.layout.last_clock);
}
