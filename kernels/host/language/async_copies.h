/* Asynchronous copies to shared memory. On cpu they are made at once. On ref the destination holds
 * nothing until the wait that completes a copy, so a kernel that uses it earlier fails. */
#pragma once

#include <reprise/host/language/addresses.h>

namespace reprise
{

/* Tells a block's first call from its later ones. */
struct block_mark {
    u64 entered;
    unsigned x;

    RP_UNWATCHED bool is_new()
    {
        const bool differs = entered != blocks_entered || x != blockIdx.x;
        entered = blocks_entered, x = blockIdx.x;
        return differs;
    }
};

namespace copies
{

constexpr bool are_deferred = RP_STRICT;
constexpr unsigned most_in_flight = are_deferred ? 1 << 14 : 1,
                   most_threads = are_deferred ? 1024 : 1;

struct copy {
    char *to;
    const char *from;
    const void *barrier;   /* whose phase completes it, if any */
    unsigned size, copied; /* the rest become zeros */
    unsigned group, next;
    bool only_by_barrier;
};

/* Each thread has a list, oldest first. Number 0 is no copy. */
static __thread struct {
    block_mark block;
    unsigned used, spare;
    struct {
        unsigned first, last, groups;
    } threads[most_threads];
    copy all[1 + most_in_flight];
} flight;

/* A block may end with copies that it never waited for. */
RP_UNWATCHED static void forget_earlier_blocks()
{
    if (!flight.block.is_new()) return;
    flight.used = flight.spare = 0;
    for (unsigned rank = 0; rank < blockDim.x * blockDim.y * blockDim.z; rank++)
        flight.threads[rank].first = flight.threads[rank].last = flight.threads[rank].groups = 0;
}

RP_UNWATCHED static bool note(unsigned rank, char *to, const char *from, unsigned size,
                              unsigned copied, const void *barrier)
{
    forget_earlier_blocks();
    if (!flight.spare && flight.used == most_in_flight) return false;
    const unsigned number = flight.spare ? flight.spare : ++flight.used;
    auto &thread = flight.threads[rank];
    copy &it = flight.all[number];
    if (flight.spare) flight.spare = it.next;
    it.to = to, it.from = from, it.size = size, it.copied = copied, it.barrier = barrier;
    it.group = thread.groups, it.next = 0, it.only_by_barrier = barrier;
    (thread.first ? flight.all[thread.last].next : thread.first) = number;
    thread.last = number;
    return true;
}

/* Takes the thread's oldest copy that `barrier` completes, or with none the oldest that is not in
 * the `recent` groups. It stays as it is until the next note(). */
RP_UNWATCHED static const copy *take(unsigned rank, const void *barrier, u64 recent)
{
    forget_earlier_blocks();
    auto &thread = flight.threads[rank];
    for (unsigned number = thread.first, before = 0; number;) {
        copy &it = flight.all[number];
        if (!barrier && thread.groups - it.group <= recent) break;
        if (barrier ? it.barrier == barrier : !it.only_by_barrier) {
            (before ? flight.all[before].next : thread.first) = it.next;
            if (thread.last == number) thread.last = before;
            it.barrier = nullptr, it.next = flight.spare, flight.spare = number;
            return &it;
        }
        before = number, number = it.next;
    }
    return nullptr;
}

RP_UNWATCHED static void end_group(unsigned rank)
{
    forget_earlier_blocks();
    flight.threads[rank].groups++;
}

RP_UNWATCHED static void give_to(unsigned rank, const void *barrier)
{
    forget_earlier_blocks();
    for (unsigned number = flight.threads[rank].first; number; number = flight.all[number].next)
        if (!flight.all[number].barrier) flight.all[number].barrier = barrier;
}

RP_UNWATCHED static bool any_left_to(const void *barrier)
{
    forget_earlier_blocks();
    for (unsigned number = 1; number <= flight.used; number++)
        if (flight.all[number].barrier == barrier) return true;
    return false;
}

RP_INLINE void make(char *to, const char *from, size_t size, size_t copied)
{
    if (copied) memcpy(to, from, copied);
    if (copied < size) memset(to + copied, 0, size - copied);
}

RP_INLINE bool complete(const void *barrier, unsigned rank, u64 recent = 0)
{
    const copy *taken = take(rank, barrier, recent);
    if (taken) make(taken->to, taken->from, taken->size, taken->copied);
    return taken;
}

/* Copies `copied` bytes, and fills the rest of `size` with zeros. */
RP_INLINE void start(void *to, const void *from, size_t size, size_t copied,
                     const void *barrier = nullptr)
{
    /* Made now as well, so that a bad address is reported here, even if nothing waits. */
    make((char *)to, (const char *)from, size, copied);
    if (!are_deferred || !size || !is_shared(to)) return;
    mark_unwritten(to, size);
    if (!note(thread_rank(), (char *)to, (const char *)from, size, copied, barrier))
        decline("a block has more than %u asynchronous copies in flight", most_in_flight);
}

/* Ends the thread's group of copies. */
RP_INLINE void commit()
{
    if (are_deferred) end_group(thread_rank());
}

/* Completes the thread's groups, but for the most recent. */
RP_INLINE void await(u64 recent)
{
    while (are_deferred && complete(nullptr, thread_rank(), recent)) {
    }
}

/* The barrier's phase will complete all that the thread has started. */
RP_INLINE void leave_to(const void *barrier)
{
    if (are_deferred) give_to(thread_rank(), barrier);
}

RP_INLINE void require_aligned(const void *to, const void *from, size_t size, size_t alignment)
{
    if (size % alignment)
        violation("an asynchronous copy has %zu bytes, which is not a multiple of %zu", size,
                  alignment);
    if (uintptr_t(to) % alignment || uintptr_t(from) % alignment)
        violation("the %s of an asynchronous copy is not aligned to %zu bytes",
                  uintptr_t(to) % alignment ? "destination" : "source", alignment);
}

/* The rules of the hardware's own copy. Of a source that is not read, nothing is asked. */
RP_INLINE void require_valid(const void *to, const void *from, size_t size, size_t copied)
{
    if (size != 4 && size != 8 && size != 16)
        violation("an asynchronous copy has %zu bytes, and not 4, 8 or 16", size);
    if (copied > size)
        violation("an asynchronous copy of %zu bytes reads or fills more than that", size);
    if (!is_shared(to) || (copied && is_shared(from)))
        violation("an asynchronous copy is not from global to shared memory");
    require_aligned(to, copied ? from : nullptr, size, size);
}

} // namespace copies
} // namespace reprise
