/* What src/target/source/locals.c puts round a function's own variables. */
#pragma once

#include <reprise/host/runtime.h>

#include <type_traits>

#if RP_STRICT

namespace reprise
{

/* As `const`, the call is dropped where the compiler sees that the variable is set before use. */
__attribute__((const)) RP_UNWATCHED static int fill_of_local(const char *name)
{
    return RP_REPORT(fill_of_value, name, RP_UNSET_VALUE, 0, RP_CALLER);
}

template <bool if_pointer, class T> RP_ALWAYS_INLINE void leave_unset(T &variable, const char *name)
{
    if constexpr (std::is_trivially_default_constructible<T>::value && !std::is_empty<T>::value &&
                  !std::is_const<T>::value && (!if_pointer || std::is_pointer<T>::value)) {
        const unsigned char fill = fill_of_local(name);
        if constexpr (std::is_same<T, bool>::value) {
            variable = fill;
        } else if constexpr (sizeof(T) <= 16) {
            const uint64_t word = fill * 0x0101010101010101, words[] = {word, word};
            __builtin_memcpy((void *)__builtin_addressof(variable), words, sizeof(T));
        } else {
            __builtin_memset((void *)__builtin_addressof(variable), fill, sizeof(T));
        }
#if __has_builtin(__builtin_clear_padding)
        if constexpr (std::is_class<T>::value && std::is_trivially_copyable<T>::value &&
                      !std::is_volatile<T>::value)
            __builtin_clear_padding(__builtin_addressof(variable));
#endif
    }
}

/* `Used` is what the kernel takes to be at the index: void for nothing. */
template <class Array, class Used, class Index>
RP_ALWAYS_INLINE constexpr Index index_in(Index index, const char *name)
{
    constexpr size_t count = std::extent<std::remove_reference_t<Array>>::value;
    if constexpr (count && std::is_integral<Index>::value && !std::is_void<Used>::value) {
        constexpr size_t size = sizeof(Array) / count, used = (sizeof(Used) + size - 1) / size;
        if (__builtin_is_constant_evaluated()) return index;
        if ((unsigned long long)index >= count)
            violation("index %lld is outside local array %s, which has %zu elements",
                      (long long)index, name, count);
        if (used > count - index)
            violation(
                "%zu bytes at index %lld reach outside local array %s, which has %zu elements",
                sizeof(Used), (long long)index, name, count);
    }
    return index;
}

} // namespace reprise

#define RP_UNSET(name, if_pointer)                                                                 \
    (__builtin_is_constant_evaluated() ? void() : ::reprise::leave_unset<if_pointer>(name, #name));
#define RP_INDEX(array, name, used, ...)                                                           \
    ::reprise::index_in<decltype(array), used>((__VA_ARGS__), name)
/* A built-in copy may become moves that the thread sanitizer does not see. */
#define RP_WATCHED(function) ::function

#else
#define RP_WATCHED(function) __builtin_##function
#define RP_UNSET(name, if_pointer)
#define RP_INDEX(array, name, used, ...) __VA_ARGS__
#endif
