#include "schedule/device_assignment.h"

#include "base/text.h"
#include "target/open.h"

#include <string.h>

static bool is_gpu_family(const char *name)
{
    return rp_target_is_gpu(name) && !strchr(name, ':');
}

static const rp_identity *move_to(rp_engine *engine, rp_target_worker *worker, const char *family,
                                  size_t gpu)
{
    worker->name = rp_format(engine->arena, "%s:%zu", family, gpu);
    worker->identity = NULL;
    rp_supervisor_move(worker->supervisor, worker->name);
    return rp_engine_identify(engine, worker);
}

/* Leaves the worker on the first of this rank's GPUs, and gives the names of them all. */
static rp_strings find_own_gpus(rp_arena *arena, rp_device_assignment *self,
                                rp_target_worker *worker)
{
    const char *family = rp_format(arena, "%s", worker->name);
    rp_rank rank = self->options.rank.has_own_gpus ? RP_ONLY_RANK : self->options.rank;
    /* Each rank tries its own first: a GPU in exclusive mode admits one process. */
    size_t first = rank.local_index;
    const rp_identity *identity = first ? move_to(self->first, worker, family, first)
                                        : rp_engine_identify(self->first, worker);
    if (first && identity->failure && identity->failure->cause == RP_CAUSE_NO_DEVICE)
        identity = move_to(self->first, worker, family, first = 0);
    size_t count = identity->devices;
    if (count && first != rank.local_index % count)
        identity = move_to(self->first, worker, family, first = rank.local_index % count);

    rp_strings names = {0};
    *RP_PUSH(arena, names) =
        count > 1 || first ? rp_format(arena, "%s:%zu", family, first) : family;
    for (size_t gpu = first + rank.local_count; gpu < count; gpu += rank.local_count)
        *RP_PUSH(arena, names) = rp_format(arena, "%s:%zu", family, gpu);
    worker->name = names.items[0];
    const char *address = identity->address;
    if (count < rank.local_count && !self->shared)
        self->shared = rp_format(arena, "%s", address ? address : worker->name);
    return names;
}

/* The devices that one target stands for. */
static rp_strings find_pool(rp_arena *arena, rp_device_assignment *self, rp_target_worker *worker)
{
    if (!is_gpu_family(worker->name)) rp_engine_identify(self->first, worker);
    const char *name = *RP_PUSH(arena, self->named) = rp_format(arena, "%s", worker->name);
    self->has_gpu |= rp_target_is_gpu(name);
    if (is_gpu_family(name)) return find_own_gpus(arena, self, worker);
    if (self->options.rank.local_count > 1 && !rp_same_text(name, "ref")) self->shared = name;
    rp_strings names = {0};
    *RP_PUSH(arena, names) = name;
    return names;
}

void rp_device_assignment_end_workers(rp_device_assignment *assignment)
{
    if (assignment->first) rp_arena_free(assignment->first->arena);
    assignment->first = NULL;
}

static void end_workers(void *assignment)
{
    rp_device_assignment_end_workers(assignment);
}

rp_device_assignment *rp_device_assignment_new(rp_arena *arena, rp_engine_options engine,
                                               rp_device_assignment_options options)
{
    rp_device_assignment *self = RP_NEW(arena, rp_device_assignment, 1);
    *self =
        (rp_device_assignment){.options = options, .first = rp_engine_new(rp_arena_new(), engine)};
    rp_arena_defer(arena, end_workers, self);
    rp_target_workers workers =
        options.runs_no_code ? (rp_target_workers){0} : rp_engine_named(self->first);
    rp_strings *pools = RP_NEW(arena, rp_strings, workers.count);
    size_t most = 1, least = SIZE_MAX;
    for (size_t i = 0; i < workers.count; i++) {
        pools[i] = find_pool(arena, self, &workers.items[i]);
        most = RP_MAX(most, pools[i].count);
        if (!rp_same_text(self->named.items[i], "ref")) least = RP_MIN(least, pools[i].count);
    }
    size_t count = options.timed && !options.every_device ? RP_MIN(least, most) : most;
    for (size_t device_set = 0; device_set < count; device_set++) {
        rp_strings *names = RP_PUSH(arena, self->device_sets);
        for (size_t i = 0; i < workers.count; i++)
            if (pools[i].count > (options.every_device ? device_set : 0))
                *RP_PUSH(arena, *names) = pools[i].items[device_set % pools[i].count];
    }
    return self;
}

const char *rp_device_assignment_pool_of(const rp_device_assignment *assignment, const char *target)
{
    RP_SCRATCH(scratch);
    size_t at = rp_strings_find(assignment->named, target);
    if (at == assignment->named.count)
        at = rp_strings_find(assignment->named, rp_target_family(scratch, target));
    return at < assignment->named.count ? assignment->named.items[at] : target;
}
