/* Fast functions, arithmetic with a named rounding, and conversions. */
#pragma once

#include <reprise/host/language/math.h>

#include <fenv.h>

#include <reprise/rounding.h>

namespace reprise
{

/* Nothing crosses this: `x` is computed before it, and read again after it. */
template <class T> RP_INLINE T pinned(T x)
{
    __asm__ __volatile__("" : "+m"(x) : : "memory");
    return x;
}

template <int Mode, class Operation, class... Arguments>
RP_INLINE auto with_rounding(Operation operation, Arguments... arguments)
    -> decltype(operation(arguments...))
{
    if (Mode == FE_TONEAREST) return unfused(operation(unfused(arguments)...));
    auto settled = [&](Arguments... ready) {
        const int usual = fegetround();
        fesetround(Mode);
        auto result = pinned(operation(pinned(ready)...));
        fesetround(usual);
        return result;
    };
    return settled(pinned(arguments)...);
}

/* Through long double, which holds every source exactly. */
template <int Mode, class To, class From> RP_INLINE To convert(From x)
{
    if (Mode == FE_TONEAREST) return To(x);
    long double exact = pinned((long double)x);
    const int usual = fegetround();
    fesetround(Mode);
    To result = pinned(To(pinned(exact)));
    fesetround(usual);
    return result;
}

} // namespace reprise

// clang-format off
/* Templates, so that only those in use cost time to compile. */
#define RP_ARITHMETIC(suffix, mode, name, Real, form, result) \
    template <int Mode = mode> RP_INLINE Real name##_##suffix RP_PARAMETERS_##form(Real) \
    { \
        return reprise::with_rounding<Mode>([] RP_PARAMETERS_##form(Real) { return result; }, \
                                            RP_ARGUMENTS_##form); \
    }
#define RP_ARITHMETIC_OF(prefix, fused, Real) \
    RP_EACH_ROUNDING(RP_ARITHMETIC, prefix##add, Real, 2, a + b) \
    RP_EACH_ROUNDING(RP_ARITHMETIC, prefix##sub, Real, 2, a - b) \
    RP_EACH_ROUNDING(RP_ARITHMETIC, prefix##mul, Real, 2, a * b) \
    RP_EACH_ROUNDING(RP_ARITHMETIC, prefix##div, Real, 2, a / b) \
    RP_EACH_ROUNDING(RP_ARITHMETIC, prefix##rcp, Real, 1, 1 / a) \
    RP_EACH_ROUNDING(RP_ARITHMETIC, prefix##sqrt, Real, 1, std::sqrt(a)) \
    RP_EACH_ROUNDING(RP_ARITHMETIC, fused, Real, 3, std::fma(a, b, c))
RP_ARITHMETIC_OF(__f, __fmaf, float)
RP_ARITHMETIC_OF(__d, __fma, double)
RP_EACH_ROUNDING(RP_ARITHMETIC, __fmaf_ieee, float, 3, std::fma(a, b, c))

#define RP_INTEGER_CONVERSIONS(integer, Integer, Real) \
    RP_EACH_ROUNDING(RP_CONVERSION, __##Real##2##integer, round_to, Integer, Real) \
    RP_EACH_ROUNDING(RP_CONVERSION, __##integer##2##Real, convert, Real, Integer)
#define RP_CONVERSIONS_OF(Real) \
    RP_INTEGER_CONVERSIONS(int, int, Real) \
    RP_INTEGER_CONVERSIONS(uint, unsigned, Real) \
    RP_INTEGER_CONVERSIONS(ll, long long, Real) \
    RP_INTEGER_CONVERSIONS(ull, unsigned long long, Real)
RP_CONVERSIONS_OF(float)
RP_CONVERSIONS_OF(double)
RP_EACH_ROUNDING(RP_CONVERSION, __double2float, convert, float, double)

RP_INLINE int __float_as_int(float x) { return __builtin_bit_cast(int, x); }
RP_INLINE unsigned __float_as_uint(float x) { return __builtin_bit_cast(unsigned, x); }
RP_INLINE float __int_as_float(int x) { return __builtin_bit_cast(float, x); }
RP_INLINE float __uint_as_float(unsigned x) { return __builtin_bit_cast(float, x); }
RP_INLINE long long __double_as_longlong(double x) { return __builtin_bit_cast(long long, x); }
RP_INLINE double __longlong_as_double(long long x) { return __builtin_bit_cast(double, x); }
RP_INLINE int __double2hiint(double x) { return int(__double_as_longlong(x) >> 32); }
RP_INLINE int __double2loint(double x) { return int(__double_as_longlong(x)); }
RP_INLINE double __hiloint2double(int high, int low)
{
    return __builtin_bit_cast(double, (unsigned long long)high << 32 | unsigned(low));
}

/* The fast functions are the ordinary ones: a GPU's own error is then all of the difference. */
RP_INLINE float __saturatef(float x) { return x > 0 ? (x < 1 ? x : 1) : 0; }
RP_INLINE float __fdividef(float a, float b) { return a / b; }
RP_INLINE float __frsqrt_rn(float x) { return float(1 / __builtin_sqrt(x)); }
/* The C library declares these names too, for functions that it does not export. */
#if RP_STRICT && !RP_FAST_MATH
#define RP_FAST_RESULT(name, ...) \
    static void *cache; return reprise::correctly_rounded<float, true>(cache, #name, __VA_ARGS__)
#else
#define RP_FAST_RESULT(name, ...) return name##f(__VA_ARGS__)
#endif
#define RP_FAST(name, form) \
    extern "C" RP_INLINE float __##name##f RP_PARAMETERS_##form(float) noexcept \
    { RP_FAST_RESULT(name, RP_ARGUMENTS_##form); }
RP_FAST(sin, 1) RP_FAST(cos, 1) RP_FAST(tan, 1) RP_FAST(tanh, 1) RP_FAST(pow, 2)
RP_FAST(exp, 1) RP_FAST(exp2, 1) RP_FAST(exp10, 1)
RP_FAST(log, 1) RP_FAST(log2, 1) RP_FAST(log10, 1)
extern "C" RP_INLINE void __sincosf(float x, float *s, float *c) noexcept { *s = __sinf(x), *c = __cosf(x); }
// clang-format on
