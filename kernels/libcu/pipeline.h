/* cuda::memcpy_async and the pipeline of one thread, for the host and hiprtc. */
#pragma once

#include <reprise/libcu/atomic.h>

// clang-format off
namespace cuda
{

template <size_t Alignment> struct aligned_size_t {
    static constexpr size_t align = Alignment;
    size_t value;
    constexpr explicit aligned_size_t(size_t size) : value(size) {}
    constexpr operator size_t() const { return value; }
};

enum class async_contract_fulfillment { none, async };
enum class pipeline_role { producer, consumer };
template <thread_scope Scope> struct pipeline;

template <> struct pipeline<thread_scope_thread> {
    unsigned char committed = 0, awaited = 0;

    RP_INLINE void producer_acquire() {}
    RP_INLINE void producer_commit() { reprise::copies::commit(), committed++; }
    RP_INLINE void consumer_wait() { if (committed != awaited) __pipeline_wait_prior((unsigned char)(committed - ++awaited)); }
    RP_INLINE void consumer_release() {}
    RP_INLINE bool quit() { return true; }
    RP_INLINE void rp_copy(void *to, const void *from, size_t size) { reprise::copies::start(to, from, size, size); }
};

RP_OVERRIDABLE pipeline<thread_scope_thread> make_pipeline() { return {}; }

template <unsigned char Prior> RP_INLINE void pipeline_consumer_wait_prior(pipeline<thread_scope_thread> &line)
{
    __pipeline_wait_prior(Prior);
    line.awaited = line.committed - Prior;
}

} // namespace cuda

namespace reprise
{

template <class T> constexpr size_t alignment_of(const T *) { return alignof(T); }
constexpr size_t alignment_of(const void *) { return 1; }
template <size_t Alignment> constexpr size_t promised(cuda::aligned_size_t<Alignment>, size_t) { return Alignment; }
constexpr size_t promised(size_t, size_t otherwise) { return otherwise; }

struct one_thread {
    constexpr size_t thread_rank() const { return 0; }
    constexpr size_t size() const { return 1; }
};

} // namespace reprise
// clang-format on

namespace cuda
{

/* `tracker` is a pipeline or a barrier. Each thread of the group copies a share. */
template <class Group, class To, class From, class Size, class Tracker>
RP_INLINE async_contract_fulfillment memcpy_async(const Group &group, To *to, const From *from,
                                                  Size size, Tracker &tracker)
{
    const size_t bytes = size, unit = reprise::promised(size, reprise::alignment_of(to));
    reprise::copies::require_aligned(to, from, bytes, reprise::promised(size, 1));
    const size_t round = unit * group.size(), share = (bytes + round - 1) / round * unit;
    const size_t at = share * group.thread_rank();
    if (at < bytes)
        tracker.rp_copy((char *)to + at, (const char *)from + at,
                        bytes - at < share ? bytes - at : share);
    return async_contract_fulfillment::async;
}

template <class To, class From, class Size, class Tracker>
RP_INLINE async_contract_fulfillment memcpy_async(To *to, const From *from, Size size,
                                                  Tracker &tracker)
{
    return cuda::memcpy_async(reprise::one_thread(), to, from, size, tracker);
}

} // namespace cuda
