/* The operations that kernels/scoped/ is built from, for NVRTC. */
#pragma once

#include <cuda/atomic>

#include <reprise/scoped/scopes.h>

namespace reprise
{
namespace scoped
{

// clang-format off
#define RP_AT_SCOPE(scope) cuda::atomic_ref<T, cuda::thread_scope_##scope>(*const_cast<T *>(address))
#define RP_SCOPED(call) \
    (among <= block ? RP_AT_SCOPE(block).call : among == device ? RP_AT_SCOPE(device).call : RP_AT_SCOPE(system).call)

template <class T> RP_DEVICE T load(const T *address, int how, int among)
{ return RP_SCOPED(load(cuda::memory_order(how))); }

template <class T> RP_DEVICE bool compare_exchange(T *address, T *expected, T value, int how, int failing, int among)
{ return RP_SCOPED(compare_exchange_strong(*expected, value, cuda::memory_order(how), cuda::memory_order(failing))); }

RP_OVERRIDABLE void thread_fence(int how, int among)
{
    cuda::atomic_thread_fence(cuda::memory_order(how), among <= block    ? cuda::thread_scope_block
                                                       : among == device ? cuda::thread_scope_device
                                                                         : cuda::thread_scope_system);
}

#define RP_SCOPED_UPDATE(Result, name) \
    template <class T> RP_DEVICE Result name(T *address, T value, int how, int among) \
    { return RP_SCOPED(name(value, cuda::memory_order(how))); }
RP_SCOPED_UPDATE(void, store) RP_SCOPED_UPDATE(T, exchange)
RP_SCOPED_UPDATE(T, fetch_add) RP_SCOPED_UPDATE(T, fetch_sub)
RP_SCOPED_UPDATE(T, fetch_and) RP_SCOPED_UPDATE(T, fetch_or) RP_SCOPED_UPDATE(T, fetch_xor)
RP_SCOPED_UPDATE(T, fetch_min) RP_SCOPED_UPDATE(T, fetch_max)
// clang-format on

} // namespace scoped
} // namespace reprise
