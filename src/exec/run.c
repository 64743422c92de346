#include "exec/run.h"

#include "exec/guard.h"
#include "exec/poison.h"
#include "exec/upload_prefetch.h"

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

struct rp_run {
    const rp_build *build;
    const rp_program *program;
    rp_target *target;
    bool second_poison;
    live_buffer *buffers;
    rp_allocation *allocations; /* of each buffer */
    live_module *modules;
    rp_placement *placement;
    rp_upload_prefetch *prefetch; /* where uploads may hold pointers; else NULL */
};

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

static rp_error *find_memory(rp_run *run, rp_arena *owner, const rp_buffer *buffer,
                             rp_allocation *out_memory)
{
    uint64_t size = rp_buffer_size(buffer);
    if (buffer->variable) {
        RP_TRY(find_variable(run, buffer->variable->module, buffer->variable->name, buffer,
                             out_memory));
        rp_placement_add_variable(run->placement, buffer, out_memory->address);
    } else if (buffer->address) {
        *out_memory =
            (rp_allocation){.address = rp_placement_address(run->placement, buffer), .size = size};
    } else {
        return run->target->calls->allocate(run->target, owner, buffer->name, size, out_memory);
    }
    return NULL;
}

static rp_error *create_buffer(rp_run *run, uint64_t index)
{
    rp_target *target = run->target;
    const rp_buffer *buffer = &run->program->buffers.items[index];
    rp_allocation *memory = &run->allocations[index];
    uint64_t size = rp_buffer_size(buffer);
    rp_arena *owner = run->buffers[index].owner = rp_arena_new();
    RP_TRY(find_memory(run, owner, buffer, memory));
    RP_TRY(rp_guard_write(target, memory, buffer, index));
    uint64_t address = memory->address;
    if (buffer->init)
        return rp_wrap(rp_contents_upload(target, address, run->build->store, buffer->init),
                       "buffer %s", buffer->name);
    if (buffer->variable || !size) return NULL;
    /* Under capture the application's memory began as zeros too. */
    if (buffer->address)
        return target->calls->fill(target, address, size, (rp_bytes){(const uint8_t *)"", 1});
    return target->calls->fill(target, address, size,
                               rp_poison(owner, buffer->type, run->second_poison));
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
    for (size_t i = 0; i < program->steps.count; i++) {
        if (program->steps.items[i].kind != RP_STEP_LAUNCH) continue;
        const rp_launch *launch = program->steps.items[i].launch;
        rp_kernel *kernel = kernel_of(run, i);
        rp_progress_set(run->build->progress, RP_PHASE_SET_UP, i);
        if (!kernel->handle)
            RP_TRY(target->calls->find_kernel(target, arena, run->modules[launch->module].loaded,
                                              launch->kernel, kernel));
        RP_TRY(rp_signature_check(&kernel->signature, program, launch));
    }
    return NULL;
}

rp_error *rp_run_begin(rp_arena *arena, const rp_build *build, bool second_poison, rp_run **out_run)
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
    };
    /* First, since loading modules takes addresses. */
    rp_progress_set(build->progress, RP_PHASE_SET_UP, RP_NONE);
    RP_TRY(rp_placement_begin(arena, run->target, program, build->progress, &run->placement));
    if (rp_program_has_fixed_addresses(program))
        run->prefetch = rp_upload_prefetch_start(arena, program, build->store);
    RP_TRY(load_modules(arena, run));
    rp_ops_begin(arena, build->ops,
                 (rp_ops_memory){run->allocations, second_poison, &build->progress->since});
    rp_arena_defer(arena, destroy_buffers, run);
    for (size_t i = 0; i < program->buffers.count; i++) {
        rp_progress_set(build->progress, RP_PHASE_SET_UP, RP_NONE);
        if (!program->buffers.items[i].allocated) RP_TRY(create_buffer(run, i));
    }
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

