#include "target/host/math/special.h"

#include <math.h>
#include <stdbool.h>

enum { WORKING_BITS = 256 };

/* Beyond this erfc(x) nears the end of double's range, and its asymptotic series is quick. */
static const double erfc_tail = 25;

static double scaled_erfc(double x)
{
    if (!(x > erfc_tail)) return exp(x * x) * erfc(x);
    double sum = 1, term = 1;
    for (int k = 1; k <= 8; k++) {
        term *= (0.5 - k) / x / x;
        sum += term;
    }
    return sum * (M_2_SQRTPI / 2) / x;
}

double rp_erfcx_estimate(const double *x)
{
    return scaled_erfc(*x);
}

long double rp_erfcx_wide_estimate(const double *x)
{
    if (fabs(*x) > 100) return NAN;
    double square = *x * *x;
    return expl(square) * (1 + (long double)fma(*x, *x, -square)) * erfcl(*x);
}

int rp_erfcx_precise(mpfr_ptr result, mpfr_srcptr x)
{
    MPFR_DECL_INIT(square, WORKING_BITS);
    MPFR_DECL_INIT(term, WORKING_BITS);
    MPFR_DECL_INIT(sum, WORKING_BITS);
    mpfr_sqr(square, x, MPFR_RNDN);
    if (mpfr_nan_p(x) || mpfr_cmp_ui(x, 1000) < 0) {
        mpfr_exp(square, square, MPFR_RNDN);
        mpfr_erfc(term, x, MPFR_RNDN);
        return mpfr_mul(result, square, term, MPFR_RNDN);
    }
    mpfr_set_ui(term, 1, MPFR_RNDN);
    mpfr_set_ui(sum, 1, MPFR_RNDN);
    for (int k = 1; k <= 16; k++) {
        mpfr_mul_d(term, term, 0.5 - k, MPFR_RNDN);
        mpfr_div(term, term, square, MPFR_RNDN);
        mpfr_add(sum, sum, term, MPFR_RNDN);
    }
    mpfr_const_pi(term, MPFR_RNDN);
    mpfr_sqrt(term, term, MPFR_RNDN);
    mpfr_mul(term, term, x, MPFR_RNDN);
    return mpfr_div(result, sum, term, MPFR_RNDN);
}

double rp_normcdf_estimate(const double *x)
{
    return erfc(*x * -M_SQRT1_2) / 2;
}

/* erfc magnifies the rounding of its argument, so the part lost there is put back. */
long double rp_normcdf_wide_estimate(const double *x)
{
    const double rest_of_factor = -0x1.bdd3413b26456p-55; /* sqrt(1/2) - M_SQRT1_2 */
    double t = -*x * M_SQRT1_2;
    double lost = fma(-*x, M_SQRT1_2, -t) - *x * rest_of_factor;
    return (erfcl(t) - lost * M_2_SQRTPIl * expl(-(long double)t * t)) / 2;
}

int rp_normcdf_precise(mpfr_ptr result, mpfr_srcptr x)
{
    MPFR_DECL_INIT(t, WORKING_BITS);
    mpfr_sqrt_ui(t, 2, MPFR_RNDN);
    mpfr_div(t, x, t, MPFR_RNDN);
    mpfr_neg(t, t, MPFR_RNDN);
    mpfr_erfc(t, t, MPFR_RNDN);
    return mpfr_div_2ui(result, t, 1, MPFR_RNDN);
}

/* The three inverses all come to `sign` times the root t of erf(t) = value or, in the tail, of
 * erfc(t) = value, with a value of at most a half that is exact. */
typedef struct {
    bool tail;
    double value, sign;
} equation;

static equation erf_equation(double y)
{
    if (fabs(y) <= 0.5) return (equation){false, fabs(y), copysign(1, y)};
    return (equation){true, 1 - fabs(y), copysign(1, y)};
}

static equation erfc_equation(double y)
{
    return y < 0.5 ? (equation){true, y, 1} : erf_equation(1 - y);
}

/* Its root is yet to be multiplied by the square root of two. */
static equation normal_equation(double p)
{
    return p < 0.25 ? (equation){true, 2 * p, -1} : erf_equation(2 * p - 1);
}

/* Newton's method, on erf or on the logarithm of erfc. Both are concave, so it cannot stray. */
static double unsigned_root(equation e)
{
    if (!(e.value >= 0)) return NAN;
    if (e.value == 0) return e.tail ? INFINITY : 0;
    double logarithm = e.tail ? log(e.value) : 0;
    double t = e.tail ? sqrt(-logarithm) : e.value / M_2_SQRTPI, step = 0;
    do {
        if (e.tail) {
            double scaled = scaled_erfc(t);
            step = (log(scaled) - t * t - logarithm) * scaled / M_2_SQRTPI;
        } else {
            step = (e.value - erf(t)) * exp(t * t) / M_2_SQRTPI;
        }
        t += step;
    } while (fabs(step) > 0x1p-27 * t + 0x1p-1000);
    return t;
}

