/* Between two rounds: which of a block's waiting threads can go on. */
#include "target/host/core.h"

#include <inttypes.h>
#include <string.h>

enum {
    /* A thread that has seen nothing new in this many polls is taken to be spinning. */
    SPINNING = 8,
    /* Turns that other blocks get before lanes stop waiting for a spinning lane at an exchange. */
    PATIENT_STALLS = 4,
};

typedef struct {
    rp_core *core;
    unsigned threads, wave;
    unsigned waiting[RP_WAIT_FINISHED + 1]; /* by reason */
    bool held[RP_WAIT_FINISHED + 1];        /* some wait for a lane that is behind them */
    bool exchanged;
    bool goes[RP_MAX_THREADS];
} round;

static rp_error *blame(const round *self, unsigned rank, rp_error *error)
{
    return rp_core_blame(self->core, rp_index_of(rank, self->core->grid->block_size), error);
}

static bool at_barrier(const rp_host_fiber *fiber)
{
    return fiber->wait == RP_WAIT_BARRIER || fiber->wait == RP_WAIT_COUNTING_BARRIER;
}

static const char *wait_text(rp_arena *arena, const round *self, const rp_host_fiber *fiber)
{
    unsigned line = rp_is_checked(self->core->grid) ? fiber->site : 0;
    if (at_barrier(fiber))
        return line ? rp_format(arena, "at the barrier on line %u", line) : "at a barrier";
    if (fiber->wait == RP_WAIT_MASK)
        return rp_format(arena, "for the lanes of mask 0x%" PRIx64, fiber->mask);
    return rp_format(arena, "for its tile of %u threads", (uint32_t)fiber->mask);
}

static rp_error *deadlock(const round *self, unsigned rank, unsigned other)
{
    RP_SCRATCH(scratch);
    rp_host_fiber *const *fibers = self->core->by_rank;
    return blame(self, rank,
                 rp_fail(RP_STUCK, "deadlock: it waits %s, but thread %u of the block waits %s",
                         wait_text(scratch, self, fibers[rank]), other,
                         wait_text(scratch, self, fibers[other])));
}

/* GPUs count waves at a barrier, so whole waves may meet from different lines. */
static rp_error *check_barrier_lines(const round *self)
{
    rp_host_fiber *const *fibers = self->core->by_rank;
    for (unsigned rank = 0, first = 0; rank < self->threads; rank++) {
        if (!fibers[rank]) continue;
        if (!fibers[first] || first / self->wave != rank / self->wave) first = rank;
        if (fibers[rank]->site != fibers[first]->site)
            return blame(self, rank,
                         rp_fail(RP_STUCK,
                                 "deadlock: it waits at the barrier on line %u, but others wait at "
                                 "the one on line %u",
                                 fibers[rank]->site, fibers[first]->site));
    }
    return NULL;
}

static void release_barrier(round *self, unsigned arrived)
{
    rp_host_fiber **fibers = self->core->by_rank;
    memset(self->goes, true, self->threads);
    self->core->shared_with_library->barrier_site = 0;
    if (rp_is_checked(self->core->grid)) {
        self->core->error = check_barrier_lines(self);
        rp_ordering_barrier(&self->core->checker.ordering);
    }
    if (!self->waiting[RP_WAIT_COUNTING_BARRIER]) return;
    uint64_t count = 0;
    for (unsigned rank = 0; rank < self->threads; rank++)
        count +=
            fibers[rank] && fibers[rank]->wait == RP_WAIT_COUNTING_BARRIER && fibers[rank]->value;
    for (unsigned rank = 0; rank < self->threads; rank++)
        if (fibers[rank]) {
            fibers[rank]->value = count;
            fibers[rank]->mask = arrived;
        }
}

/* The threads that a mask or a tile names: those of [first, end) whose bit is set. */
typedef struct {
    unsigned first, end;
    uint64_t lanes;
} group;

static group group_of(const round *self, unsigned rank)
{
    const rp_host_fiber *fiber = self->core->by_rank[rank];
    bool is_tile = fiber->wait == RP_WAIT_TILE;
    uint64_t first = is_tile ? fiber->mask >> 32 : rank - rank % self->wave;
    uint64_t end = first + (is_tile ? (uint32_t)fiber->mask : self->wave);
    return (group){(unsigned)first, (unsigned)RP_MIN(end, self->threads),
                   is_tile ? UINT64_MAX : fiber->mask};
}

