/* What comes before every source that NVRTC compiles: the parts of HIP that CUDA lacks. */
#pragma once

#include <reprise/rtc/types.h>

#define __builtin_huge_valf() __builtin_bit_cast(float, 0x7f800000U)
#define __builtin_huge_val() __builtin_bit_cast(double, 0x7ff0000000000000ULL)
#define __builtin_inff() __builtin_huge_valf()
#define __builtin_inf() __builtin_huge_val()
#define __builtin_nanf(payload) __builtin_bit_cast(float, 0x7fc00000U)
#define __builtin_nan(payload) __builtin_bit_cast(double, 0x7ff8000000000000ULL)

#ifndef offsetof
#define offsetof(type, member) ((size_t)__INTADDR__(&((type *)0)->member))
#endif

/* The forms without a mask take the lanes that get there together. */
#define RP_SHUFFLE(name, Lane)                                                                     \
    template <class T>                                                                             \
    RP_DEVICE auto name(T value, Lane lane, int width = 32)->decltype(name##_sync(0, value, lane)) \
    {                                                                                              \
        return name##_sync(__activemask(), value, lane, width);                                    \
    }
RP_SHUFFLE(__shfl, int)
RP_SHUFFLE(__shfl_up, unsigned)
RP_SHUFFLE(__shfl_down, unsigned)
RP_SHUFFLE(__shfl_xor, int)

// clang-format off
RP_OVERRIDABLE int rp_any(int vote) { return __any_sync(__activemask(), vote); }
RP_OVERRIDABLE int rp_all(int vote) { return __all_sync(__activemask(), vote); }
RP_OVERRIDABLE unsigned long long __ballot64(int vote) { return __ballot_sync(__activemask(), vote); }
RP_OVERRIDABLE void abort() { __trap(); }
RP_OVERRIDABLE long long wall_clock64() { return clock64(); }
template <class T, class U> RP_DEVICE T unsafeAtomicAdd(T *to, U value) { return atomicAdd(to, T(value)); }
template <class T, class U> RP_DEVICE T safeAtomicAdd(T *to, U value) { return atomicAdd(to, T(value)); }
RP_OVERRIDABLE void atomicAddNoRet(float *to, float value) { atomicAdd(to, value); }
// clang-format on

RP_OVERRIDABLE unsigned __lane_id()
{
    return ((threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x) % 32;
}

RP_OVERRIDABLE unsigned __bitextract_u32(unsigned bits, unsigned offset, unsigned width)
{
    return (bits >> (offset & 31)) & ((1U << (width & 31)) - 1);
}

#define RP_FLOAT_EXTREME(name, choose, Real, Bits, to_real, to_bits)                               \
    RP_OVERRIDABLE Real name(Real *to, Real value)                                                 \
    {                                                                                              \
        Bits old = *(volatile Bits *)to, seen;                                                     \
        do {                                                                                       \
            seen = old;                                                                            \
            old = atomicCAS((Bits *)to, seen, (Bits)to_bits(choose(to_real(seen), value)));        \
        } while (old != seen);                                                                     \
        return to_real(old);                                                                       \
    }
RP_FLOAT_EXTREME(atomicMin, fminf, float, unsigned, __uint_as_float, __float_as_uint)
RP_FLOAT_EXTREME(atomicMax, fmaxf, float, unsigned, __uint_as_float, __float_as_uint)
RP_FLOAT_EXTREME(atomicMin, fmin, double, unsigned long long, __longlong_as_double,
                 __double_as_longlong)
RP_FLOAT_EXTREME(atomicMax, fmax, double, unsigned long long, __longlong_as_double,
                 __double_as_longlong)

/* HIP has these for "unsigned long", which is what size_t and uint64_t are. */
#define RP_LONG_ATOMIC(name)                                                                       \
    RP_OVERRIDABLE unsigned long name(unsigned long *to, unsigned long value)                      \
    {                                                                                              \
        return name((unsigned long long *)to, (unsigned long long)value);                          \
    }
RP_LONG_ATOMIC(atomicAdd)
RP_LONG_ATOMIC(atomicExch)
RP_LONG_ATOMIC(atomicMin)
RP_LONG_ATOMIC(atomicMax)
RP_LONG_ATOMIC(atomicAnd)
RP_LONG_ATOMIC(atomicOr)
RP_LONG_ATOMIC(atomicXor)

/* In HIP it is a constant, and gives arrays their sizes. */
constexpr int rp_warp_size = 32;

/* As in <cmath>, integers and mixed arguments are taken as doubles. */
// clang-format off
template <class T> struct rp_promoted {};
#define RP_PROMOTED(T) template <> struct rp_promoted<T> { using type = double; };
RP_PROMOTED(short) RP_PROMOTED(int) RP_PROMOTED(long) RP_PROMOTED(long long) RP_PROMOTED(char) RP_PROMOTED(uint8_t)
RP_PROMOTED(ushort) RP_PROMOTED(uint) RP_PROMOTED(ulong) RP_PROMOTED(unsigned long long) RP_PROMOTED(signed char)
RP_PROMOTED(float) RP_PROMOTED(double)
#define RP_CLASSIFIER(name)
#define RP_MATH_1(name) \
    template <class T, class Real = typename rp_promoted<T>::type, class Result = decltype(name(0.0))> \
    RP_DEVICE Result name(T x) { return name(Real(x)); }
#define RP_MATH_2(name) \
    template <class T, class U, class Real = typename rp_promoted<T>::type, class = typename rp_promoted<U>::type> \
    RP_DEVICE Real name(T x, U y) { return name(Real(x), Real(y)); }
RP_MATH_FUNCTIONS
#undef RP_CLASSIFIER
#undef RP_MATH_1
#undef RP_MATH_2
    // clang-format on
