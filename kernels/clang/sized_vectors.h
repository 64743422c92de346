/* What Clang allows with vector_size, and g++ does not. */
#pragma once

#include <reprise/clang/vectors.h>

// clang-format off
namespace reprise
{

/* In an alias whose size depends on a template's parameter, g++ would ignore the attribute. */
template <class T, size_t Bytes, bool = std::is_class<T>::value || std::is_enum<T>::value> struct vector_of_size
{ typedef T type __attribute__((vector_size(Bytes))); };
template <class T, size_t Bytes> struct vector_of_size<T, Bytes, true> { using type = ext_vector<T, Bytes / sizeof(T)>; };
template <class T, size_t Bytes> using sized_vector = typename vector_of_size<T, Bytes>::type;

/* g++ cannot assign elements in braces to a vector. */
template <class Vector> struct braced_vector {
    Vector &vector;
    using Plain = typename std::remove_volatile<Vector>::type;
    RP_INLINE void operator=(std::initializer_list<typename std::decay<decltype(Plain{}[0])>::type> given)
    {
        Plain value = {};
        for (size_t i = 0; i < given.size() && i < sizeof value / sizeof value[0]; i++) value[i] = given.begin()[i];
        vector = value;
    }
};
template <class T, class = decltype(std::declval<T &>()[0]),
          only_if<!std::is_class<T>::value && !std::is_union<T>::value && !std::is_pointer<T>::value> = 0>
RP_INLINE braced_vector<T> for_braces(T &vector, int) { return {vector}; }
template <class T> RP_INLINE constexpr T &&for_braces(T &&other, long) { return static_cast<T &&>(other); }

} // namespace reprise
// clang-format on
