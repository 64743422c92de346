/* What a running kernel calls. Its library's constructors may too, when there is no core. */
#include "target/host/core.h"

#include "target/host/random_errors.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void rp_hook_stop(int why, const char *format, ...)
{
    static const rp_code codes[] = {[RP_STOP_VIOLATION] = RP_VIOLATION,
                                    [RP_STOP_TRAP] = RP_FAULT,
                                    [RP_STOP_DECLINE] = RP_DECLINED,
                                    [RP_STOP_DEADLOCK] = RP_STUCK};
    char text[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    if (!rp_this_core) {
        fprintf(stderr, "reprise: while initialising a module: %s\n", text);
        abort();
    }
    rp_error *error = rp_fail(codes[why], "%s", text);
    bool lacks_place =
        why == RP_STOP_VIOLATION || (why == RP_STOP_DECLINE && !rp_starts_with(format, "%s"));
    if (lacks_place && rp_is_checked(rp_this_core->grid))
        error = rp_add_place(rp_this_core, (uintptr_t)__builtin_return_address(0), error);
    rp_core_halt(rp_this_core, error);
}

static void await_grid(void)
{
    rp_core *core = rp_this_core;
    rp_grid *grid = core->grid;
    rp_ordering *order = grid->checks.finds_races ? &core->checker.ordering : NULL;
    rp_core_note_poll(core, 0);
    /* Two addresses in turn, since some blocks arrive again before others have gone on. */
    uintptr_t signal = 4 * (grid->barriers_passed % 2);
    if (order) rp_ordering_fence(order, 0), rp_ordering_release(order, signal, 0);
    rp_error *error = NULL;
    if (!rp_grid_barrier(core, &error)) rp_core_halt(core, error);
    if (order) rp_ordering_acquire(order, signal, 0, false);
}

void *rp_hook_look_up(const char *name)
{
    if (strcmp(name, "grid barrier") == 0) return __extension__(void *) await_grid;
    if (strcmp(name, "f32") == 0) return __extension__(void *) rp_kernel_math_f32;
    if (strcmp(name, "fast f32") == 0) return __extension__(void *) rp_kernel_math_fast_f32;
    if (strcmp(name, "f64") == 0) return __extension__(void *) rp_kernel_math_f64;
    if (strcmp(name, "narrow error") == 0) return __extension__(void *) rp_kernel_narrow_error;
    void *found = (void *)rp_math_find(name);
    if (!found) rp_hook_stop(RP_STOP_DECLINE, "this release of reprise has no function %s", name);
    return found;
}

void rp_hook_poll(const volatile void *address)
{
    rp_core *core = rp_this_core;
    if (!core) return;
    /* The access that follows will report a bad address, and knows its size. */
    rp_watched *memory;
    rp_host_region region;
    bool is_outside = address && rp_is_checked(core->grid) &&
                      !rp_find_memory(core, (uintptr_t)address, 1, &memory, &region);
    rp_core_poll(core, is_outside ? 0 : (uintptr_t)address);
    rp_running_state(core)->atomic_at = (uintptr_t)address;
}

static void keep_in_step(rp_core *core, uintptr_t address, unsigned how, uintptr_t code)
{
    enum { LONGEST_COPY = 64 };
    rp_thread_state *state = rp_running_state(core);
    bool is_atomic = !(how & RP_ACCESS_VOLATILE) && address == state->atomic_at;
    /* A struct's copy reports its write and then its read, and only then is it made. */
    bool is_copy = rp_is_checked(core->grid) && !how && code - state->wrote_at < LONGEST_COPY;
    state->wrote_at = how == RP_ACCESS_WRITE ? code : 0;
    if (how & RP_ACCESS_WRITE) state->atomic_at = 0;
    if (how & RP_ACCESS_VOLATILE) rp_core_note_poll(core, address);
    /* Plain accesses wait too: they may read what another lane writes through a volatile pointer.
     */
    if (!is_atomic && !is_copy) rp_core_wait(core, RP_WAIT_LOCKSTEP, (unsigned)code);
}

void rp_hook_access(uintptr_t address, size_t size, unsigned how, uintptr_t code)
{
    rp_core *core = rp_this_core;
    if (!core || rp_region_holds(&core->stacks, address, size) ||
        rp_region_holds(&core->private, address, size) ||
        rp_region_holds(&core->offered, address, size))
        return;
    rp_watched *memory = NULL;
    rp_host_region region;
    bool is_checked = rp_is_checked(core->grid);
    if (core->grid->loaded->image.has_volatile &&
        (!is_checked || rp_find_memory(core, address, size, &memory, &region)))
        keep_in_step(core, address, how, code);
    if (is_checked) rp_check_access(core, address, size, how, code);
}

void rp_hook_pass(uintptr_t code, uintptr_t frame)
{
    rp_core *core = rp_this_core;
    if (!core) return;
    rp_thread_state *state = rp_running_state(core);
    rp_path *path = &core->paths[state - core->thread_states];
    /* A function's blocks come before all those of its caller, which it has yet to return to. */
    uint64_t place = (uint64_t)(uint32_t)(frame - (uintptr_t)state->stack_top) << 32 |
                     (uint32_t)(code - core->grid->loaded->base);
    unsigned depth = path->depth;
    while (depth && path->marks[depth - 1].place < place)
        depth--;
    if (depth && path->marks[depth - 1].place == place) {
        path->marks[depth - 1].count++;
    } else if (depth < RP_PATH_DEPTH) {
        path->marks[depth].place = place;
        path->marks[depth++].count = 1;
    }
    path->depth = depth;
}
