/* The operations that kernels/scoped/ is built from, for hiprtc. */
#pragma once

#include <reprise/hiprtc/numbers.h>
#include <reprise/scoped/scopes.h>

namespace reprise
{
namespace scoped
{

template <class T> RP_INLINE T load(const T *address, int how, int among)
{
    return same_bits<T>(__hip_atomic_load((const word_of<T> *)address, how, among));
}

template <class T> RP_INLINE void store(T *address, T value, int how, int among)
{
    __hip_atomic_store((word_of<T> *)address, bits_of(value), how, among);
}

template <class T> RP_INLINE T exchange(T *address, T value, int how, int among)
{
    return same_bits<T>(__hip_atomic_exchange((word_of<T> *)address, bits_of(value), how, among));
}

template <class T>
RP_INLINE bool compare_exchange(T *address, T *expected, T value, int how, int failing, int among)
{
    word_of<T> seen = bits_of(*expected);
    const bool same = __hip_atomic_compare_exchange_strong((word_of<T> *)address, &seen,
                                                           bits_of(value), how, failing, among);
    if (!same) *expected = same_bits<T>(seen);
    return same;
}

template <class T, class Change> RP_INLINE T change(T *address, Change next, int how, int among)
{
    T old = load(address, in_any_order, among);
    while (!compare_exchange(address, &old, T(next(old)), how, in_any_order, among)) {
    }
    return old;
}

RP_OVERRIDABLE void thread_fence(int how, int among)
{
    if (!how || among == thread) return;
    if (among <= block)
        __builtin_amdgcn_fence(sequential, "workgroup");
    else if (among == device)
        __builtin_amdgcn_fence(sequential, "agent");
    else
        __builtin_amdgcn_fence(sequential, "");
}

// clang-format off
#define RP_SCOPED_UPDATE(name, built_in, operand, otherwise) \
    template <class T, only_if<std::is_integral<T>::value> = 0> \
    RP_INLINE T name(T *address, T value, int how, int among) \
    { return __hip_atomic_##built_in(address, operand, how, among); } \
    template <class T, only_if<!std::is_integral<T>::value> = 0> \
    RP_INLINE T name(T *address, T value, int how, int among) \
    { return change(address, [value](T old) { return otherwise; }, how, among); }
RP_SCOPED_UPDATE(fetch_add, fetch_add, value, old + value)
RP_SCOPED_UPDATE(fetch_sub, fetch_add, T(-wrapping<T>(value)), old - value)
RP_SCOPED_UPDATE(fetch_and, fetch_and, value, old & value)
RP_SCOPED_UPDATE(fetch_or, fetch_or, value, old | value)
RP_SCOPED_UPDATE(fetch_xor, fetch_xor, value, old ^ value)
RP_SCOPED_UPDATE(fetch_min, fetch_min, value, minimum(old, value))
RP_SCOPED_UPDATE(fetch_max, fetch_max, value, maximum(old, value))
// clang-format on

} // namespace scoped
} // namespace reprise