static void **relocate(rp_arena *arena, const rp_run *run, const rp_launch *launch)
{
    void **arguments = RP_NEW(arena, void *, launch->arguments.count);
    for (size_t i = 0; i < launch->arguments.count; i++) {
        const rp_argument *argument = &launch->arguments.items[i];
        char *bytes = arguments[i] = rp_copy(arena, argument->bytes.data, argument->bytes.size);
        RP_EACH (relocation, argument->relocations) {
            uint64_t address = address_of(run, relocation->buffer, relocation->offset);
            memcpy(bytes + relocation->at, &address, sizeof address);
        }
    }
    return arguments;
}

static rp_error *launch_kernel(const rp_run *run, uint64_t step, double *out_seconds)
{
    RP_SCRATCH(scratch);
    const rp_launch *launch = run->program->steps.items[step].launch;
    RP_TRY(copy_symbols(run, launch, false));
    if (launch->grid[0] && launch->grid[1] && launch->grid[2])
        RP_TRY(run->target->calls->launch(run->target, kernel_of(run, step), launch,
                                          relocate(scratch, run, launch), out_seconds));
    return copy_symbols(run, launch, true);
}

static rp_error *upload_prefetched(const rp_run *run, const rp_step *step, uint64_t address)
{
    rp_target *target = run->target;
    uint64_t index = (uint64_t)(step - run->program->steps.items), whole = step->to->size;
    for (size_t chunk = 0; chunk < rp_chunk_count(whole); chunk++, address += RP_CHUNK_SIZE) {
        size_t size = rp_chunk_size(whole, chunk);
        void *mapped;
        RP_TRY(target->calls->map(target, address, size, RP_WRITE, &mapped));
        rp_error *error = rp_upload_prefetch_take(run->prefetch, index, chunk, mapped);
        if (rp_placement_searches(run->placement, whole))
            run->buffers[step->to->buffer].has_moved_pointers |=
                rp_placement_translate(run->placement, false, address, mapped, size);
        RP_TRY(
            rp_error_first(error, target->calls->unmap(target, address, size, RP_WRITE, mapped)));
    }
    return NULL;
}

static rp_error *move_memory(rp_run *run, const rp_step *step)
{
    rp_target *target = run->target;
    const rp_range *to = step->to;
    if (step->kind == RP_STEP_ALLOCATE) return create_buffer(run, to->buffer);
    if (step->kind == RP_STEP_FREE) {
        RP_TRY(check_guards(run, to->buffer));
        destroy_buffer(run, to->buffer);
        return NULL;
    }
    uint64_t address = address_of(run, to->buffer, to->offset);
    if (!to->size) return NULL;
    if (step->kind == RP_STEP_UPLOAD && run->prefetch) return upload_prefetched(run, step, address);
    if (step->kind == RP_STEP_UPLOAD)
        return rp_contents_upload(target, address, run->build->store, step->data);
    if (step->kind == RP_STEP_FILL)
        return target->calls->fill(target, address, to->size, step->pattern);
    run->buffers[to->buffer].has_moved_pointers |=
        rp_run_has_moved_pointers(run, step->from->buffer);
    return target->calls->copy(target, address,
                               address_of(run, step->from->buffer, step->from->offset), to->size);
}

rp_error *rp_run_step(rp_run *run, uint64_t step, double *out_seconds)
{
    const rp_step *it = &run->program->steps.items[step];
    rp_progress_set(run->build->progress, RP_PHASE_STEP, step);
    *out_seconds = 0;
    if (it->kind == RP_STEP_READ) return NULL;
    if (it->kind == RP_STEP_OPERATOR) return rp_ops_apply(run->build->ops, step, out_seconds);
    RP_TRY(rp_ops_before_step(run->build->ops, step));
    double started = rp_now();
    RP_TRY(it->launch ? launch_kernel(run, step, out_seconds) : move_memory(run, it));
    if (!it->launch) *out_seconds = rp_now() - started;
    return rp_ops_after_step(run->build->ops, step);
}