static bool is_member(const round *self, group members, unsigned rank)
{
    return self->core->by_rank[rank] && members.lanes >> (rank - members.first) % 64 & 1;
}

/* A member of this thread's group that waits for something else, or UINT32_MAX. */
static unsigned find_missing(const round *self, unsigned rank)
{
    rp_host_fiber *const *fibers = self->core->by_rank;
    group members = group_of(self, rank);
    for (unsigned other = members.first; other < members.end; other++)
        if (is_member(self, members, other) && (fibers[other]->wait != fibers[rank]->wait ||
                                                fibers[other]->mask != fibers[rank]->mask))
            return other;
    return UINT32_MAX;
}

static void exchange(round *self, group members)
{
    rp_core *core = self->core;
    uint64_t present = 0;
    for (unsigned rank = members.first; rank < members.end; rank++)
        present |= (uint64_t)is_member(self, members, rank) << (rank - members.first) % 64;
    const rp_host_fiber *one =
        present ? core->by_rank[members.first + (unsigned)__builtin_ctzll(present)] : NULL;
    if (self->wave == 64 && core->grid->checks.finds_races && one &&
        (one->wait == RP_WAIT_MASK || one->wait == RP_WAIT_CONVERGED))
        rp_ordering_shuffle(&core->checker.ordering, members.first, present);
    for (unsigned rank = members.first; rank < members.end; rank++) {
        if (!is_member(self, members, rank)) continue;
        rp_host_fiber *fiber = core->by_rank[rank];
        self->exchanged |= fiber->wait != RP_WAIT_LOCKSTEP;
        self->goes[rank] = true;
        core->offers[rank] = fiber->value;
        fiber->mask = present;
        /* So that no other group takes it for one of its own. */
        fiber->wait = RP_WAIT_YIELD;
    }
}

static void release_groups(round *self)
{
    for (unsigned rank = 0; rank < self->threads; rank++) {
        const rp_host_fiber *fiber = self->core->by_rank[rank];
        if (!fiber || (fiber->wait != RP_WAIT_MASK && fiber->wait != RP_WAIT_TILE)) continue;
        group members = group_of(self, rank);
        if (rank < members.first || rank >= members.end || !is_member(self, members, rank)) {
            self->core->error =
                blame(self, rank,
                      rp_fail(RP_VIOLATION,
                              "its lane, %u, is not in the mask 0x%" PRIx64 " that it gives",
                              rank % self->wave, fiber->mask));
            return;
        }
        if (find_missing(self, rank) != UINT32_MAX) continue;
        bool orders = fiber->wait == RP_WAIT_TILE || fiber->site == RP_SITE_ORDERS;
        if (orders && self->core->grid->checks.finds_races)
            rp_ordering_group_barrier(&self->core->checker.ordering, members.first, members.end,
                                      members.lanes);
        exchange(self, members);
    }
}

/* Negative if the first thread is behind the second. */
static int compare_paths(rp_core *core, const rp_host_fiber *first, const rp_host_fiber *second)
{
    const rp_path *a = &core->paths[first - core->fibers], *b = &core->paths[second - core->fibers];
    for (unsigned i = 0; i < a->depth && i < b->depth; i++) {
        if (a->marks[i].place != b->marks[i].place)
            return a->marks[i].place < b->marks[i].place ? -1 : 1;
        if (a->marks[i].count != b->marks[i].count)
            return a->marks[i].count < b->marks[i].count ? -1 : 1;
    }
    return (int)a->depth - (int)b->depth;
}

static bool is_in_step(const rp_host_fiber *fiber)
{
    return fiber && (fiber->wait == RP_WAIT_CONVERGED || fiber->wait == RP_WAIT_LOCKSTEP);
}

static bool is_left_behind(rp_core *core, const rp_host_fiber *fiber)
{
    return core->lanes_independent && fiber->wait != RP_WAIT_CONVERGED &&
           rp_thread_state_of(core, fiber)->repeats >= SPINNING;
}

