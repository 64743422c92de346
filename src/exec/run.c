#include "exec/run.h"

#include "base/rounding.h"
#include "exec/guard.h"
#include "exec/loading.h"
#include "exec/poison.h"
#include "exec/staging.h"

#include <inttypes.h>
#include <string.h>

typedef struct {
    rp_arena *owner; /* NULL while the buffer does not exist */
    bool has_moved_pointers;
} live_buffer;

typedef struct {
    rp_loaded *loaded;
    rp_kernel *kernels;
} live_module;

struct rp_resident {
    rp_arena *arena;
    rp_placement *placement; /* NULL before the first run */
    rp_staging *staging;     /* NULL on the host */
    /* Of each buffer. Inputs that the device can check quicker than they can be loaded stay in it;
     * if none do, it is NULL. */
    rp_allocation *inputs;
    bool inputs_loaded;
};

typedef RP_LIST(rp_load) loads;

struct rp_run {
    const rp_build *build;
    const rp_program *program;
    rp_target *target;
    bool second_poison;
    live_buffer *buffers;
    rp_allocation *allocations; /* of each buffer */
    live_module *modules;
    rp_placement *placement;
    rp_resident *resident;
    rp_queue *queue;
    void **arguments; /* room for those of any launch */
    char *argument_bytes;
};

enum { ARGUMENT_ALIGNMENT = 16 };

static void empty_resident(void *resident)
{
    rp_arena_free(((rp_resident *)resident)->arena);
    *(rp_resident *)resident = (rp_resident){0};
}

rp_resident *rp_resident_new(rp_arena *arena)
{
    rp_resident *resident = RP_NEW(arena, rp_resident, 1);
    rp_arena_defer(arena, empty_resident, resident);
    return resident;
}

rp_queue *rp_run_queue(const rp_run *run)
{
    return run->queue;
}

static uint64_t address_of(const rp_run *run, uint64_t buffer, uint64_t offset)
{
    return run->allocations[buffer].address + offset;
}

bool rp_run_has(const rp_run *run, uint64_t buffer)
{
    return run->buffers[buffer].owner;
}

bool rp_run_has_moved_pointers(const rp_run *run, uint64_t buffer)
{
    return run->buffers[buffer].has_moved_pointers;
}

rp_contents rp_run_contents(const rp_run *run, rp_view view)
{
    /* The host maps the memory itself, which must not be rewritten. */
    bool translated =
        !run->target->is_host && (rp_placement_searches(run->placement, view.range.size) ||
                                  rp_run_has_moved_pointers(run, view.range.buffer));
    return (rp_contents){.type = view.type,
                         .placement = translated ? run->placement : NULL,
                         .size = view.range.size,
                         .target = run->target,
                         .address = address_of(run, view.range.buffer, view.range.offset)};
}

static rp_error *find_variable(const rp_run *run, uint64_t module, const char *name,
                               const rp_buffer *buffer, rp_allocation *out_variable)
{
    RP_TRY(run->target->calls->find_variable(run->target, run->modules[module].loaded, name,
                                             out_variable));
    if (rp_buffer_size(buffer) <= out_variable->size) return NULL;
    return rp_fail(RP_FAILED,
                   "buffer %s has %" PRIu64 " bytes, but the device variable %s has only %" PRIu64,
                   buffer->name, rp_buffer_size(buffer), name, out_variable->size);
}

/* One that lies in the same place in every run, and that is filled before the first step. */
static bool can_stay(const rp_buffer *buffer)
{
    return buffer->init && !buffer->allocated && !buffer->variable;
}

static rp_error *find_memory(rp_run *run, uint64_t index)
{
    const rp_buffer *buffer = &run->program->buffers.items[index];
    rp_resident *resident = run->resident;
    rp_target *target = run->target;
    rp_allocation *memory = &run->allocations[index];
    uint64_t size = rp_buffer_size(buffer);
    if (buffer->variable) {
        RP_TRY(
            find_variable(run, buffer->variable->module, buffer->variable->name, buffer, memory));
        rp_placement_add_variable(run->placement, buffer, memory->address);
    } else if (buffer->address) {
        *memory =
            (rp_allocation){.address = rp_placement_address(run->placement, buffer), .size = size};
    } else if (resident->inputs && can_stay(buffer)) {
        rp_allocation *kept = &resident->inputs[index];
        if (!kept->address)
            RP_TRY(target->calls->allocate(target, resident->arena, buffer->name, size, kept));
        *memory = *kept;
    } else {
        return target->calls->allocate(target, run->buffers[index].owner, buffer->name, size,
                                       memory);
    }
    return NULL;
}

