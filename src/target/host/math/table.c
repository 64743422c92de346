/* Each function's estimates and its precise form. The estimates lean on the C library being right
 * to a few last places; the results do not depend on which library it is. */
#include "target/host/math/special.h"

#include "target/host/math/quick.h"

#include <math.h>
#include <stdbool.h>

#define ESTIMATE(name, narrow)                                                                     \
    static double rp_##name##_estimate(const double *x)                                            \
    {                                                                                              \
        return narrow;                                                                             \
    }

#define ESTIMATES(name, narrow, wide)                                                              \
    ESTIMATE(name, narrow)                                                                         \
    static long double rp_##name##_wide_estimate(const double *x)                                  \
    {                                                                                              \
        return wide;                                                                               \
    }

#define PRECISE(name, call)                                                                        \
    static int rp_##name##_precise(mpfr_ptr result, mpfr_srcptr x)                                 \
    {                                                                                              \
        return call;                                                                               \
    }

/* Functions of one argument that the C library and MPFR both have under the same name. */
// clang-format off
#define COMMON_FUNCTIONS(X) \
    X(acos) X(acosh) X(asin) X(asinh) X(atan) X(atanh) X(cbrt) X(cosh) X(erf) X(erfc) \
    X(exp10) X(exp2) X(expm1) X(log10) X(log1p) X(log2) X(sinh) X(tan) X(tanh)
#define QUICK_FUNCTIONS(X) X(cos) X(exp) X(log) X(sin)
// clang-format on

