/* The functions of the 16-bit floats, for the host and hiprtc. Each works in double and rounds
 * once, so that it needs nothing of the processor or the compiler. */
#pragma once

namespace reprise
{

/* A sign, an exponent, and `Fraction` bits. */
template <int Fraction> struct narrow_format {
    static constexpr int bias = (1 << (14 - Fraction)) - 1;
    static constexpr unsigned infinity = 0x7fff >> Fraction << Fraction, not_a_number = 0x7fff;

    static RP_INLINE float decode(unsigned bits)
    {
        if (Fraction == 7) return same_bits<float>(bits << 16);
        const unsigned magnitude = bits & 0x7fff;
        const unsigned moved = magnitude << (23 - Fraction);
        const unsigned wide = magnitude >= infinity   ? moved | 0x7f800000
                              : magnitude >> Fraction ? moved + ((127 - bias) << 23)
                                                      : bits_of(int(magnitude) * 0x1p-24f);
        return same_bits<float>(wide | (bits & 0x8000) << 16);
    }

    template <int Mode> static __device__ inline unsigned short encode(double x)
    {
        const u64 magnitude = bits_of(x) << 1 >> 1, double_infinity = 0x7ffull << 52;
        const unsigned sign = unsigned(bits_of(x) >> 48) & 0x8000;
        if (magnitude > double_infinity) return not_a_number;
        if (magnitude == double_infinity) return sign | infinity;
        if (magnitude == 0) return sign;

        const int exponent = int(magnitude >> 52) - 1023 + bias;
        const int shift = exponent > 0 ? 52 - Fraction : minimum(53 - Fraction - exponent, 63);
        const u64 significand = magnitude << 12 >> 12 | 1ull << 52;
        const u64 lost = significand << (64 - shift);
        unsigned kept = unsigned(significand >> shift) + (maximum(exponent - 1, 0) << Fraction);

        const bool outwards = Mode == (sign ? FE_DOWNWARD : FE_UPWARD);
        kept += Mode == FE_TONEAREST ? (lost | (kept & 1)) > 1ull << 63 : outwards && lost;
#if RP_STRICT
        if (Mode == FE_TONEAREST && lost) kept = maximum(int(kept) + narrow_error(magnitude), 0);
#endif
        return sign | minimum(kept, Mode == FE_TONEAREST || outwards ? infinity : infinity - 1);
    }
};

/* A double that rounds to 16 bits as `x` would. The bits that it cannot hold leave a trace. */
template <class T, only_if<std::is_floating_point<T>::value || sizeof(T) < 8> = 0>
RP_INLINE double widened(T x)
{
    return double(x);
}

template <class T, only_if<std::is_integral<T>::value && sizeof(T) == 8> = 0>
RP_INLINE double widened(T x)
{
    u64 magnitude = x < 0 ? -u64(x) : u64(x);
    if (magnitude >> 53) magnitude = (magnitude | ((magnitude & 0x7ff) + 0x7ff)) & ~0x7ffull;
    return x < 0 ? -double(magnitude) : double(magnitude);
}

/* The same for a * b + c, where the product is exact. */
__device__ inline double widened_fma(double a, double b, double c)
{
    const double product = unfused(a * b), sum = unfused(product + c);
    const double part = unfused(sum - product);
    const double error = unfused(product - unfused(sum - part)) + unfused(c - part);
    if (!(error < 0 || error > 0)) return sum;
    return same_bits<double>((bits_of(sum) - ((error < 0) != (sum < 0))) | 1);
}

RP_INLINE double clamped_to_unit(double x)
{
    return x > 0 ? (x < 1 ? x : 1) : 0;
}

RP_INLINE double rectified(double x)
{
    return x <= 0 ? 0 : x;
}

RP_INLINE double unless_unordered(double a, double b, double result)
{
    return __builtin_isunordered(a, b) ? __builtin_nan("") : result;
}

} // namespace reprise

#ifndef RP_LOW
#define RP_LOW(pair) pair.x
#define RP_HIGH(pair) pair.y
#endif

/* Below, `H` is a 16-bit type and `H2` a pair of them; `h` is the type's name within functions'. A
 * function's name in brackets keeps a call from finding HIP's namesake by its arguments. */