/* Under capture the application's memory began as zeros too. */
static rp_error *fill_with_zeros(const rp_run *run, uint64_t address, uint64_t size)
{
    rp_bytes zero = {(const uint8_t *)"", 1};
    return size ? run->target->calls->fill(run->target, address, size, zero) : NULL;
}

/* Appends the chunks of its init, which are still to be loaded. */
static rp_error *fill_buffer(rp_run *run, uint64_t index, rp_arena *arena, loads *init)
{
    rp_target *target = run->target;
    const rp_buffer *buffer = &run->program->buffers.items[index];
    uint64_t size = rp_buffer_size(buffer);
    uint64_t address = run->allocations[index].address;
    for (size_t chunk = 0; buffer->init && chunk < buffer->init->blob.chunks.count; chunk++)
        *RP_PUSH(arena, *init) =
            (rp_load){buffer->init, chunk, address + chunk * RP_CHUNK_SIZE, .buffer = buffer->name};
    if (buffer->init || buffer->variable || !size) return NULL;
    if (buffer->address) return fill_with_zeros(run, address, size);
    rp_bytes poison = rp_poison(run->buffers[index].owner, buffer->type, run->second_poison);
    RP_TRY(target->calls->fill(target, address, size, poison));
    if (target->calls->leave_unwritten)
        target->calls->leave_unwritten(target, address, poison, run->second_poison);
    return NULL;
}

static rp_error *create_buffer(rp_run *run, uint64_t index, rp_arena *arena, loads *init)
{
    run->buffers[index].owner = rp_arena_new();
    RP_TRY(find_memory(run, index));
    RP_TRY(rp_guard_write(run->target, &run->allocations[index],
                          &run->program->buffers.items[index], index));
    return fill_buffer(run, index, arena, init);
}

static rp_error *load_init(const rp_run *run, loads init, bool loaded_before)
{
    rp_loading loading = {.items = init.items, .count = init.count};
    return (loaded_before ? rp_loading_restore : rp_loading_run)(run->build, &loading);
}

static rp_error *create_first_buffers(rp_run *run)
{
    RP_SCRATCH(scratch);
    rp_resident *resident = run->resident;
    loads staying = {0}, others = {0};
    for (size_t i = 0; i < run->program->buffers.count; i++) {
        const rp_buffer *buffer = &run->program->buffers.items[i];
        rp_progress_set(run->build->progress, RP_PHASE_SET_UP, RP_NONE);
        if (!buffer->allocated)
            RP_TRY(create_buffer(run, i, scratch, can_stay(buffer) ? &staying : &others));
    }
    RP_TRY(load_init(run, staying, resident->inputs_loaded));
    resident->inputs_loaded = resident->inputs;
    RP_TRY(load_init(run, others, false));
    return rp_queue_drain(run->queue);
}

static rp_error *check_guards(const rp_run *run, uint64_t index)
{
    return rp_guard_check(run->target, &run->allocations[index],
                          &run->program->buffers.items[index], index);
}

static void destroy_buffer(rp_run *run, uint64_t index)
{
    rp_arena_free(run->buffers[index].owner);
    run->buffers[index].owner = NULL;
}

static void destroy_buffers(void *resource)
{
    rp_run *run = resource;
    for (size_t i = 0; i < run->program->buffers.count; i++)
        destroy_buffer(run, i);
}

rp_error *rp_run_check_guards(const rp_run *run)
{
    for (size_t i = 0; i < run->program->buffers.count; i++)
        if (rp_run_has(run, i)) RP_TRY(check_guards(run, i));
    return NULL;
}

