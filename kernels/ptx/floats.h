/* PTX's floats and conversions. The 16-bit ones work in double and round once. An approximate
 * instruction gives the ordinary function's result, as the fast intrinsics do. */
#pragma once

#include <reprise/fp8/formats.h>
#include <reprise/narrow.h>
#include <reprise/ptx/integers.h>

namespace reprise::ptx
{

template <class M>
constexpr int rounding = M::has(dot_rz, dot_rzi)   ? FE_TOWARDZERO
                         : M::has(dot_rm, dot_rmi) ? FE_DOWNWARD
                         : M::has(dot_rp, dot_rpi) ? FE_UPWARD
                                                   : FE_TONEAREST;

template <class T> constexpr u64 sign_bit = 1ull << (width<T> - 1);
template <class T> constexpr int fraction_bits = T::fraction;
template <> constexpr int fraction_bits<f32> = 23;
template <> constexpr int fraction_bits<f64> = 52;
template <class T>
constexpr u64 exponent_mask = (sign_bit<T> - 1) >> fraction_bits<T> << fraction_bits<T>;

RP_PTX T flushed(T x)
{
    if constexpr (M::has(dot_ftz) && !is<T, f64>)
        if (!(raw(x) & exponent_mask<T>)) return as<T>(raw(x) & sign_bit<T>);
    return x;
}

/* As a float, or as a double if it is one. */
template <class T> RP_INLINE auto decoded(T x)
{
    if constexpr (sizeof(T) == 1)
        return byte_format<T::fraction, false>::decode(x.bits);
    else if constexpr (sizeof(T) == 2)
        return narrow_format<T::fraction>::decode(x.bits);
    else
        return x;
}

/* It mends the nearest float, since hiprtc has no mode to set. */
template <int Mode> RP_INLINE f32 rounded_to_float(f64 x)
{
    const f32 near = f32(x);
    if (Mode == FE_TONEAREST || near == x) return near;
    const bool outwards = Mode == (x < 0 ? FE_DOWNWARD : FE_UPWARD),
               went_outwards = fabs(near) > fabs(x);
    return as<f32>(raw(near) + outwards - went_outwards);
}

template <class M, class T, class Real> RP_INLINE T encoded(Real x)
{
    if constexpr (M::has(dot_sat)) x = Real(clamped_to_unit(x));
    if constexpr (M::has(dot_relu)) x = Real(rectified(x));
    if constexpr (sizeof(T) == 1) {
        return {byte_format<T::fraction, false>::encode(x, true)};
    } else if constexpr (sizeof(T) == 2) {
        const u16 bits = narrow_format<T::fraction>::template encode<rounding<M>>(x);
        return {u16(bits - (M::has(dot_satfinite) && (bits & 0x7fff) == exponent_mask<T>))};
    } else if constexpr (is<T, f32>) {
        return x != x          ? as<f32>(0x7fffffff)
               : is<Real, f32> ? f32(x)
                               : rounded_to_float<rounding<M>>(x);
    } else {
        return x;
    }
}

/* A result is flushed if it would be subnormal when rounded to full precision, though as a
 * subnormal it may have been rounded up to the least normal number. `exact` gives it as a double.
 */
template <class M, class T, class Exact> RP_INLINE T flushed_result(T x, Exact exact)
{
    if constexpr (M::has(dot_ftz) && !is<T, f64>) {
        constexpr u64 least_normal = 1ull << fraction_bits<T>;
        if ((raw(x) & ~sign_bit<T>) == least_normal &&
            (raw(encoded<M, T>(2 * exact())) & ~sign_bit<T>) < 2 * least_normal)
            return as<T>(raw(x) & sign_bit<T>);
    }
    return flushed<M>(x);
}

/* `operation` takes floats, or doubles for all the other types. */
template <class M, class T, class Operation, class... More>
RP_INLINE T calculate(Operation operation, T a, More... more)
{
    if constexpr (is_two<T>) {
        return {calculate<M>(operation, a.low, more.low...),
                calculate<M>(operation, a.high, more.high...)};
    } else {
        using Real = typename std::conditional<is<T, f32>, f32, f64>::type;
        auto run = [&](auto... x) {
#ifdef RP_WAVE
            return with_rounding<rounding<M>>(operation, x...);
#else
            return unfused(operation(unfused(x)...));
#endif
        };
        return flushed_result<M>(
            encoded<M, T>(run(Real(floats<M, T>::value(a)), Real(floats<M, T>::value(more))...)),
            [&] {
                return operation(f64(floats<M, T>::value(a)), f64(floats<M, T>::value(more))...);
            });
    }
}

RP_PTX T extreme(T a, T b, bool is_maximum)
{
    const bool is_negative = !__builtin_signbit(a) != !__builtin_signbit(b);
    if (M::has(dot_xorsign)) a = fabs(a), b = fabs(b);
    if (M::has(dot_NaN) && (a != a || b != b)) return a + b;
    const T found = is_maximum ? greater(a, b) : lesser(a, b);
    return M::has(dot_xorsign) && is_negative ? -found : found;
}

/* The quick division multiplies by a reciprocal, which is zero for the largest divisors. */
RP_PTX T quotient(T a, T b)
{
    return M::has(dot_approx) && fabs(b) > 0x1p126f ? a * (0 / b) : a / b;
}

// clang-format off
template <class M, class T> struct floats {
    static RP_INLINE auto value(T a) { return decoded(flushed<M>(a)); }
    static RP_INLINE T add(T a, T b) { return calculate<M>([](auto x, auto y) { return x + y; }, a, b); }
    static RP_INLINE T sub(T a, T b) { return calculate<M>([](auto x, auto y) { return x - y; }, a, b); }
    static RP_INLINE T mul(T a, T b) { return calculate<M>([](auto x, auto y) { return x * y; }, a, b); }
    static RP_INLINE T div(T a, T b) { return calculate<M>([](auto x, auto y) { return quotient<M>(x, y); }, a, b); }
    static RP_INLINE T min(T a, T b) { return calculate<M>([](auto x, auto y) { return extreme<M>(x, y, false); }, a, b); }
    static RP_INLINE T max(T a, T b) { return calculate<M>([](auto x, auto y) { return extreme<M>(x, y, true); }, a, b); }
    static RP_INLINE T neg(T a) { return calculate<M>([](auto x) { return -x; }, a); }
    static RP_INLINE T abs(T a) { return calculate<M>([](auto x) { return fabs(x); }, a); }
};

#ifdef RP_WAVE
#define RP_QUICK(name) __##name##f
#else
#define RP_QUICK(name) name##f
#endif
#define RP_PTX_FUNCTION(name, result) \
    RP_PTX T name(T a) { return calculate<M>([](auto x) { return decltype(x)(result); }, a); }
RP_PTX_FUNCTION(rcp, 1 / x) RP_PTX_FUNCTION(sqrt, ::sqrt(f64(x))) RP_PTX_FUNCTION(rsqrt, rsqrtf(x))
RP_PTX_FUNCTION(ex2, RP_QUICK(exp2)(f32(x))) RP_PTX_FUNCTION(lg2, RP_QUICK(log2)(x))
RP_PTX_FUNCTION(sin, RP_QUICK(sin)(x)) RP_PTX_FUNCTION(cos, RP_QUICK(cos)(x))
RP_PTX_FUNCTION(tanh, RP_QUICK(tanh)(f32(x)))
    // clang-format on

