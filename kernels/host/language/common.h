/* What the rest of the device language is built from. */
#pragma once

#include <reprise/host/runtime.h>

#include <type_traits>

#define RP_INLINE inline __attribute__((always_inline))
/* Gives way to a program's own function with the same parameters. */
#define RP_OVERRIDABLE template <class = void> RP_INLINE

#include <reprise/numbers.h>

namespace reprise
{

/* How the description of a compiler's run-time check starts, with g++ and clang++ alike. */
struct checked_place {
    const char *file;
    unsigned line;
};

/* look_up, remembered. The cache is no memory of the kernel's, so it is not checked. */
#if RP_STRICT
RP_UNWATCHED static
#else
RP_INLINE
#endif
    void *
    product_function(void *&cache, const char *name)
{
    void *found = __atomic_load_n(&cache, __ATOMIC_RELAXED);
    if (!found) __atomic_store_n(&cache, found = look_up(name), __ATOMIC_RELAXED);
    return found;
}

/* Keeps a value from being fused with the operation that uses it. */
template <class Real> RP_INLINE Real unfused(Real x)
{
#if defined(__x86_64__)
    __asm__("" : "+x"(x));
#elif defined(__aarch64__)
    __asm__("" : "+w"(x));
#else
    __asm__("" : "+m"(x));
#endif
    return x;
}

} // namespace reprise