static rp_kernel *kernel_of(const rp_run *run, uint64_t step)
{
    const rp_launch *launch = run->program->steps.items[step].launch;
    return &run->modules[launch->module].kernels[run->build->kernel_of_step[step]];
}

static rp_error *load_modules(rp_arena *arena, rp_run *run)
{
    const rp_program *program = run->program;
    rp_target *target = run->target;
    for (size_t i = 0; i < program->modules.count; i++) {
        const rp_built_module *built = &run->build->modules[i];
        if (!built->used) continue;
        rp_progress_set(run->build->progress, RP_PHASE_SET_UP, built->first_step);
        run->modules[i].kernels = RP_NEW(arena, rp_kernel, built->unit.kernels.count);
        RP_TRY(target->calls->load(target, arena, &built->unit, &built->binary,
                                   &run->modules[i].loaded));
    }
    return NULL;
}

static rp_error *prepare_launches(rp_arena *arena, rp_run *run)
{
    const rp_program *program = run->program;
    rp_target *target = run->target;
    size_t most_arguments = 0, most_bytes = 0;
    for (size_t i = 0; i < program->steps.count; i++) {
        const rp_launch *launch = program->steps.items[i].launch;
        if (!launch) continue;
        rp_kernel *kernel = kernel_of(run, i);
        run->build->progress->step = i;
        if (!kernel->handle) {
            rp_progress_set(run->build->progress, RP_PHASE_SET_UP, i);
            RP_TRY(target->calls->find_kernel(target, arena, run->modules[launch->module].loaded,
                                              launch->kernel, kernel));
        }
        RP_TRY(rp_signature_check(&kernel->signature, program, launch));
        if (target->calls->make_room) RP_TRY(target->calls->make_room(target, launch));
        size_t bytes = 0;
        RP_EACH (argument, launch->arguments)
            bytes += rp_round_up(argument->bytes.size, ARGUMENT_ALIGNMENT);
        most_arguments = RP_MAX(most_arguments, launch->arguments.count);
        most_arguments = RP_MAX(most_arguments, kernel->signature.count);
        most_bytes = RP_MAX(most_bytes, bytes);
    }
    run->arguments = RP_NEW(arena, void *, most_arguments);
    run->argument_bytes = RP_NEW(arena, char, most_bytes);
    return NULL;
}

/* Kernels need not free what they take from the device's heap. */
static rp_error *empty_heap(rp_resident *resident, const rp_build *build)
{
    rp_target *target = build->target;
    /* Operators' libraries would lose their handles. */
    if (!rp_target_has_used_heap(target) || rp_program_has_operators(build->program)) return NULL;
    build->progress->needs_new_worker = true;
    empty_resident(resident);
    return target->calls->reset(target);
}

static rp_error *settle(rp_resident *resident, const rp_build *build)
{
    RP_TRY(empty_heap(resident, build));
    if (resident->placement) {
        rp_placement_forget_variables(resident->placement);
        return NULL;
    }
    const rp_program *program = build->program;
    resident->arena = rp_arena_new();
    RP_TRY(rp_placement_begin(resident->arena, build->target, program, build->progress,
                              &resident->placement));
    if (build->target->is_host) return NULL;
    resident->staging = rp_staging_new(resident->arena, build, resident->placement);
    uint64_t size = 0;
    RP_EACH (buffer, program->buffers)
        if (can_stay(buffer)) size += rp_buffer_size(buffer);
    if (rp_target_digests_quicker(build->target, size))
        resident->inputs = RP_NEW(resident->arena, rp_allocation, program->buffers.count);
    return NULL;
}

rp_error *rp_run_begin(rp_arena *arena, const rp_build *build, rp_resident *resident,
                       bool second_poison, rp_run **out_run)
{
    const rp_program *program = build->program;
    rp_run *run = RP_NEW(arena, rp_run, 1);
    *run = (rp_run){
        .build = build,
        .program = program,
        .target = build->target,
        .second_poison = second_poison,
        .buffers = RP_NEW(arena, live_buffer, program->buffers.count),
        .allocations = RP_NEW(arena, rp_allocation, program->buffers.count),
        .modules = RP_NEW(arena, live_module, program->modules.count),
        .resident = resident ? resident : rp_resident_new(arena),
        .queue = rp_queue_new(arena, build),
    };
    /* First, since loading modules takes addresses. */
    rp_progress_set(build->progress, RP_PHASE_SET_UP, RP_NONE);
    RP_TRY(settle(run->resident, build));
    run->placement = run->resident->placement;
    RP_TRY(load_modules(arena, run));
    RP_TRY(prepare_launches(arena, run));
    rp_ops_begin(arena, build->ops, (rp_ops_memory){run->allocations, second_poison});
    rp_arena_defer(arena, destroy_buffers, run);
    RP_TRY(create_first_buffers(run));
    *out_run = run;
    return NULL;
}

