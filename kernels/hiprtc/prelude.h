/* What comes before every source that hiprtc compiles: the parts of CUDA that HIP lacks, or has
 * only in some releases. */
#pragma once

#include <reprise/rtc/types.h>

#include <reprise/hiprtc/wave.h>

typedef long clock_t;

#ifndef offsetof
#define offsetof(type, member) __builtin_offsetof(type, member)
#endif

// clang-format off
template <class = void> __device__ void *operator new(size_t, void *place) { return place; }
RP_OVERRIDABLE void __trap() { __builtin_trap(); }
RP_OVERRIDABLE void __nanosleep(unsigned) { __builtin_amdgcn_s_sleep(1); }
template <class T> RP_DEVICE T __ldcg(const T *from) { return *from; }
template <class T> RP_DEVICE T __ldcs(const T *from) { return *from; }
template <class T> RP_DEVICE T __ldca(const T *from) { return *from; }
template <class T> RP_DEVICE void __stcg(T *to, T value) { *to = value; }
template <class T> RP_DEVICE void __stcs(T *to, T value) { *to = value; }
template <class T, class U> RP_DEVICE T atomicAdd_block(T *to, U value) { return atomicAdd(to, T(value)); }
RP_OVERRIDABLE unsigned umin(unsigned a, unsigned b) { return a < b ? a : b; }
RP_OVERRIDABLE unsigned umax(unsigned a, unsigned b) { return a < b ? b : a; }

/* HIP takes these as doubles, so that a negative number stays the lesser. */
#if RP_CUDA_SOURCE
#define RP_MIXED_SIGNS(name, Integer, op) \
    RP_OVERRIDABLE unsigned Integer name(Integer a, unsigned Integer b) { return a op b ? a : b; } \
    RP_OVERRIDABLE unsigned Integer name(unsigned Integer a, Integer b) { return a op b ? a : b; }
RP_MIXED_SIGNS(min, int, <) RP_MIXED_SIGNS(min, long, <) RP_MIXED_SIGNS(min, long long, <)
RP_MIXED_SIGNS(max, int, >) RP_MIXED_SIGNS(max, long, >) RP_MIXED_SIGNS(max, long long, >)
#endif
    // clang-format on