#define COMMON(name)                                                                               \
    ESTIMATES(name, name(*x), name##l(*x))                                                         \
    PRECISE(name, mpfr_##name(result, x, MPFR_RNDN))
COMMON_FUNCTIONS(COMMON)
QUICK_FUNCTIONS(COMMON)

ESTIMATES(atan2, atan2(x[0], x[1]), atan2l(x[0], x[1]))
PRECISE(atan2, mpfr_atan2(result, x, x + 1, MPFR_RNDN))

/* powl is slow, and squaring is most of what kernels ask of it. */
ESTIMATES(pow, pow(x[0], x[1]), x[1] == 2 ? (long double)x[0] * x[0] : powl(x[0], x[1]))
PRECISE(pow, mpfr_pow(result, x, x + 1, MPFR_RNDN))

ESTIMATES(tgamma, tgamma(*x), tgammal(*x))
PRECISE(tgamma, mpfr_gamma(result, x, MPFR_RNDN))

/* Not every library is accurate near its zeros, of which the negative axis is full. */
static double trusted_lgamma(double x)
{
    double value = lgamma_r(x, &(int){0});
    return x > 0 || fabs(value) > 1 ? value : NAN;
}

ESTIMATES(lgamma, trusted_lgamma(*x), *x > 0 ? lgammal_r(*x, &(int){0}) : NAN)
PRECISE(lgamma, mpfr_lgamma(result, &(int){0}, x, MPFR_RNDN))

/* MPFR gives +infinity at -0, where GPUs keep the sign. */
ESTIMATES(rsqrt, 1 / sqrt(*x), 1 / sqrtl(*x))
PRECISE(rsqrt,
        mpfr_zero_p(x) ? mpfr_ui_div(result, 1, x, MPFR_RNDN) : mpfr_rec_sqrt(result, x, MPFR_RNDN))

ESTIMATES(rcbrt, 1 / cbrt(*x), 1 / cbrtl(*x))
PRECISE(rcbrt, (mpfr_cbrt(result, x, MPFR_RNDN), mpfr_ui_div(result, 1, result, MPFR_RNDN)))

/* Exact reductions to an r of at most a half, with sin(pi r) the value wanted. */
static double sine_turn(double x)
{
    double r = x - 2 * rint(x / 2);
    if (fabs(r) > 0.5) r = copysign(1, r) - r;
    return r == 0 ? copysign(0, x) : r;
}

/* Inexact only where r is near a half, which the sine does not notice. */
static long double cosine_turn(double x)
{
    return 0.5L - fabs(x - 2 * rint(x / 2));
}

ESTIMATES(sinpi, sin(M_PI *sine_turn(*x)), sinl(M_PIl *sine_turn(*x)))
PRECISE(sinpi, mpfr_sinpi(result, x, MPFR_RNDN))
ESTIMATES(cospi, sin(M_PI *(double)cosine_turn(*x)), sinl(M_PIl *cosine_turn(*x)))
PRECISE(cospi, mpfr_cospi(result, x, MPFR_RNDN))

/* An infinite coordinate outweighs one that is NaN. */
static long double length(const double *x, int count)
{
    long double sum = 0;
    for (int i = 0; i < count; i++) {
        if (isinf(x[i])) return INFINITY;
        sum += (long double)x[i] * x[i];
    }
    return sqrtl(sum);
}

static int precise_length(mpfr_ptr result, mpfr_srcptr x, int count, bool reciprocal)
{
    MPFR_DECL_INIT(square, 128);
    MPFR_DECL_INIT(sum, 4224); /* holds any sum of squares of doubles exactly */
    mpfr_set_zero(sum, 1);
    for (int i = 0; i < count && !mpfr_inf_p(sum); i++) {
        mpfr_sqr(square, x + i, MPFR_RNDN);
        if (mpfr_inf_p(square)) mpfr_set_zero(sum, 1);
        mpfr_add(sum, sum, square, MPFR_RNDN);
    }
    return (reciprocal ? mpfr_rec_sqrt : mpfr_sqrt)(result, sum, MPFR_RNDN);
}

#define LENGTHS(name, count)                                                                       \
    ESTIMATES(name, (double)length(x, count), length(x, count))                                    \
    PRECISE(name, precise_length(result, x, count, false))                                         \
    ESTIMATES(r##name, 1 / (double)length(x, count), 1 / length(x, count))                         \
    PRECISE(r##name, precise_length(result, x, count, true))
LENGTHS(hypot, 2)
LENGTHS(norm3d, 3)
LENGTHS(norm4d, 4)

/* The C library's Bessel functions have a small absolute error, not a small relative one. */
static double unless_small(double value)
{
    return fabs(value) > 0x1p-7 ? value : NAN;
}

#define BESSEL(name)                                                                               \
    ESTIMATE(name, unless_small(name(*x)))                                                         \
    PRECISE(name, mpfr_##name(result, x, MPFR_RNDN))
BESSEL(j0)
BESSEL(j1)
BESSEL(y0)
BESSEL(y1)
PRECISE(jn, mpfr_jn(result, mpfr_get_si(x, MPFR_RNDZ), x + 1, MPFR_RNDN))
PRECISE(yn, mpfr_yn(result, mpfr_get_si(x, MPFR_RNDZ), x + 1, MPFR_RNDN))

ESTIMATE(cyl_bessel_i0, rp_bessel_i_estimate(0, *x))
PRECISE(cyl_bessel_i0, rp_bessel_i_precise(result, 0, x))
ESTIMATE(cyl_bessel_i1, rp_bessel_i_estimate(1, *x))
PRECISE(cyl_bessel_i1, rp_bessel_i_precise(result, 1, x))

#define INVERSE(name, inverse)                                                                     \
    ESTIMATES(name, rp_inverse_estimate(inverse, *x), rp_inverse_wide_estimate(inverse, *x))       \
    PRECISE(name, rp_inverse_precise(result, inverse, x))
INVERSE(erfinv, RP_INVERSE_ERF)
INVERSE(erfcinv, RP_INVERSE_ERFC)
INVERSE(normcdfinv, RP_INVERSE_NORMCDF)

#define ROW(name, arity)                                                                           \
    {#name, arity, rp_##name##_estimate, rp_##name##_wide_estimate, rp_##name##_precise, NULL},
#define QUICK(name)                                                                                \
    {#name,          1, rp_##name##_estimate, rp_##name##_wide_estimate, rp_##name##_precise,      \
     rp_quick_##name},
#define UNARY(name) ROW(name, 1)
#define NO_WIDE_ESTIMATE(name) {#name, 1, rp_##name##_estimate, NULL, rp_##name##_precise, NULL},

// clang-format off
const rp_math_function rp_math_functions[] = {
    COMMON_FUNCTIONS(UNARY) QUICK_FUNCTIONS(QUICK)
    UNARY(tgamma) UNARY(lgamma) UNARY(rsqrt) UNARY(rcbrt) UNARY(sinpi) UNARY(cospi)
    UNARY(erfcx) UNARY(erfinv) UNARY(erfcinv) UNARY(normcdf) UNARY(normcdfinv)
    ROW(atan2, 2) ROW(pow, 2) ROW(hypot, 2) ROW(rhypot, 2)
    ROW(norm3d, 3) ROW(rnorm3d, 3) ROW(norm4d, 4) ROW(rnorm4d, 4)
    NO_WIDE_ESTIMATE(j0) NO_WIDE_ESTIMATE(j1) NO_WIDE_ESTIMATE(y0) NO_WIDE_ESTIMATE(y1)
    NO_WIDE_ESTIMATE(cyl_bessel_i0) NO_WIDE_ESTIMATE(cyl_bessel_i1)
    {"jn", 2, NULL, NULL, rp_jn_precise, NULL},
    {"yn", 2, NULL, NULL, rp_yn_precise, NULL},
    {0},
};
// clang-format on