static rp_error *copy_symbols(const rp_run *run, const rp_launch *launch, bool back)
{
    RP_EACH (symbol, launch->symbols) {
        const rp_buffer *buffer = &run->program->buffers.items[symbol->buffer];
        rp_allocation variable;
        RP_TRY(find_variable(run, launch->module, symbol->name, buffer, &variable));
        uint64_t ends[] = {variable.address, address_of(run, symbol->buffer, 0)};
        RP_TRY(
            run->target->calls->copy(run->target, ends[back], ends[!back], rp_buffer_size(buffer)));
    }
    return NULL;
}

static void **relocate(const rp_run *run, const rp_kernel *kernel, const rp_launch *launch)
{
    char *bytes = run->argument_bytes;
    for (size_t i = 0; i < launch->arguments.count; i++) {
        const rp_argument *argument = &launch->arguments.items[i];
        run->arguments[i] = bytes;
        if (argument->bytes.size) memcpy(bytes, argument->bytes.data, argument->bytes.size);
        RP_EACH (relocation, argument->relocations) {
            uint64_t address = address_of(run, relocation->buffer, relocation->offset);
            memcpy(bytes + relocation->at, &address, sizeof address);
        }
        bytes += rp_round_up(argument->bytes.size, ARGUMENT_ALIGNMENT);
    }
    rp_signature_add_defaults(&kernel->signature, launch->arguments.count, run->arguments);
    return run->arguments;
}

static rp_error *launch_kernel(const rp_run *run, uint64_t step, double *out_seconds)
{
    const rp_launch *launch = run->program->steps.items[step].launch;
    RP_TRY(copy_symbols(run, launch, false));
    if (launch->grid[0] && launch->grid[1] && launch->grid[2]) {
        if (out_seconds) RP_TRY(rp_queue_drain(run->queue));
        const rp_kernel *kernel = kernel_of(run, step);
        RP_TRY(run->target->calls->launch(run->target, kernel, launch,
                                          relocate(run, kernel, launch), out_seconds));
        if (!out_seconds) RP_TRY(rp_queue_add(run->queue, step));
    }
    return copy_symbols(run, launch, true);
}

static rp_error *upload_from_host(const rp_run *run, const rp_step *step, size_t chunk,
                                  uint64_t address)
{
    rp_target *target = run->target;
    size_t size = rp_chunk_size(step->to->size, chunk);
    void *mapped;
    RP_TRY(rp_queue_drain(run->queue));
    RP_TRY(target->calls->map(target, address, size, RP_WRITE, &mapped));
    rp_error *error = rp_data_read_chunk(run->build->store, step->data, chunk, mapped);
    if (rp_placement_searches(run->placement, step->to->size))
        run->buffers[step->to->buffer].has_moved_pointers |=
            rp_placement_translate(run->placement, false, address, mapped, size);
    return rp_error_first(error, target->calls->unmap(target, address, size, RP_WRITE, mapped));
}

static rp_error *upload(const rp_run *run, uint64_t index)
{
    const rp_step *step = &run->program->steps.items[index];
    rp_staging *staging = run->resident->staging;
    uint64_t address = address_of(run, step->to->buffer, step->to->offset);
    for (size_t chunk = 0; chunk < step->data->blob.chunks.count; chunk++) {
        uint64_t to = address + chunk * RP_CHUNK_SIZE, staged = 0;
        if (staging) RP_TRY(rp_staging_find(staging, run->queue, index, chunk, &staged));
        RP_TRY(staged ? run->target->calls->copy(run->target, to, staged,
                                                 rp_chunk_size(step->to->size, chunk))
                      : upload_from_host(run, step, chunk, to));
    }
    return NULL;
}

