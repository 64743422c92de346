/* Accesses that a thread may be spinning on. */
#include "target/host/core.h"

enum {
    /* A thread yields after this many polls that showed nothing new, or this many of any kind. */
    YIELD_REPEATS = 16,
    YIELD_POLLS = 1 << 14,
    /* Polls of any kind after which a block lets the others have a turn. */
    TURN_POLLS = 1 << 27,
};

/* Takes the turn if other blocks can see the address, and notes whether the thread is spinning. */
__attribute__((no_sanitize("address"))) void rp_core_note_poll(rp_core *core, uintptr_t address)
{
    if (core->run_on_granted) rp_core_settle(core);
    if (rp_is_checked(core->grid)) rp_settle_stores(core);
    if (!core->has_turn && !rp_region_holds(&core->local, address, 1) && !rp_grid_await_turn(core))
        rp_core_halt(core, NULL);

    uint64_t seen = address;
    if (address)
        seen ^= *(const volatile uint32_t *)(address & ~(uintptr_t)3) * (1ULL << 48 | 1ULL << 32);
    rp_thread_state *state = rp_running_state(core);
    bool repeated = false;
    for (unsigned i = 0; i < RP_RECENT_POLLS; i++)
        repeated |= state->recent[i] == seen;
    state->polls++;
    if (!repeated) state->recent[state->polls % RP_RECENT_POLLS] = seen;
    state->repeats = repeated ? state->repeats + 1 : 0;
    core->repeats = repeated ? core->repeats + 1 : 0;
    core->still_waits &= repeated;
    if (++core->polls % TURN_POLLS == 0) core->repeats = UINT32_MAX;
}

void rp_core_poll(rp_core *core, uintptr_t address)
{
    rp_core_note_poll(core, address);
    const rp_thread_state *state = rp_running_state(core);
    if (core->grid->loaded->image.has_volatile)
        rp_core_wait(core, RP_WAIT_LOCKSTEP, 0);
    else if (state->repeats % YIELD_REPEATS == YIELD_REPEATS - 1 ||
             state->polls % YIELD_POLLS == 0 || rp_core_is_stalled(core))
        rp_core_wait(core, RP_WAIT_YIELD, 0);
}
