/* The ways into a library. */
#pragma once

#include <reprise/host/hooks.h>
#include <reprise/host/runtime.h>

namespace reprise
{

static __thread bool interrupted;

RP_UNWATCHED static rp_host_core *enter_grid(const rp_host_index *grid, const rp_host_index *block)
{
    RP_OWN(gridDim).x = grid->x, RP_OWN(gridDim).y = grid->y, RP_OWN(gridDim).z = grid->z;
    RP_OWN(blockDim).x = block->x, RP_OWN(blockDim).y = block->y, RP_OWN(blockDim).z = block->z;
    return &core;
}

RP_UNWATCHED static void enter_block(const rp_host_index *block)
{
    RP_OWN(blockIdx).x = block->x, RP_OWN(blockIdx).y = block->y, RP_OWN(blockIdx).z = block->z;
    interrupted = false;
    blocks_entered++;
}

RP_UNWATCHED static void interrupt(rp_host_index *out_thread)
{
    *out_thread = {RP_OWN(threadIdx).x, RP_OWN(threadIdx).y, RP_OWN(threadIdx).z};
    interrupted = true;
}

RP_SCHEDULING void finish()
{
    (*core.cursor)->wait = RP_WAIT_FINISHED;
    core.finished++;
    set_thread({0, 0, 0});
    suspend();
}

RP_SCHEDULING void begin_at(rp_host_fiber **at)
{
    core.cursor = at;
}

RP_SCHEDULING rp_host_index first_thread()
{
    return (*core.cursor)->thread;
}

RP_SCHEDULING void *argument(unsigned index)
{
    return core.arguments[index];
}

#if RP_STRICT
/* The thread sanitizer does not see a struct that a call takes or gives by value, hence `flatten`.
 */
template <auto kernel, class... P>
RP_SEPARATE __attribute__((flatten)) void run_watched(P... arguments)
{
    kernel(arguments...);
}

template <auto kernel, class... P> RP_ALWAYS_INLINE void run_threads(const P &...arguments)
{
    const rp_host_index first = first_thread();
    const uint3 size = RP_OWN(blockDim);
    rp_tracker *const tracker = rp_running;
    size_t rank = (first.z * size.y + first.y) * size.x + first.x;
    for (unsigned z = first.z; z < size.z; z++)
        for (unsigned y = first.y; y < size.y; y++) {
            RP_OWN(threadIdx).y = y, RP_OWN(threadIdx).z = z;
            for (unsigned x = first.x; x < size.x; x++) {
                RP_OWN(threadIdx).x = x;
                rp_enter_thread(tracker, rank++);
                run_watched<kernel, P...>(arguments...);
                if (interrupted) return;
            }
        }
}
#else
/* Where the kernel never waits, nothing can set `interrupted`, and this is a plain loop. It counts
 * in the signed global index that most kernels compute, so the vectoriser sees that their accesses
 * are consecutive. A block in which that would overflow is interrupted from the start. */
template <auto kernel, class... P> RP_ALWAYS_INLINE void run_threads(const P &...arguments)
{
    const rp_host_index first = first_thread();
    const unsigned base = blockIdx.x * blockDim.x;
    const int end = int(base + blockDim.x);
    for (unsigned z = first.z; z < blockDim.z; z++)
        for (unsigned y = first.y; y < blockDim.y; y++) {
            int global = int(base + first.x);
            threadIdx.y = y, threadIdx.z = z;
            do {
                threadIdx.x = unsigned(global) - base;
                kernel(arguments...);
                if (interrupted) return;
            } while (++global < end);
        }
}
#endif

template <auto kernel, class... P> RP_ALWAYS_INLINE void run_blocks(P... arguments)
{
    for (;;) {
        run_threads<kernel>(arguments...);
        if (core.run_on)
            core.run_on--, RP_OWN(blockIdx).x++;
        else
            finish();
    }
}

template <unsigned... I> struct indices {
};

template <unsigned Count, unsigned... I> constexpr auto count_to()
{
    if constexpr (Count == 0)
        return indices<I...>();
    else
        return count_to<Count - 1, Count - 1, I...>();
}

template <auto kernel, class... P, unsigned... I> RP_ALWAYS_INLINE void unpack(indices<I...>)
{
    run_blocks<kernel, P...>(*static_cast<P *>(argument(I))...);
}

template <auto kernel, class... P>
#if RP_STRICT
RP_UNWATCHED
#elif !RP_TRACKED
__attribute__((flatten))
#endif
    void
    run_fiber(rp_host_fiber **at)
{
    if (RP_INLINE_SWITCH) begin_at(at);
    unpack<kernel, P...>(count_to<sizeof...(P)>());
}

} // namespace reprise