/* A capture's buffers have their memory all along, so they come and go with no wait. */
static rp_error *allocate_or_free(rp_run *run, const rp_step *step)
{
    RP_SCRATCH(scratch);
    uint64_t index = step->to->buffer;
    const rp_buffer *buffer = &run->program->buffers.items[index];
    if (!buffer->address || buffer->init) RP_TRY(rp_queue_drain(run->queue));
    if (step->kind == RP_STEP_FREE) {
        RP_TRY(check_guards(run, index));
        destroy_buffer(run, index);
        return NULL;
    }
    loads init = {0};
    RP_TRY(create_buffer(run, index, scratch, &init));
    return load_init(run, init, false);
}

rp_error *rp_run_allocate_again(rp_run *run, uint64_t buffer)
{
    return allocate_or_free(run, &(rp_step){RP_STEP_ALLOCATE, .to = &(rp_range){.buffer = buffer}});
}

rp_error *rp_run_refill(rp_run *run, uint64_t buffer)
{
    RP_SCRATCH(scratch);
    const rp_buffer *it = &run->program->buffers.items[buffer];
    loads init = {0};
    if (!it->address || it->init) RP_TRY(rp_queue_drain(run->queue));
    RP_TRY(fill_buffer(run, buffer, scratch, &init));
    return init.count ? load_init(run, init, false) : NULL;
}

rp_error *rp_run_refill_at_least(rp_run *run, rp_range range)
{
    const rp_buffer *it = &run->program->buffers.items[range.buffer];
    if (!it->address || it->init || it->variable) return rp_run_refill(run, range.buffer);
    return fill_with_zeros(run, address_of(run, range.buffer, range.offset), range.size);
}

static rp_error *move_memory(rp_run *run, uint64_t index)
{
    rp_target *target = run->target;
    const rp_step *step = &run->program->steps.items[index];
    const rp_range *to = step->to;
    if (step->kind <= RP_STEP_FREE) return allocate_or_free(run, step);
    if (step->kind == RP_STEP_UPLOAD) return upload(run, index);
    uint64_t address = address_of(run, to->buffer, to->offset);
    if (!to->size) return NULL;
    if (step->kind == RP_STEP_FILL) {
        /* Other patterns go through the host, which would wait unseen. */
        if (step->pattern.size != 1 && step->pattern.size != 4) RP_TRY(rp_queue_drain(run->queue));
        return target->calls->fill(target, address, to->size, step->pattern);
    }
    run->buffers[to->buffer].has_moved_pointers |=
        rp_run_has_moved_pointers(run, step->from->buffer);
    return target->calls->copy(target, address,
                               address_of(run, step->from->buffer, step->from->offset), to->size);
}

static rp_error *time_move(rp_run *run, uint64_t step, double *out_seconds)
{
    if (!out_seconds) return move_memory(run, step);
    RP_TRY(rp_queue_drain(run->queue));
    double started = rp_now();
    RP_TRY(move_memory(run, step));
    RP_TRY(rp_queue_drain(run->queue));
    *out_seconds = rp_now() - started;
    return NULL;
}

rp_error *rp_run_step(rp_run *run, uint64_t step, double *out_seconds)
{
    const rp_step *it = &run->program->steps.items[step];
    rp_progress_set(run->build->progress, RP_PHASE_STEP, step);
    double unused;
    /* The host has no queue. */
    if (!out_seconds && run->target->is_host) out_seconds = &unused;
    if (out_seconds) *out_seconds = 0;
    if (it->kind == RP_STEP_READ) return NULL;
    if (it->kind == RP_STEP_OPERATOR) {
        RP_TRY(rp_queue_drain(run->queue));
        return rp_ops_apply(run->build->ops, step, out_seconds ? out_seconds : &unused);
    }
    RP_TRY(rp_ops_before_step(run->build->ops, step));
    RP_TRY(it->launch ? launch_kernel(run, step, out_seconds) : time_move(run, step, out_seconds));
    return rp_ops_after_step(run->build->ops, step);
}
