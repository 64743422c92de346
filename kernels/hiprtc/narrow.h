/* What half and bfloat16 have in common. */
#pragma once

#include <reprise/hiprtc/numbers.h>

/* In HIP 5, the members of a half2 are its bits. */
#define RP_LOW(pair) rp_low(pair)
#define RP_HIGH(pair) rp_high(pair)

#include <reprise/narrow.h>

/* For these and their pairs, through the word that holds them. */
template <class T> RP_DEVICE T rp_atomic_add_narrow(T *to, T value)
{
    unsigned *word = (unsigned *)((size_t)to & ~size_t(3)), seen = *(volatile unsigned *)word;
    for (;;) {
        T old;
        unsigned next = seen, expected = seen;
        __builtin_memcpy((void *)&old, (char *)&seen + (size_t)to % 4, sizeof old);
        T sum = old + value;
        __builtin_memcpy((char *)&next + (size_t)to % 4, &sum, sizeof sum);
        if ((seen = atomicCAS(word, expected, next)) == expected) return old;
    }
}
#define RP_NARROW_ATOMIC(name, T)                                                                  \
    RP_OVERRIDABLE T name(T *to, T value)                                                          \
    {                                                                                              \
        return rp_atomic_add_narrow(to, value);                                                    \
    }
#define RP_NARROW_ATOMICS(T) RP_NARROW_ATOMIC(atomicAdd, T) RP_NARROW_ATOMIC(unsafeAtomicAdd, T)
