#include "support/target_double.h"
#include "target/stack.h"

#include "program/fixture.h"

static rp_error *build(rp_target *target, rp_arena *arena, const rp_unit *unit,
                       rp_binary *out_binary)
{
    (void)target, (void)arena, (void)unit;
    *out_binary = (rp_binary){.image = {(const uint8_t *)"code", 4}};
    return NULL;
}

static rp_stack describe(rp_target *target, rp_arena *arena)
{
    return rp_stack_begin(arena, target->model);
}

static rp_error *load(rp_target *target, rp_arena *arena, const rp_unit *unit,
                      const rp_binary *binary, rp_loaded **out_loaded)
{
    (void)target, (void)arena, (void)unit, (void)binary;
    *out_loaded = NULL;
    return NULL;
}

static rp_error *find_kernel(rp_target *target, rp_arena *arena, rp_loaded *loaded,
                             const char *name, rp_kernel *out_kernel)
{
    (void)arena, (void)loaded, (void)name;
    *out_kernel = (rp_kernel){.handle = target};
    return NULL;
}

static void *memory_at(uint64_t address)
{
    return (void *)(uintptr_t)address; /* NOLINT(performance-no-int-to-ptr) */
}

static void count_release(void *target)
{
    ((target_double *)target)->live_allocations--;
}

static rp_error *allocate(rp_target *target, rp_arena *arena, const char *name, uint64_t size,
                          rp_allocation *out_allocation)
{
    enum { GUARD = 256 };
    target_double *self = (target_double *)target;
    if (self->largest_allocation && size > self->largest_allocation)
        return rp_fail(RP_NO_MEMORY, "no room for %s", name);
    char *memory = RP_NEW(arena, char, GUARD + size + GUARD);
    *out_allocation = (rp_allocation){(uintptr_t)(memory + GUARD), size, GUARD, GUARD};
    self->live_allocations++;
    rp_arena_defer(arena, count_release, self);
    return NULL;
}

static rp_error *map(rp_target *target, uint64_t address, size_t size, rp_access access,
                     void **out_view)
{
    (void)target, (void)size, (void)access;
    *out_view = memory_at(address);
    return NULL;
}

static rp_error *unmap(rp_target *target, uint64_t address, size_t size, rp_access access,
                       void *view)
{
    (void)target, (void)address, (void)size, (void)access, (void)view;
    return NULL;
}

static rp_error *copy(rp_target *target, uint64_t to, uint64_t from, uint64_t size)
{
    (void)target;
    memmove(memory_at(to), memory_at(from), size);
    return NULL;
}

static rp_error *fill(rp_target *target, uint64_t address, uint64_t size, rp_bytes pattern)
{
    (void)target;
    for (uint64_t at = 0; at < size; at += pattern.size)
        memcpy(memory_at(address + at), pattern.data, pattern.size);
    return NULL;
}

static rp_error *launch_step(rp_target *target, const rp_kernel *kernel, const rp_launch *step,
                             void **arguments, double *out_seconds)
{
    (void)kernel, (void)step;
    target_double *self = (target_double *)target;
    *out_seconds = 1;
    return self->kernel(memory_at(*(uint64_t *)arguments[0]), memory_at(*(uint64_t *)arguments[1]),
                        self->launches++);
}

rp_error *twice(const float *x, float *y, unsigned launch)
{
    (void)launch;
    for (size_t i = 0; i < 4; i++)
        y[i] = 2 * x[i];
    return NULL;
}

target_double *new_target_double(rp_arena *arena, double_kernel *kernel)
{
    static const rp_target_calls calls = {.build = build,
                                          .describe = describe,
                                          .load = load,
                                          .find_kernel = find_kernel,
                                          .allocate = allocate,
                                          .map = map,
                                          .unmap = unmap,
                                          .copy = copy,
                                          .fill = fill,
                                          .launch = launch_step};
    target_double *self = RP_NEW(arena, target_double, 1);
    self->target = (rp_target){&calls, .family = "double", .kind = "double/1",
                               .model = "test double", .is_host = true};
    self->kernel = kernel;
    return self;
}

rp_build build_on_double(rp_arena *arena, target_double *target, const char *program_text)
{
    fixture *it = RP_NEW(arena, fixture, 1);
    *it = new_fixture(arena);
    assert_ok(load_text(it, program_text));
    it->program.wave = 32;
    rp_build made = {.target = &target->target,
                     .program = &it->program,
                     .store = it->store,
                     .progress = RP_NEW(arena, rp_progress, 1)};
    assert_ok(rp_build_modules(arena, &made, NULL));
    return made;
}
