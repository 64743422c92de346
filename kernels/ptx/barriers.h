/* PTX's barriers for part of a block, and mbarrier, on the host. */
#pragma once

#include <reprise/host/language/phases.h>
#include <reprise/ptx/integers.h>

namespace reprise::ptx
{

/* Barrier 0 is also that of __syncthreads. */
template <class M> RP_INLINE void bar_counted(u32 number, u32 threads, RP_SITE)
{
    lane();
    if (number || threads != (block_size() + 31) / 32 * 32)
        return phases::meet(number, threads, M::has(dot_sync));
    if (M::has(dot_arrive)) decline("the kernel uses bar.arrive on the barrier of __syncthreads");
    __syncthreads(site);
}

RP_INLINE u64 *barrier_at(char *address)
{
    if (!is_shared(address)) violation("uses an mbarrier that is not in shared memory");
    return reinterpret_cast<u64 *>(address);
}

RP_PTX void mbarrier_init(char *address, u32 count)
{
    phases::initialise(barrier_at(address), count);
}

RP_PTX void mbarrier_inval(char *address)
{
    mark_unwritten(barrier_at(address), sizeof(u64));
}

RP_PTX u64 mbarrier_arrive(char *address, u32 count = 1)
{
    constexpr bool of_bytes = M::has(dot_expect_tx);
    return phases::arrive(barrier_at(address), {of_bytes ? 1 : count, M::has(dot_arrive_drop),
                                                !M::has(dot_relaxed), of_bytes ? int(count) : 0});
}

RP_PTX void mbarrier_expect(char *address, u32 bytes)
{
    phases::arrive(barrier_at(address), {0, false, false, int(bytes)});
}

RP_PTX bool mbarrier_test(char *address, u64 phase, u32 = 0)
{
    return phases::has_ended(barrier_at(address),
                             M::has(dot_parity) ? phase & 1 : phases::parity_of(phase));
}

RP_PTX void cp_async_arrive(char *address)
{
    phases::take_copies(barrier_at(address));
    if (M::has(dot_noinc)) phases::arrive(barrier_at(address), {1, false, false});
}

/* Its bytes are counted at once, and land when the phase ends. */
template <class M> RP_INLINE void cp_async_bulk(char *to, const char *from, u32 size, char *barrier)
{
    copies::require_aligned(to, from, size, 16);
    copies::start(to, from, size, size, barrier);
    phases::arrive(barrier_at(barrier), {0, false, true, -int(size)});
}

} // namespace reprise::ptx
