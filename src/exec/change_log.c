#include "exec/change_log.h"

#include <stdlib.h>

struct rp_change_log {
    rp_arena *arena;
    const rp_program *program;
    const rp_run *run;
    uint64_t *hashes; /* of each buffer, as it was last seen */
    RP_LIST(rp_change) changes;
};

static rp_contents contents_of(const rp_change_log *log, uint64_t buffer)
{
    return rp_run_contents(log->run, rp_buffer_view(log->program, buffer));
}

static rp_error *take(const rp_change_log *log, rp_indices buffers, uint64_t *out_hashes)
{
    if (!buffers.count) return NULL;
    RP_SCRATCH(scratch);
    rp_target *target = contents_of(log, buffers.items[0]).target;
    rp_allocation *memory = RP_NEW(scratch, rp_allocation, buffers.count);
    for (size_t i = 0; i < buffers.count; i++) {
        rp_contents it = contents_of(log, buffers.items[i]);
        memory[i] = (rp_allocation){.address = it.address, .size = it.size};
    }
    if (target->calls->fingerprint_all)
        RP_TRY(target->calls->fingerprint_all(target, memory, buffers.count, out_hashes));
    for (size_t i = 0; i < buffers.count; i++) {
        rp_contents it = contents_of(log, buffers.items[i]);
        /* Where things lie today is no change. */
        if (rp_run_has_moved_pointers(log->run, buffers.items[i]))
            RP_TRY(rp_contents_fingerprint(&it, &out_hashes[i]));
        else if (!target->calls->fingerprint_all)
            RP_TRY(target->calls->fingerprint(target, it.address, it.size, &out_hashes[i]));
    }
    return NULL;
}

rp_error *rp_change_log_begin(rp_arena *arena, const rp_program *program, const rp_run *run,
                              rp_change_log **out_log)
{
    rp_change_log *log = RP_NEW(arena, rp_change_log, 1);
    *log = (rp_change_log){arena, program, run,
                           .hashes = RP_NEW(arena, uint64_t, program->buffers.count)};
    for (uint64_t i = 0; i < program->buffers.count; i++)
        if (rp_run_has(run, i)) RP_TRY(take(log, (rp_indices){&i, 1, 1}, &log->hashes[i]));
    *out_log = log;
    return NULL;
}

static rp_indices writable(rp_arena *arena, const rp_change_log *log, const rp_step *step)
{
    rp_indices buffers = {0};
    if (step->launch && rp_program_has_fixed_addresses(log->program)) {
        for (size_t i = 0; i < log->program->buffers.count; i++)
            if (rp_run_has(log->run, i)) *RP_PUSH(arena, buffers) = i;
    } else if (step->kind != RP_STEP_FREE) {
        rp_uses uses = rp_step_access(arena, log->program, step);
        RP_EACH (use, uses)
            if (use->writes) *RP_PUSH(arena, buffers) = use->view.range.buffer;
    }
    return buffers;
}

static int compare_indices(const void *a, const void *b)
{
    uint64_t left = *(const uint64_t *)a, right = *(const uint64_t *)b;
    return (left > right) - (left < right);
}

rp_error *rp_change_log_step(rp_change_log *log, uint64_t step)
{
    RP_SCRATCH(scratch);
    const rp_step *it = &log->program->steps.items[step];
    rp_indices buffers = writable(scratch, log, it);
    if (buffers.count) qsort(buffers.items, buffers.count, sizeof *buffers.items, compare_indices);
    uint64_t *hashes = RP_NEW(scratch, uint64_t, buffers.count);
    RP_TRY(take(log, buffers, hashes));
    for (size_t i = 0; i < buffers.count; i++) {
        uint64_t buffer = buffers.items[i];
        if (hashes[i] != log->hashes[buffer] && it->kind != RP_STEP_ALLOCATE)
            *RP_PUSH(log->arena, log->changes) =
                (rp_change){.step = step, .buffer = buffer, .hash = hashes[i]};
        log->hashes[buffer] = hashes[i];
    }
    return NULL;
}

static int compare_places(const rp_change *a, const rp_change *b)
{
    int by_step = compare_indices(&a->step, &b->step);
    return by_step ? by_step : compare_indices(&a->buffer, &b->buffer);
}

void rp_change_log_merge(rp_arena *arena, const rp_change_log *log, bool first, rp_golden *golden)
{
    rp_golden merged = {0};
    size_t old = 0, new = 0;
    while (old < golden->changes.count || new < log->changes.count) {
        int order = old == golden->changes.count ? 1
                    : new == log->changes.count
                        ? -1
                        : compare_places(&golden->changes.items[old], &log->changes.items[new]);
        rp_change change = order <= 0 ? golden->changes.items[old] : log->changes.items[new];
        change.varies |= !first && (order != 0 || change.hash != log->changes.items[new].hash);
        *RP_PUSH(arena, merged.changes) = change;
        old += order <= 0;
        new += order >= 0;
    }
    golden->changes = merged.changes;
}
