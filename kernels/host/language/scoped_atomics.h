/* The operations that kernels/scoped/ is built from, on the host. */
#pragma once

#include <reprise/host/language.h>
#include <reprise/scoped/scopes.h>

namespace reprise::scoped
{

RP_INLINE scope scope_of(int among)
{
    return among <= block ? block_scope : device_scope;
}

RP_INLINE order order_of(int how)
{
    return how == 0 ? relaxed : how <= 2 ? acquire : how == 3 ? release : acquire_release;
}

/* What is atomic only for its own thread is a plain access to all others. */
template <class T, class Change> RP_INLINE T change(T *address, Change next, int how, int among)
{
    if (among != thread) return update(address, next, scope_of(among), order_of(how));
    const T old = *address;
    *address = next(old);
    return old;
}

template <class T> RP_INLINE T load(const T *address, int how, int among)
{
    if (among == thread) return *address;
    return atomic_load(address, scope_of(among), order(order_of(how) & acquire));
}

template <class T> RP_INLINE void store(T *address, T value, int how, int among)
{
    if (among == thread)
        *address = value;
    else
        atomic_store(address, value, scope_of(among), order(order_of(how) & release));
}

/* One that fails has an order of its own. */
template <class T>
RP_INLINE bool compare_exchange(T *address, T *expected, T value, int how, int failing, int among)
{
    const auto wanted = bits_of(*expected);
    T seen = how == failing && among != thread ? *expected : load(address, failing, among);
    if (bits_of(seen) == wanted && among == thread) *address = value;
    if (bits_of(seen) == wanted && among != thread)
        seen = compare_and_swap(address, seen, value, scope_of(among), order_of(how));
    if (bits_of(seen) != wanted) *expected = seen;
    return bits_of(seen) == wanted;
}

RP_INLINE void thread_fence(int how, int among)
{
    if (how && among != thread) fence(scope_of(among));
}

// clang-format off
#define RP_SCOPED_UPDATE(name, result) \
    template <class T> RP_INLINE T name(T *address, T value, int how, int among) \
    { return change(address, [value](T old) { return T(result); }, how, among); }
RP_SCOPED_UPDATE(exchange, ((void)old, value))
RP_SCOPED_UPDATE(fetch_add, wrapping<T>(old) + wrapping<T>(value))
RP_SCOPED_UPDATE(fetch_sub, wrapping<T>(old) - wrapping<T>(value))
RP_SCOPED_UPDATE(fetch_and, old & value)
RP_SCOPED_UPDATE(fetch_or, old | value)
RP_SCOPED_UPDATE(fetch_xor, old ^ value)
RP_SCOPED_UPDATE(fetch_min, minimum(old, value))
RP_SCOPED_UPDATE(fetch_max, maximum(old, value))
// clang-format on

} // namespace reprise::scoped