    RP_PTX T fma(T a, T b, T c)
{
    auto fused = [](auto x, auto y, auto z) {
        if constexpr (is<T, f64>)
            return __builtin_fma(x, y, z);
        else if constexpr (is<decltype(x), f32>)
            return __builtin_fmaf(x, y, z);
        else
            return widened_fma(x, y, z);
    };
    return calculate<M>(fused, a, b, c);
}

/* The 16-bit operands are made floats first, which is exact. */
// clang-format off
template <class M, class T, class U> RP_INLINE T add_mixed(U a, T b) { return add<M, T>(decoded(a), b); }
template <class M, class T, class U> RP_INLINE T sub_mixed(U a, T b) { return sub<M, T>(decoded(a), b); }
template <class M, class T, class U> RP_INLINE T fma_mixed(U a, U b, T c) { return fma<M, T>(decoded(a), decoded(b), c); }
// clang-format on

RP_PTX T copysign(T sign, T size)
{
    return as<T>((raw(sign) & sign_bit<T>) | (raw(size) & ~sign_bit<T>));
}

/* Zero counts as normal. */
RP_PTX bool testp(T a)
{
    const u64 size = raw(a) & ~sign_bit<T>;
    if (size > exponent_mask<T>) return M::has(dot_notanumber);
    if (size == exponent_mask<T>) return M::has(dot_infinite, dot_number);
    return M::has(dot_finite, dot_number,
                  size && !(size & exponent_mask<T>) ? dot_subnormal : dot_normal);
}

template <class M, class To, class T> RP_INLINE u32 set_each(T a, T b)
{
    const u32 truth = is<To, f16x2> ? 0x3c00 : is<To, bf16x2> ? 0x3f80 : 0xffff;
    return holds<M>(a.low, b.low) * truth | holds<M>(a.high, b.high) * truth << 16;
}

/* In a conversion, .ftz concerns f32 alone. */
RP_PTX T flushed_float(T x)
{
    if constexpr (is<T, f32>) x = flushed<M>(x);
    return x;
}

/* With its sign and the top of its payload. */
template <class To> RP_INLINE To narrowed_nan(f64 x)
{
    const u64 payload =
        (raw(x) & ones(52)) >> (52 - fraction_bits<To>) | 1ull << (fraction_bits<To> - 1);
    return as<To>((raw(x) >> 63) * sign_bit<To> | exponent_mask<To> | payload);
}

template <class M, class To, class From> RP_INLINE To cvt(From from)
{
    auto x = decoded(is<To, f16> ? from : flushed_float<M>(from));
    if constexpr ((is<From, bf16> || is<From, f32>)&&is<To, f32> && is<M, with<>>) return x;
    if constexpr (is<From, f64> && !M::has(dot_sat))
        if (x != x) return narrowed_nan<To>(x);
    if constexpr (M::has(dot_rni, dot_rzi, dot_rmi, dot_rpi))
        x = M::has(dot_rni)   ? rint(x)
            : M::has(dot_rzi) ? trunc(x)
            : M::has(dot_rmi) ? floor(x)
                              : ceil(x);
    if constexpr (is<To, f32>)
        return flushed_result<M>(encoded<M, To>(x), [x] { return f64(x); });
    else
        return encoded<M, To>(x);
}

template <class M, class To, class From> RP_INLINE To cvt_to_integer(From x)
{
    return round_to<rounding<M>, To>(decoded(flushed_float<M>(x)));
}

template <class M, class To, class From> RP_INLINE To cvt_from_integer(From x)
{
    return encoded<M, To>(is<To, f64> ? f64(x) : widened(x));
}

template <class M, class To, class From> RP_INLINE To cvt_two(From high, From low)
{
    return {cvt<M, decltype(To::low)>(low), cvt<M, decltype(To::low)>(high)};
}

template <class M, class To, class From> RP_INLINE To cvt_each(From both)
{
    return cvt_two<M, To>(both.high, both.low);
}

template <class M, class, class> RP_INLINE u32 cvt_to_tf32(f32 x)
{
    constexpr u32 lost = 0x1fff;
    const u32 bits = bits_of(x);
    if (x != x) return M::has(dot_rna) ? bits & ~lost : 0x7fffffff & ~lost;
    const u32 half = M::has(dot_rz) ? 0 : M::has(dot_rna) ? 0x1000 : 0xfff + (bits >> 13 & 1);
    return (bits + half) & ~lost;
}

} // namespace reprise::ptx