// clang-format off
#define RP_NARROW_ROUNDED(suffix, mode, name, H, From) \
    template <int Mode = mode> RP_INLINE H name##_##suffix(From x) \
    { return reprise::same_bits<H>(H##_format::encode<Mode>(reprise::widened(x))); }
#define RP_NARROW_TO_INTEGER(suffix, mode, name, H, Integer) \
    template <int Mode = mode> RP_INLINE Integer name##_##suffix(H x) \
    { return reprise::round_to<Mode, Integer>(float(x)); }
#define RP_NARROW_INTEGER(H, h, integer, Integer) \
    RP_EACH_ROUNDING(RP_NARROW_ROUNDED, __##integer##2##h, H, Integer) \
    RP_EACH_ROUNDING(RP_NARROW_TO_INTEGER, __##h##2##integer, H, Integer)

#define RP_NARROW_CONVERSIONS(H, H2, h) \
    RP_NARROW_INTEGER(H, h, short, short) RP_NARROW_INTEGER(H, h, ushort, unsigned short) \
    RP_NARROW_INTEGER(H, h, int, int) RP_NARROW_INTEGER(H, h, uint, unsigned) \
    RP_NARROW_INTEGER(H, h, ll, long long) RP_NARROW_INTEGER(H, h, ull, unsigned long long) \
    RP_NARROW_TO_INTEGER(rz, FE_TOWARDZERO, __##h##2char, H, signed char) \
    RP_NARROW_TO_INTEGER(rz, FE_TOWARDZERO, __##h##2uchar, H, unsigned char) \
    RP_EACH_ROUNDING(RP_NARROW_ROUNDED, __float2##h, H, float) \
    RP_OVERRIDABLE H __float2##h(float x) { return x; } \
    RP_OVERRIDABLE H __double2##h(double x) { return x; } \
    RP_OVERRIDABLE float __##h##2float(H x) { return x; } \
    RP_OVERRIDABLE short __##h##_as_short(H x) { return reprise::bits_of(x); } \
    RP_OVERRIDABLE unsigned short __##h##_as_ushort(H x) { return reprise::bits_of(x); } \
    RP_OVERRIDABLE H __ushort_as_##h(unsigned short x) { return reprise::same_bits<H>(x); } \
    RP_OVERRIDABLE H __short_as_##h(short x) { return __ushort_as_##h(x); } \
    RP_OVERRIDABLE H2 make_##h##2(H low, H high) { return {low, high}; } \
    RP_OVERRIDABLE H2 __halves2##h##2(H low, H high) { return {low, high}; } \
    RP_OVERRIDABLE H2 __##h##2##h##2(H x) { return {x, x}; } \
    RP_OVERRIDABLE H2 __float2##h##2_rn(float x) { return {x, x}; } \
    RP_OVERRIDABLE H2 __floats2##h##2_rn(float low, float high) { return {low, high}; } \
    RP_OVERRIDABLE H2 __float22##h##2_rn(float2 a) { return {a.x, a.y}; } \
    RP_OVERRIDABLE float2 __##h##22float2(H2 a) { return {RP_LOW(a), RP_HIGH(a)}; } \
    RP_OVERRIDABLE H2 __lowhigh2highlow(H2 a) { return {RP_HIGH(a), RP_LOW(a)}; } \
    RP_NARROW_PART(H, H2, h, low, RP_LOW) RP_NARROW_PART(H, H2, h, high, RP_HIGH)
#define RP_NARROW_PART(H, H2, h, part, of) \
    RP_OVERRIDABLE float __##part##2float(H2 a) { return of(a); } \
    RP_OVERRIDABLE H __##part##2##h(H2 a) { return of(a); } \
    RP_OVERRIDABLE H2 __##part##2##h##2(H2 a) { return {of(a), of(a)}; } \
    RP_OVERRIDABLE H2 __##part##s2##h##2(H2 a, H2 b) { return {of(a), of(b)}; }

/* A function and its form for pairs. `result` is over the doubles a, b and c. */
#define RP_NARROW_1(H, H2, one, two, result) \
    RP_OVERRIDABLE H one(H x) { const double a = float(x); return result; } \
    RP_OVERRIDABLE H2 two(H2 a) { return {(one)(RP_LOW(a)), (one)(RP_HIGH(a))}; }
#define RP_NARROW_2(H, H2, one, two, result) \
    RP_OVERRIDABLE H one(H x, H y) { const double a = float(x), b = float(y); return result; } \
    RP_OVERRIDABLE H2 two(H2 a, H2 b) { return {(one)(RP_LOW(a), RP_LOW(b)), (one)(RP_HIGH(a), RP_HIGH(b))}; }
#define RP_NARROW_FMA(H, H2, suffix, then) \
    RP_OVERRIDABLE H __hfma##suffix(H a, H b, H c) \
    { return then(reprise::widened_fma(float(a), float(b), float(c))); } \
    RP_OVERRIDABLE H2 __hfma2##suffix(H2 a, H2 b, H2 c) \
    { return {(__hfma##suffix)(RP_LOW(a), RP_LOW(b), RP_LOW(c)), (__hfma##suffix)(RP_HIGH(a), RP_HIGH(b), RP_HIGH(c))}; }
#define RP_NARROW_BASIC(H, H2, name, op) \
    RP_NARROW_2(H, H2, name, name##2, a op b) \
    RP_NARROW_2(H, H2, name##_rn, name##2_rn, a op b) \
    RP_NARROW_2(H, H2, name##_sat, name##2_sat, reprise::clamped_to_unit(a op b))
#define RP_NARROW_EXTREME(H, H2, name, pick) \
    RP_NARROW_2(H, H2, name, name##2, pick(a, b)) \
    RP_NARROW_2(H, H2, name##_nan, name##2_nan, reprise::unless_unordered(a, b, pick(a, b)))
#define RP_NARROW_MATH(H, H2, name) RP_NARROW_1(H, H2, h##name, h2##name, name(a))

#define RP_NARROW_ARITHMETIC(H, H2) \
    RP_NARROW_BASIC(H, H2, __hadd, +) RP_NARROW_BASIC(H, H2, __hsub, -) RP_NARROW_BASIC(H, H2, __hmul, *) \
    RP_NARROW_2(H, H2, __hdiv, __h2div, a / b) \
    RP_NARROW_FMA(H, H2, , ) \
    RP_NARROW_FMA(H, H2, _sat, reprise::clamped_to_unit) RP_NARROW_FMA(H, H2, _relu, reprise::rectified) \
    RP_NARROW_EXTREME(H, H2, __hmin, reprise::lesser) RP_NARROW_EXTREME(H, H2, __hmax, reprise::greater) \
    RP_NARROW_1(H, H2, __hneg, __hneg2, -a) RP_NARROW_1(H, H2, __habs, __habs2, fabs(a)) \
    RP_NARROW_1(H, H2, hrcp, h2rcp, 1 / a) RP_NARROW_1(H, H2, htanh_approx, h2tanh_approx, tanh(a)) \
    RP_NARROW_MATH(H, H2, ceil) RP_NARROW_MATH(H, H2, floor) RP_NARROW_MATH(H, H2, rint) \
    RP_NARROW_MATH(H, H2, trunc) RP_NARROW_MATH(H, H2, sqrt) RP_NARROW_MATH(H, H2, rsqrt) \
    RP_NARROW_MATH(H, H2, sin) RP_NARROW_MATH(H, H2, cos) RP_NARROW_MATH(H, H2, tanh) \
    RP_NARROW_MATH(H, H2, exp) RP_NARROW_MATH(H, H2, exp2) RP_NARROW_MATH(H, H2, exp10) \
    RP_NARROW_MATH(H, H2, log) RP_NARROW_MATH(H, H2, log2) RP_NARROW_MATH(H, H2, log10) \
    RP_OVERRIDABLE H2 __hcmadd(H2 a, H2 b, H2 c) \
    { return {__hfma(__hneg(RP_HIGH(a)), RP_HIGH(b), __hfma(RP_LOW(a), RP_LOW(b), RP_LOW(c))), \
              __hfma(RP_HIGH(a), RP_LOW(b), __hfma(RP_LOW(a), RP_HIGH(b), RP_HIGH(c)))}; }

#define RP_NARROW_TEST(H, H2, name, result) \
    RP_OVERRIDABLE bool __h##name(H x, H y) { const float a = x, b = y; return result; } \
    RP_OVERRIDABLE H2 __h##name##2(H2 a, H2 b) \
    { return {(__h##name)(RP_LOW(a), RP_LOW(b)), (__h##name)(RP_HIGH(a), RP_HIGH(b))}; } \
    RP_OVERRIDABLE bool __hb##name##2(H2 a, H2 b) \
    { return (__h##name)(RP_LOW(a), RP_LOW(b)) && (__h##name)(RP_HIGH(a), RP_HIGH(b)); } \
    RP_OVERRIDABLE unsigned __h##name##2_mask(H2 a, H2 b) \
    { return (__h##name)(RP_LOW(a), RP_LOW(b)) * 0xffffu | (__h##name)(RP_HIGH(a), RP_HIGH(b)) * 0xffff0000u; }
/* A final u means "or unordered". */
#define RP_NARROW_ORDER(H, H2, name, result) \
    RP_NARROW_TEST(H, H2, name, result) \
    RP_NARROW_TEST(H, H2, name##u, result || __builtin_isunordered(a, b))
#define RP_NARROW_COMPARISONS(H, H2) \
    RP_NARROW_ORDER(H, H2, eq, a == b) RP_NARROW_ORDER(H, H2, ne, __builtin_islessgreater(a, b)) \
    RP_NARROW_ORDER(H, H2, lt, a < b) RP_NARROW_ORDER(H, H2, le, a <= b) \
    RP_NARROW_ORDER(H, H2, gt, a > b) RP_NARROW_ORDER(H, H2, ge, a >= b) \
    RP_OVERRIDABLE bool __hisnan(H a) { return (reprise::bits_of(a) & 0x7fffu) > H##_format::infinity; } \
    RP_OVERRIDABLE int __hisinf(H a) \
    { return (reprise::bits_of(a) & 0x7fffu) != H##_format::infinity ? 0 : reprise::bits_of(a) >> 15 ? -1 : 1; } \
    RP_OVERRIDABLE H2 __hisnan2(H2 a) { return {__hisnan(RP_LOW(a)), __hisnan(RP_HIGH(a))}; } \
    RP_OVERRIDABLE H2 __hisinf2(H2 a) { return {(__hisinf)(RP_LOW(a)) != 0, (__hisinf)(RP_HIGH(a)) != 0}; }

#define RP_NARROW_FUNCTIONS(H, H2, h, fraction) \
    using H##_format = reprise::narrow_format<fraction>; \
    RP_NARROW_CONVERSIONS(H, H2, h) \
    RP_NARROW_ARITHMETIC(H, H2) \
    RP_NARROW_COMPARISONS(H, H2)
// clang-format on