static equation equation_of(rp_inverse inverse, double y)
{
    if (inverse == RP_INVERSE_NORMCDF) return normal_equation(y);
    return inverse == RP_INVERSE_ERFC ? erfc_equation(y) : erf_equation(y);
}

static long double wide_root(equation e)
{
    long double t = unsigned_root(e);
    if (!isfinite(t)) return e.sign * t;
    long double miss = e.tail ? erfcl(t) - e.value : e.value - erfl(t);
    return e.sign * (t + miss * expl(t * t) / M_2_SQRTPIl);
}

static int precise_root(mpfr_ptr result, equation e)
{
    MPFR_DECL_INIT(t, WORKING_BITS);
    MPFR_DECL_INIT(miss, WORKING_BITS);
    MPFR_DECL_INIT(factor, WORKING_BITS);
    mpfr_set_d(t, unsigned_root(e), MPFR_RNDN);
    /* Each round doubles the 50 bits of the first guess. */
    for (int round = 0; round < 2 && mpfr_regular_p(t); round++) {
        (e.tail ? mpfr_erfc : mpfr_erf)(miss, t, MPFR_RNDN);
        mpfr_sub_d(miss, miss, e.value, MPFR_RNDN);
        mpfr_sqr(factor, t, MPFR_RNDN);
        mpfr_exp(factor, factor, MPFR_RNDN);
        mpfr_mul(miss, miss, factor, MPFR_RNDN);
        mpfr_const_pi(factor, MPFR_RNDN);
        mpfr_sqrt(factor, factor, MPFR_RNDN);
        mpfr_mul(miss, miss, factor, MPFR_RNDN);
        mpfr_div_si(miss, miss, e.tail ? 2 : -2, MPFR_RNDN);
        mpfr_add(t, t, miss, MPFR_RNDN);
    }
    return mpfr_mul_d(result, t, e.sign, MPFR_RNDN);
}

double rp_inverse_estimate(rp_inverse inverse, double y)
{
    equation e = equation_of(inverse, y);
    return (inverse == RP_INVERSE_NORMCDF ? M_SQRT2 : 1) * e.sign * unsigned_root(e);
}

long double rp_inverse_wide_estimate(rp_inverse inverse, double y)
{
    return (inverse == RP_INVERSE_NORMCDF ? M_SQRT2l : 1) * wide_root(equation_of(inverse, y));
}

int rp_inverse_precise(mpfr_ptr result, rp_inverse inverse, mpfr_srcptr y)
{
    equation e = equation_of(inverse, mpfr_get_d(y, MPFR_RNDN));
    if (inverse != RP_INVERSE_NORMCDF) return precise_root(result, e);
    MPFR_DECL_INIT(t, WORKING_BITS);
    precise_root(t, e);
    mpfr_sqrt_ui(result, 2, MPFR_RNDN);
    return mpfr_mul(result, result, t, MPFR_RNDN);
}

/* The modified Bessel functions of order 0 and 1, by their power series, whose terms have one
 * sign. Beyond this argument they overflow a double. */
static const double bessel_overflow = 750;

double rp_bessel_i_estimate(unsigned order, double x)
{
    if (!(fabs(x) < 100)) return NAN;
    double term = order ? x / 2 : 1, sum = term;
    for (unsigned k = 1; fabs(term) > 0x1p-56 * fabs(sum); k++) {
        term *= x * x / (4 * k * (k + order));
        sum += term;
    }
    return sum;
}

int rp_bessel_i_precise(mpfr_ptr result, unsigned long order, mpfr_srcptr x)
{
    double argument = mpfr_get_d(x, MPFR_RNDN);
    if (!(fabs(argument) < bessel_overflow))
        return mpfr_set_d(result, (order ? argument : fabs(argument)) * INFINITY, MPFR_RNDN);
    if (argument == 0) return mpfr_set_d(result, order ? argument : 1, MPFR_RNDN);
    MPFR_DECL_INIT(term, WORKING_BITS);
    MPFR_DECL_INIT(sum, WORKING_BITS);
    mpfr_div_2ui(term, x, 1, MPFR_RNDN);
    mpfr_pow_ui(term, term, order, MPFR_RNDN);
    mpfr_set(sum, term, MPFR_RNDN);
    for (unsigned long k = 1; mpfr_get_exp(term) > mpfr_get_exp(sum) - WORKING_BITS; k++) {
        mpfr_mul(term, term, x, MPFR_RNDN);
        mpfr_mul(term, term, x, MPFR_RNDN);
        mpfr_div_ui(term, term, 4 * k * (k + order), MPFR_RNDN);
        mpfr_add(sum, sum, term, MPFR_RNDA); /* the smallest term still breaks a tie */
    }
    return mpfr_set(result, sum, MPFR_RNDN);
}