/* As on a GPU, the lanes that are furthest behind go first, and so meet the others again. */
static void release_wave(round *self, unsigned first)
{
    rp_core *core = self->core;
    group hindmost = {first, RP_MIN(first + self->wave, self->threads), 0};
    const rp_host_fiber *leader = NULL;
    for (unsigned rank = first; rank < hindmost.end; rank++) {
        const rp_host_fiber *fiber = core->by_rank[rank];
        if (!is_in_step(fiber)) continue;
        self->goes[rank] = is_left_behind(core, fiber);
        if (self->goes[rank]) continue;
        int order = leader ? compare_paths(core, fiber, leader) : -1;
        if (!order) order = (int)(fiber->site - leader->site);
        if (order) self->held[order < 0 && leader ? leader->wait : fiber->wait] |= leader != NULL;
        if (order < 0) leader = fiber, hindmost.lanes = 0;
        if (order <= 0) hindmost.lanes |= 1ULL << (rank - first);
    }
    for (unsigned rank = first; leader && rank < hindmost.end; rank++) {
        const rp_host_fiber *fiber = core->by_rank[rank];
        if (fiber && fiber->wait == RP_WAIT_YIELD && !is_left_behind(core, fiber) &&
            compare_paths(core, fiber, leader) <= 0) {
            self->held[leader->wait] = true;
            return;
        }
    }
    if (leader) exchange(self, hindmost);
}

bool rp_core_is_stalled(const rp_core *core)
{
    return core->repeats > (core->still_waits ? 16 : 4096 + 64ULL * core->grid->threads);
}

/* The block only polls. What it waits for is a lane that is held back, or a later block. */
static void end_stall(round *self)
{
    rp_core *core = self->core;
    bool suspect_lanes = self->held[RP_WAIT_LOCKSTEP] ||
                         (self->held[RP_WAIT_CONVERGED] && ++core->stalls > PATIENT_STALLS);
    core->repeats = 0;
    if (suspect_lanes && !self->exchanged && !core->lanes_independent)
        core->lanes_independent = true;
    else if (core->has_turn)
        core->still_waits = true, core->halted = !rp_grid_pass_turn(core);
}

static rp_error *find_deadlock(const round *self)
{
    unsigned rank = 0;
    while (!self->core->by_rank[rank] || at_barrier(self->core->by_rank[rank]))
        rank++;
    return deadlock(self, rank, find_missing(self, rank));
}

static void release_some(round *self)
{
    if (self->waiting[RP_WAIT_MASK] || self->waiting[RP_WAIT_TILE]) release_groups(self);
    if (self->waiting[RP_WAIT_CONVERGED] || self->waiting[RP_WAIT_LOCKSTEP])
        for (unsigned first = 0; first < self->threads; first += self->wave)
            release_wave(self, first);
}

unsigned rp_core_release(rp_core *core)
{
    const rp_grid *grid = core->grid;
    round self = {.core = core, .threads = grid->threads, .wave = grid->loaded->image.link.wave};
    unsigned alive = 0, count = 0;
    for (unsigned rank = 0; rank < self.threads; rank++) {
        const rp_host_fiber *fiber = core->by_rank[rank];
        if (fiber && fiber->wait == RP_WAIT_FINISHED) fiber = core->by_rank[rank] = NULL;
        if (!fiber) continue;
        alive++;
        if (fiber->wait == RP_WAIT_BARRIER) continue;
        self.waiting[fiber->wait]++;
        self.goes[rank] = fiber->wait == RP_WAIT_YIELD;
        count += !at_barrier(fiber);
    }
    if (!alive) return 0;
    if (count)
        release_some(&self);
    else
        release_barrier(&self, alive);
    if (!core->error && rp_core_is_stalled(core)) end_stall(&self);
    if (core->error || core->halted) return 0;

    count = 0;
    for (unsigned i = 0; i < self.threads; i++) {
        unsigned rank = grid->switches.reverse_threads ? self.threads - 1 - i : i;
        if (!self.goes[rank] || !core->by_rank[rank]) continue;
        core->queue[++count] = core->by_rank[rank];
        core->queue[count]->wait = RP_WAIT_BARRIER;
    }
    if (!count) core->error = find_deadlock(&self);
    core->shared_with_library->eventful = count < alive;
    return count;
}
