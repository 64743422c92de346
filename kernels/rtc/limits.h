/* std::numeric_limits. */
#pragma once

#include <reprise/rtc/traits.h>

namespace rp_std
{
// clang-format off
template <class T> struct numeric_limits {
    static constexpr bool is_specialized = false;
};
template <class T> struct numeric_limits<const T> : numeric_limits<T> {};

template <class T> struct integer_limits {
    static constexpr bool is_specialized = true, is_integer = true, is_exact = true, is_iec559 = false;
    static constexpr bool is_signed = rp_std::is_signed<T>::value, has_infinity = false, has_quiet_NaN = false;
    static constexpr int radix = 2, digits = sizeof(T) * 8 - is_signed, digits10 = digits * 301 / 1000;
    static constexpr T max() noexcept { return T(~0ULL >> (64 - digits)); }
    static constexpr T min() noexcept { return T(~max()); }
    static constexpr T lowest() noexcept { return min(); }
    static constexpr T epsilon() noexcept { return 0; }
    static constexpr T infinity() noexcept { return 0; }
    static constexpr T quiet_NaN() noexcept { return 0; }
};
#define RP_INTEGER_LIMITS(T) \
    template <> struct numeric_limits<signed T> : integer_limits<signed T> {}; \
    template <> struct numeric_limits<unsigned T> : integer_limits<unsigned T> {};
RP_INTEGER_LIMITS(char) RP_INTEGER_LIMITS(short) RP_INTEGER_LIMITS(int) RP_INTEGER_LIMITS(long)
RP_INTEGER_LIMITS(long long)
template <> struct numeric_limits<char> : integer_limits<char> {};

#define RP_REAL_LIMITS(T, f, bits, exponent, least, most, step, tiniest) \
    template <> struct numeric_limits<T> { \
        static constexpr bool is_specialized = true, is_integer = false, is_exact = false, is_iec559 = true; \
        static constexpr bool is_signed = true, has_infinity = true, has_quiet_NaN = true; \
        static constexpr int radix = 2, digits = bits, digits10 = (bits - 1) * 301 / 1000; \
        static constexpr int max_exponent = exponent, min_exponent = 3 - exponent; \
        static constexpr T min() noexcept { return least; } \
        static constexpr T max() noexcept { return most; } \
        static constexpr T lowest() noexcept { return -most; } \
        static constexpr T epsilon() noexcept { return step; } \
        static constexpr T denorm_min() noexcept { return tiniest; } \
        static constexpr T infinity() noexcept { return __builtin_huge_val##f(); } \
        static constexpr T quiet_NaN() noexcept { return __builtin_nan##f(""); } \
    };
RP_REAL_LIMITS(float, f, 24, 128, 1.17549435e-38F, 3.40282347e+38F, 1.1920929e-7F, 1.40129846e-45F)
RP_REAL_LIMITS(double, , 53, 1024, 2.2250738585072014e-308, 1.7976931348623157e+308,
               2.220446049250313e-16, 4.9406564584124654e-324)
// clang-format on
} // namespace rp_std
