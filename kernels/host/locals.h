/* What src/target/source/locals.c puts round a function's own variables. */
#pragma once

#include <reprise/host/runtime.h>

#include <type_traits>

#if RP_STRICT

namespace reprise
{

/* As `const`, the call is dropped where the compiler sees that the variable is set before use. */
__attribute__((const)) RP_UNWATCHED static int fill_of_local(const char *name, bool is_array,
                                                             unsigned /* thread */)
{
    return RP_REPORT(fill_of_value, name, is_array ? RP_UNSET_ARRAY : RP_UNSET_VALUE, 0, RP_CALLER);
}

template <class T> RP_ALWAYS_INLINE void leave_unset(T &variable, const char *name)
{
    if constexpr (std::is_trivially_default_constructible<T>::value && !std::is_empty<T>::value &&
                  !std::is_const<T>::value) {
        const unsigned char fill = fill_of_local(name, std::is_array<T>::value, threadIdx.x);
        if constexpr (std::is_same<T, bool>::value) {
            variable = fill;
        } else if constexpr (sizeof(T) <= 16) {
            const uint64_t word = fill * 0x0101010101010101, words[] = {word, word};
            __builtin_memcpy((void *)__builtin_addressof(variable), words, sizeof(T));
        } else {
            __builtin_memset((void *)__builtin_addressof(variable), fill, sizeof(T));
        }
    }
}

template <class Array, class Index>
RP_ALWAYS_INLINE constexpr Index index_in(Index index, const char *name)
{
    constexpr size_t count = std::extent<Array>::value;
    if constexpr (count && std::is_integral<Index>::value)
        if (!__builtin_is_constant_evaluated() && (unsigned long long)index >= count)
            violation("index %lld is outside local array %s, which has %zu elements",
                      (long long)index, name, count);
    return index;
}

} // namespace reprise

#define RP_UNSET(name)                                                                             \
    (__builtin_is_constant_evaluated() ? void() : ::reprise::leave_unset(name, #name));
#define RP_INDEX(name, ...) ::reprise::index_in<decltype(name)>((__VA_ARGS__), #name)
/* A built-in copy may become moves that the thread sanitizer does not see. */
#define RP_WATCHED(function) ::function

#else
#define RP_WATCHED(function) __builtin_##function
#define RP_UNSET(name)
#define RP_INDEX(name, ...) __VA_ARGS__
#endif
