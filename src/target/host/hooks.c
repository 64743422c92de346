/* What a running kernel calls. Its library's constructors may too, when there is no core. */
#include "target/host/core.h"

#include "target/host/random_errors.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    /* A thread yields after this many polls that showed nothing new, or this many of any kind. */
    YIELD_REPEATS = 16,
    YIELD_POLLS = 1 << 14,
    /* Polls of any kind after which a block lets the others have a turn. */
    TURN_POLLS = 1 << 27,
};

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
    rp_core_halt(rp_this_core, rp_fail(codes[why], "%s", text));
}

static uint64_t read_absent_lane(unsigned lane)
{
    const rp_switches *switches = &rp_this_core->grid->switches;
    if (!switches->fill_absent_lanes)
        rp_hook_stop(RP_STOP_VIOLATION, "a shuffle reads lane %u, which takes no part in it", lane);
    /* Large and finite as an integer, a float or a double, so that it shows in a sum or a maximum.
     */
    return switches->other_fill ? 0x7f7f7f7f7f7f7f7f : 0;
}

static void note_atomic(void)
{
    rp_target *target = rp_this_core ? &rp_this_core->grid->host->target : NULL;
    if (target && !target->used_atomics) target->used_atomics = true;
}

void *rp_hook_look_up(const char *name)
{
    if (strcmp(name, "absent lane") == 0) return __extension__(void *) read_absent_lane;
    if (strcmp(name, "atomic") == 0) return __extension__(void *) note_atomic;
    if (strcmp(name, "f32") == 0) return __extension__(void *) rp_kernel_math_f32;
    if (strcmp(name, "fast f32") == 0) return __extension__(void *) rp_kernel_math_fast_f32;
    if (strcmp(name, "f64") == 0) return __extension__(void *) rp_kernel_math_f64;
    if (strcmp(name, "narrow error") == 0) return __extension__(void *) rp_kernel_narrow_error;
    void *found = (void *)rp_math_find(name);
    if (!found) rp_hook_stop(RP_STOP_DECLINE, "this release of reprise has no function %s", name);
    return found;
}

static rp_thread_state *running_state(rp_core *core)
{
    return rp_thread_state_of(core, *core->shared_with_library->cursor);
}

static void check(rp_core *core, uintptr_t address, size_t size, bool writes)
{
    if (!core->grid->loaded->image.link.checked) return;
    rp_error *error = rp_core_check_access(core, address, size, writes);
    if (error) rp_core_halt(core, error);
}

/* Takes the turn if other blocks can see the address, and notes whether the thread is spinning. */
__attribute__((no_sanitize("address"))) static void note_poll(rp_core *core, uintptr_t address)
{
    if (core->run_on_granted) rp_core_settle(core);
    if (!core->has_turn && !rp_region_holds(&core->local, address, 1) && !rp_grid_await_turn(core))
        rp_core_halt(core, NULL);

    uint64_t seen = address;
    if (address)
        seen ^= *(const volatile uint32_t *)(address & ~(uintptr_t)3) * (1ULL << 48 | 1ULL << 32);
    rp_thread_state *state = running_state(core);
    bool repeated = false;
    for (unsigned i = 0; i < RP_RECENT_POLLS; i++)
        repeated |= state->recent[i] == seen;
    state->polls++;
    if (!repeated) state->recent[state->polls % RP_RECENT_POLLS] = seen;
    state->repeats = repeated ? state->repeats + 1 : 0;
    core->repeats = repeated ? core->repeats + 1 : 0;
    if (++core->polls % TURN_POLLS == 0) core->repeats = UINT32_MAX;
}

void rp_hook_poll(const volatile void *address)
{
    rp_core *core = rp_this_core;
    if (!core) return;
    /* The access that follows will report a bad address, and knows its size. */
    rp_error *outside = address && core->grid->loaded->image.link.checked
                            ? rp_core_check_access(core, (uintptr_t)address, 1, false)
                            : NULL;
    if (outside) address = NULL;
    rp_error_free(outside);
    note_poll(core, (uintptr_t)address);
    rp_thread_state *state = running_state(core);
    state->atomic_at = (uintptr_t)address;
    if (core->grid->loaded->image.has_volatile)
        rp_core_wait(core, RP_WAIT_LOCKSTEP, 0);
    else if (state->repeats % YIELD_REPEATS == YIELD_REPEATS - 1 ||
             state->polls % YIELD_POLLS == 0 || rp_core_is_stalled(core))
        rp_core_wait(core, RP_WAIT_YIELD, 0);
}

void rp_hook_access(uintptr_t address, size_t size, unsigned how, uintptr_t code)
{
    rp_core *core = rp_this_core;
    if (!core) return;
    /* Only a library built for lockstep says where the access is. */
    if (code && (rp_region_holds(&core->stacks, address, size) ||
                 rp_region_holds(&core->private, address, size) ||
                 rp_region_holds(&core->offered, address, size)))
        return;
    check(core, address, size, how & RP_ACCESS_WRITE);
    if (!core->grid->loaded->image.has_volatile) return;

    rp_thread_state *state = running_state(core);
    bool is_atomic = !(how & RP_ACCESS_VOLATILE) && address == state->atomic_at;
    if (how & RP_ACCESS_WRITE) state->atomic_at = 0;
    if (how & RP_ACCESS_VOLATILE) note_poll(core, address);
    /* Plain accesses wait too: they may read what another lane writes through a volatile pointer.
     */
    if (!is_atomic) rp_core_wait(core, RP_WAIT_LOCKSTEP, (unsigned)code);
}

void rp_hook_pass(uintptr_t code, uintptr_t frame)
{
    rp_core *core = rp_this_core;
    if (!core) return;
    rp_thread_state *state = running_state(core);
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
