/* cp.async, and the primitives of cuda_pipeline.h that stand for it. */
#pragma once

RP_OVERRIDABLE void __pipeline_memcpy_async(void *to, const void *from, size_t size,
                                            size_t zeros = 0)
{
    reprise::copies::require_valid(to, from, size, size - zeros);
    reprise::copies::start(to, from, size, size - zeros);
}

RP_OVERRIDABLE void __pipeline_commit()
{
    reprise::copies::commit();
}

/* The toolkit leaves no more than eight groups in flight. */
RP_OVERRIDABLE void __pipeline_wait_prior(size_t recent)
{
    reprise::copies::await(recent < 8 ? recent : 8);
}

namespace reprise
{
namespace ptx
{

// clang-format off
template <class M> RP_INLINE void cp_async(char *to, const char *from, unsigned size, unsigned copied)
{ __pipeline_memcpy_async(to, from, size, size_t(size) - copied); }
template <class M> RP_INLINE void cp_async(char *to, const char *from, unsigned size, bool ignores_source = false)
{ cp_async<M>(to, from, size, ignores_source ? 0u : size); }
template <class M> RP_INLINE void cp_async_commit() { copies::commit(); }
template <class M> RP_INLINE void cp_async_wait(unsigned recent) { copies::await(recent); }
template <class M> RP_INLINE void cp_async_wait_all() { copies::commit(), copies::await(0); }
// clang-format on

} // namespace ptx
} // namespace reprise
