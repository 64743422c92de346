/* Loads and stores with cache hints, which mean nothing on the host. */
#pragma once

#include <reprise/host/language/atomics.h>

// clang-format off
#define RP_LOAD(name) template <class T> RP_INLINE T name(const T *address) { return *address; }
#define RP_STORE(name) \
    template <class T> RP_INLINE void name(T *address, reprise::exactly<T> value) { *address = value; }
RP_LOAD(__ldg) RP_LOAD(__ldca) RP_LOAD(__ldcs) RP_LOAD(__ldlu)
RP_STORE(__stwb) RP_STORE(__stcg) RP_STORE(__stcs) RP_STORE(__stwt)

#ifndef __clang__
RP_LOAD(__builtin_nontemporal_load)
template <class T> RP_INLINE void __builtin_nontemporal_store(reprise::exactly<T> value, T *address)
{ *address = value; }
#define __builtin_assume(condition) ((void)0)
#endif
// clang-format on

/* These two skip the nearest cache, so programs use them to see another block's writes. */
template <class T> RP_INLINE T __ldcg(const T *address)
{
    return reprise::atomic_load(address);
}

template <class T> RP_INLINE T __ldcv(const T *address)
{
    return __ldcg(address);
}
