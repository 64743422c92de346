/* The part of the standard library that kernels use, for the compilers that have none. The user's
 * "std" is respelt as "rp_std". */
#pragma once

#include <reprise/rtc/limits.h>

// clang-format off
#ifdef __HIP__
/* The compiler looks for this one by name. */
namespace std {
template <class T> class initializer_list {
    const T *first;
    size_t count;

public:
    constexpr size_t size() const { return count; }
    constexpr const T *begin() const { return first; }
    constexpr const T *end() const { return first + count; }
};
}
#endif

#if __cplusplus >= 201402L
#define RP_CONSTEXPR constexpr
#else
#define RP_CONSTEXPR RP_DEVICE
#endif

namespace rp_std
{
using ::int8_t; using ::int16_t; using ::int32_t; using ::rp_int64_t;
using ::uint8_t; using ::uint16_t; using ::uint32_t; using ::rp_uint64_t;
using ::size_t; using ::ptrdiff_t; using ::memcpy; using ::memset; using ::printf; using ::abort;
using ::std::initializer_list;
using nullptr_t = decltype(nullptr);
enum class byte : unsigned char {};

template <class T> constexpr remove_reference_t<T> &&move(T &&value) noexcept { return static_cast<remove_reference_t<T> &&>(value); }
template <class T> constexpr T &&forward(remove_reference_t<T> &value) noexcept { return static_cast<T &&>(value); }
template <class T> RP_CONSTEXPR void swap(T &a, T &b) { T old = rp_std::move(a); a = rp_std::move(b); b = rp_std::move(old); }

template <class T> constexpr const T &min(const T &a, const T &b) { return b < a ? b : a; }
template <class T> constexpr const T &max(const T &a, const T &b) { return a < b ? b : a; }
template <class T> constexpr const T &clamp(const T &x, const T &low, const T &high) { return x < low ? low : high < x ? high : x; }
#define RP_EXTREME_OF_LIST(name) \
    template <class T> RP_CONSTEXPR T name(initializer_list<T> list) \
    { T found = *list.begin(); for (const T &item : list) found = rp_std::name(found, item); return found; }
RP_EXTREME_OF_LIST(min) RP_EXTREME_OF_LIST(max)
#define RP_EXTREME_ELEMENT(name, is_better) \
    template <class At> RP_CONSTEXPR At name(At at, At end) \
    { At found = at; for (; at != end; ++at) if (is_better) found = at; return found; }
RP_EXTREME_ELEMENT(min_element, *at < *found) RP_EXTREME_ELEMENT(max_element, *found < *at)

template <class T, class U> constexpr common_type_t<T, U> gcd(T a, U b)
{ return a < 0 ? rp_std::gcd(T(-a), b) : b < 0 ? rp_std::gcd(a, U(-b)) : b ? rp_std::gcd(b, U(a % b)) : a; }
template <class T, class U> constexpr common_type_t<T, U> lcm(T a, U b)
{ return a < 0 ? rp_std::lcm(T(-a), b) : b < 0 ? rp_std::lcm(a, U(-b)) : a && b ? a / rp_std::gcd(a, b) * b : 0; }
template <class To, class From> constexpr To bit_cast(const From &from) { return __builtin_bit_cast(To, from); }

template <class T, class U> struct pair {
    T first;
    U second;
    constexpr pair() : first(), second() {}
    constexpr pair(const T &a, const U &b) : first(a), second(b) {}
};
template <class T, class U> constexpr pair<T, U> make_pair(T a, U b) { return {a, b}; }

/* For a program to specialise. */
template <class T> struct tuple_size;
template <size_t Index, class T> struct tuple_element;

template <class T> class reference_wrapper {
    T *address;

public:
    using type = T;
    constexpr reference_wrapper(T &value) : address(&value) {}
    constexpr operator T &() const { return *address; }
    constexpr T &get() const { return *address; }
};

template <class T, size_t N> struct array {
    using value_type = T;
    T items[N];
    constexpr size_t size() const { return N; }
    RP_CONSTEXPR void fill(const T &value) { for (T &item : items) item = value; }
#define RP_ARRAY_ACCESS(qualifier) \
    RP_CONSTEXPR qualifier T &operator[](size_t index) qualifier { return items[index]; } \
    RP_CONSTEXPR qualifier T &front() qualifier { return items[0]; } \
    RP_CONSTEXPR qualifier T &back() qualifier { return items[N - 1]; } \
    RP_CONSTEXPR qualifier T *data() qualifier { return items; } \
    RP_CONSTEXPR qualifier T *begin() qualifier { return items; } \
    RP_CONSTEXPR qualifier T *end() qualifier { return items + N; }
    RP_ARRAY_ACCESS() RP_ARRAY_ACCESS(const)
};

template <class T, T... Values> struct integer_sequence { static constexpr size_t size() { return sizeof...(Values); } };
template <size_t... Values> using index_sequence = integer_sequence<size_t, Values...>;
template <class T, size_t Left, T... Values> struct counting : counting<T, Left - 1, T(Left - 1), Values...> {};
template <class T, T... Values> struct counting<T, 0, Values...> : type_identity<integer_sequence<T, Values...>> {};
template <class T, T Count> using make_integer_sequence = typename counting<T, Count>::type;
template <size_t Count> using make_index_sequence = make_integer_sequence<size_t, Count>;

#define RP_FUNCTOR(name, op, Result) \
    template <class T = void> struct name { constexpr Result operator()(const T &a, const T &b) const { return a op b; } }; \
    template <> struct name<void> { \
        template <class T, class U> constexpr auto operator()(const T &a, const U &b) const -> decltype(a op b) { return a op b; } \
    };
RP_FUNCTOR(plus, +, T) RP_FUNCTOR(minus, -, T) RP_FUNCTOR(multiplies, *, T) RP_FUNCTOR(divides, /, T)
RP_FUNCTOR(bit_and, &, T) RP_FUNCTOR(bit_or, |, T) RP_FUNCTOR(bit_xor, ^, T)
RP_FUNCTOR(less, <, bool) RP_FUNCTOR(greater, >, bool) RP_FUNCTOR(less_equal, <=, bool)
RP_FUNCTOR(greater_equal, >=, bool) RP_FUNCTOR(equal_to, ==, bool)
RP_FUNCTOR(logical_and, &&, bool) RP_FUNCTOR(logical_or, ||, bool)

using ::abs; using ::labs; using ::llabs; using ::frexp; using ::modf; using ::ldexp; using ::scalbn;
using ::fma; using ::fmaf;
#define RP_CLASSIFIER(name) using ::name;
#define RP_MATH_1(name) using ::name; using ::name##f;
#define RP_MATH_2 RP_MATH_1
RP_MATH_FUNCTIONS
} // namespace rp_std
// clang-format on
