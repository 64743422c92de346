/* What the 16-bit floats have in common on the host: their types and operators. */
#pragma once

#include <reprise/host/language.h>

namespace reprise
{

#if RP_STRICT
/* The processor's rounding mode does not reach these types, so noise is made another way. */
RP_UNWATCHED static int narrow_error(u64 bits)
{
    static int (*error)(u64);
    if (!error) error = reinterpret_cast<int (*)(u64)>(rp_link.look_up("narrow error"));
    return error(bits);
}
#endif

template <class T>
using if_number = only_if<std::is_arithmetic<T>::value || std::is_enum<T>::value>;
template <class T>
using if_integer = only_if<std::is_integral<T>::value && !std::is_same<T, bool>::value>;

} // namespace reprise

#include <reprise/narrow.h>

// clang-format off
#define RP_NARROW_TYPES(H, H2, fraction) \
    struct alignas(2) H##_raw { unsigned short x; }; \
    struct alignas(4) H2##_raw { unsigned short x, y; }; \
    struct alignas(2) H { \
        using format = reprise::narrow_format<fraction>; \
        unsigned short __x; \
        H() = default; \
        constexpr H(const H##_raw &raw) : __x(raw.x) {} \
        template <class T, reprise::if_number<T> = 0> \
        RP_INLINE H(T x) : __x(format::encode<FE_TONEAREST>(reprise::widened(+x))) {} \
        template <class Other, class = typename Other::format> \
        RP_INLINE explicit H(Other x) : H(float(x)) {} \
        template <class Raw, reprise::only_if<std::is_same<Raw, H##_raw>::value> = 0> \
        RP_INLINE void operator=(const Raw &raw) volatile { __x = raw.x; } \
        RP_INLINE operator H##_raw() const volatile { return {__x}; } \
        RP_INLINE operator H##_raw() const { return {__x}; } \
        RP_INLINE operator float() const { return format::decode(__x); } \
        template <class T, reprise::if_integer<T> = 0> \
        RP_INLINE operator T() const { return reprise::saturate_to<T>(format::decode(__x)); } \
    }; \
    struct alignas(4) H2 { \
        H x, y; \
        H2() = default; \
        constexpr H2(const H &low, const H &high) : x(low), y(high) {} \
        constexpr H2(const H2##_raw &raw) : x(H##_raw{raw.x}), y(H##_raw{raw.y}) {} \
        RP_INLINE operator H2##_raw() const { return {x.__x, y.__x}; } \
    };

#define RP_NARROW_OPERATOR(T, op, function) \
    RP_OVERRIDABLE T operator op(const T &a, const T &b) { return function(a, b); } \
    RP_OVERRIDABLE T &operator op##=(T &a, const T &b) { return a = function(a, b); }
#define RP_NARROW_STEP(T, op, function, one) \
    RP_OVERRIDABLE T &operator op(T &a) { return a = function(a, one); } \
    RP_OVERRIDABLE T operator op(T &a, int) { const T old = a; return op a, old; }
#define RP_NARROW_RELATION(T, op, function) \
    RP_OVERRIDABLE bool operator op(const T &a, const T &b) { return function(a, b); }
#define RP_NARROW_OPERATORS(T, n, b, divide, one) \
    RP_NARROW_OPERATOR(T, +, __hadd##n) RP_NARROW_OPERATOR(T, -, __hsub##n) \
    RP_NARROW_OPERATOR(T, *, __hmul##n) RP_NARROW_OPERATOR(T, /, divide) \
    RP_NARROW_STEP(T, ++, __hadd##n, one) RP_NARROW_STEP(T, --, __hsub##n, one) \
    RP_NARROW_RELATION(T, ==, __h##b##eq##n) RP_NARROW_RELATION(T, !=, __h##b##neu##n) \
    RP_NARROW_RELATION(T, <, __h##b##lt##n) RP_NARROW_RELATION(T, <=, __h##b##le##n) \
    RP_NARROW_RELATION(T, >, __h##b##gt##n) RP_NARROW_RELATION(T, >=, __h##b##ge##n) \
    RP_OVERRIDABLE T operator+(const T &a) { return a; } \
    RP_OVERRIDABLE T operator-(const T &a) { return __hneg##n(a); }

#define RP_NARROW_FLOAT(H, H2, h, fraction) \
    RP_NARROW_TYPES(H, H2, fraction) \
    RP_NARROW_FUNCTIONS(H, H2, h, fraction) \
    RP_NARROW_OPERATORS(H, , , __hdiv, H(1)) \
    RP_NARROW_OPERATORS(H2, 2, b, __h2div, H2(1, 1))
// clang-format on
