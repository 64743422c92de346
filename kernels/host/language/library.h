/* The little of the C library that kernels have: printf, assert, memcpy, malloc, and the clocks. */
#pragma once

#include <reprise/host/language/math.h>

/* What the C library's assert calls. */
extern "C" [[noreturn]] inline void __assert_fail(const char *, const char *, unsigned,
                                                  const char *) noexcept
    __asm__("reprise_assert_fail");
extern "C" inline void __assert_fail(const char *condition, const char *file, unsigned line,
                                     const char *) noexcept
{
    reprise::trap("%s:%u: assertion `%s` failed", file, line, condition);
}

#include <assert.h>
#include <float.h>
#include <limits.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

[[noreturn]] RP_INLINE void __trap()
{
    reprise::trap("the kernel called __trap");
}

[[noreturn]] RP_INLINE void __brkpt()
{
    reprise::trap("the kernel called __brkpt");
}

/* It only ever rises, so that a loop that waits for it ends. */
inline long long clock64()
{
    if (RP_STRICT) reprise::decline("the kernel reads the clock, which has no reference value");
    static long long ticks;
    return __atomic_add_fetch(&ticks, 1000, __ATOMIC_RELAXED);
}

#if RP_STRICT
/* The reference knows the bounds of buffers and variables, and of nothing else. */
namespace reprise
{

[[noreturn]] inline void decline_heap()
{
    decline("the kernel allocates memory with malloc or new");
}

} // namespace reprise

// clang-format off
extern "C" void *malloc(size_t) noexcept { reprise::decline_heap(); }
void *operator new(size_t) { reprise::decline_heap(); }
void *operator new[](size_t) { reprise::decline_heap(); }
// clang-format on

/* The C++ library, if loading the module brings it in, must get the real ones. */
__asm__(".hidden malloc, _Znwm, _Znam");
#endif

// clang-format off
RP_C_FUNCTION(long, clock, ()) { return clock64(); }
RP_INLINE long long wall_clock64() { return clock64(); }
// clang-format on

/* Called by -fsanitize=return. The host's compilers would run on into whatever code comes next. */
extern "C" [[noreturn]] __attribute__((used, cold)) RP_UNWATCHED void
__ubsan_handle_missing_return(void *function)
{
    const auto *place = static_cast<const reprise::checked_place *>(function);
    reprise::decline("%s:%u: a function ends without returning its value", place->file,
                     place->line);
}
