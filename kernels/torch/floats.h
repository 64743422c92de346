/* PyTorch's floats of 16 and 8 bits. They compute in float. A result is rounded to the narrow type
 * unless the other operand is a float or a double; an integer operand is rounded to it first. */
#pragma once

#include <reprise/fp8/formats.h>
#include <reprise/torch/namespaces.h>

// clang-format off
#define RP_TORCH_MIXED(T, op, Other, Result, Operand) \
    RP_INLINE Result operator op(T a, Other b) { return Result(a) op Operand(b); } \
    RP_INLINE Result operator op(Other a, T b) { return Operand(a) op Result(b); }
#define RP_TORCH_OPERATOR(T, op) \
    RP_INLINE T operator op(const T &a, const T &b) { return float(a) op float(b); } \
    RP_INLINE T &operator op##=(T &a, const T &b) { return a = a op b; } \
    RP_INLINE float &operator op##=(float &a, const T &b) { return a op##= float(b); } \
    RP_TORCH_MIXED(T, op, float, float, float) RP_TORCH_MIXED(T, op, double, double, double) \
    RP_TORCH_MIXED(T, op, int, T, T) RP_TORCH_MIXED(T, op, long, T, T)

/* `encoded` is over the float `value`, and `decoded` over the bits `x`. */
#define RP_TORCH_FLOAT(T, Bits, encoded, decoded, ...) \
    struct T { \
        Bits x; \
        struct from_bits_t {}; \
        static constexpr from_bits_t from_bits() { return {}; } \
        T() = default; \
        constexpr T(Bits bits, from_bits_t) : x(bits) {} \
        RP_INLINE T(float value) : x(encoded) {} \
        RP_INLINE operator float() const { return decoded; } \
        __VA_ARGS__ \
    }; \
    RP_INLINE T operator-(const T &a) { return -float(a); } \
    RP_TORCH_OPERATOR(T, +) RP_TORCH_OPERATOR(T, -) RP_TORCH_OPERATOR(T, *) RP_TORCH_OPERATOR(T, /)
#define RP_TORCH_FLOAT8(T, format, saturate) \
    RP_TORCH_FLOAT(T, unsigned char, reprise::format::encode(value, saturate), reprise::format::decode(x), \
        RP_INLINE bool isnan() const { return float(*this) != float(*this); } \
        RP_INLINE bool isinf() const { return reprise::format::has_infinity && (x & 0x7f) == 0x7c; })

/* PyTorch's builds switch off the operators of __half, which would compete with those of float. */
#define RP_TORCH_RELATION(op) \
    RP_INLINE bool operator op(const Half &a, const Half &b) { return float(a) op float(b); } \
    template <class T, reprise::only_if<RP_STD::is_arithmetic<T>::value> = 0> \
    RP_INLINE bool operator op(const Half &a, T b) { return float(a) op b; } \
    template <class T, reprise::only_if<RP_STD::is_arithmetic<T>::value> = 0> \
    RP_INLINE bool operator op(T a, const Half &b) { return a op float(b); }

namespace c10
{

RP_TORCH_FLOAT(Half, unsigned short, __half_as_ushort(__float2half(value)), __half2float(__ushort_as_half(x)),
    RP_INLINE Half(const __half &value) : x(__half_as_ushort(value)) {}
    RP_INLINE operator __half() const { return __ushort_as_half(x); })
RP_TORCH_RELATION(==) RP_TORCH_RELATION(!=) RP_TORCH_RELATION(<) RP_TORCH_RELATION(<=)
RP_TORCH_RELATION(>) RP_TORCH_RELATION(>=)

RP_TORCH_FLOAT(BFloat16, unsigned short, __bfloat16_as_ushort(__float2bfloat16(value)), __bfloat162float(__ushort_as_bfloat16(x)),
    RP_INLINE BFloat16(const __nv_bfloat16 &value) : x(__bfloat16_as_ushort(value)) {}
    explicit RP_INLINE operator __nv_bfloat16() const { return __ushort_as_bfloat16(x); })

RP_INLINE Half __ldg(const Half *from) { return *from; }
RP_INLINE BFloat16 __ldg(const BFloat16 *from) { return *from; }

RP_TORCH_FLOAT8(Float8_e4m3fn, e4m3, true)
RP_TORCH_FLOAT8(Float8_e5m2, e5m2, false)
RP_TORCH_FLOAT8(Float8_e4m3fnuz, e4m3_fnuz, false)
RP_TORCH_FLOAT8(Float8_e5m2fnuz, e5m2_fnuz, false)

} // namespace c10

#define RP_TORCH_LIMIT(T, name, bits) \
    static constexpr c10::T name() { return c10::T(bits, c10::T::from_bits()); }
#define RP_TORCH_LIMITS(T, precision, infinite, least, most, step, nan, ...) \
    template <> struct numeric_limits<c10::T> { \
        static constexpr bool is_specialized = true, is_signed = true, is_integer = false, is_exact = false; \
        static constexpr bool has_infinity = infinite, has_quiet_NaN = true; \
        static constexpr int radix = 2, digits = precision; \
        RP_TORCH_LIMIT(T, min, least) RP_TORCH_LIMIT(T, max, most) \
        RP_TORCH_LIMIT(T, lowest, most | 1 << (8 * sizeof(c10::T) - 1)) \
        RP_TORCH_LIMIT(T, epsilon, step) RP_TORCH_LIMIT(T, quiet_NaN, nan) RP_TORCH_LIMIT(T, denorm_min, 1) \
        __VA_ARGS__ \
    };

namespace RP_STD
{

RP_TORCH_LIMITS(Half, 11, true, 0x0400, 0x7bff, 0x1400, 0x7e00, RP_TORCH_LIMIT(Half, infinity, 0x7c00))
RP_TORCH_LIMITS(BFloat16, 8, true, 0x0080, 0x7f7f, 0x3c00, 0x7fc0, RP_TORCH_LIMIT(BFloat16, infinity, 0x7f80))
RP_TORCH_LIMITS(Float8_e4m3fn, 4, false, 0x08, 0x7e, 0x20, 0x7f, )
RP_TORCH_LIMITS(Float8_e5m2, 3, true, 0x04, 0x7b, 0x34, 0x7f, RP_TORCH_LIMIT(Float8_e5m2, infinity, 0x7c))
RP_TORCH_LIMITS(Float8_e4m3fnuz, 4, false, 0x08, 0x7f, 0x28, 0x80, RP_TORCH_LIMIT(Float8_e4m3fnuz, infinity, 0x80))
RP_TORCH_LIMITS(Float8_e5m2fnuz, 3, false, 0x04, 0x7f, 0x34, 0x80, RP_TORCH_LIMIT(Float8_e5m2fnuz, infinity, 0x80))

} // namespace RP_STD
// clang-format on
