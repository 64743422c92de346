#include "target/host/math/math.h"

#include "tensor/bits.h"

#include <float.h>
#include <math.h>
#include <string.h>

/* Far more than the 120 or so that the hardest known cases of double need. */
enum { PRECISE_BITS = 192 };

const rp_math_function *rp_math_find(const char *name)
{
    for (const rp_math_function *function = rp_math_functions; function->name; function++)
        if (strcmp(function->name, name) == 0) return function;
    return NULL;
}

/* An inexact result is moved a last place towards the truth, so that it never lies on a tie of
 * the narrower format. */
static void evaluate_precisely(const rp_math_function *function, const double *x, mpfr_ptr result)
{
    mp_limb_t limbs[RP_MATH_MAX_ARITY][(DBL_MANT_DIG + GMP_NUMB_BITS - 1) / GMP_NUMB_BITS];
    mpfr_t arguments[RP_MATH_MAX_ARITY];
    for (unsigned i = 0; i < function->arity; i++) {
        mpfr_custom_init(limbs[i], DBL_MANT_DIG);
        (mpfr_custom_init_set)(arguments[i], MPFR_NAN_KIND, 0, DBL_MANT_DIG, limbs[i]);
        mpfr_set_d(arguments[i], x[i], MPFR_RNDN);
    }
    int excess = function->precise(result, arguments[0]);
    if (!mpfr_regular_p(result)) return;
    if (excess > 0) mpfr_nextbelow(result);
    if (excess < 0) mpfr_nextabove(result);
}

static float round_to_half(double value)
{
    return (float)rp_float_decode(RP_F16, rp_float_encode(RP_F16, value));
}

float rp_math_round_f16(const rp_math_function *function, const double *x, double estimate)
{
    float inner = round_to_half(estimate * (1 - 0x1p-40));
    if (inner == round_to_half(estimate * (1 + 0x1p-40))) return inner;
    MPFR_DECL_INIT(result, PRECISE_BITS);
    evaluate_precisely(function, x, result);
    /* Of the doubles on either side, the odd one is on no tie. */
    double lesser = mpfr_get_d(result, MPFR_RNDZ);
    return round_to_half(rp_double_bits(lesser) & 1 ? lesser : mpfr_get_d(result, MPFR_RNDA));
}

float rp_math_round_f32(const rp_math_function *function, const double *x, double estimate)
{
    float inner = (float)(estimate * (1 - 0x1p-40));
    if (inner == (float)(estimate * (1 + 0x1p-40))) return inner;
    MPFR_DECL_INIT(result, PRECISE_BITS);
    evaluate_precisely(function, x, result);
    return mpfr_get_flt(result, MPFR_RNDN);
}

float rp_math_f32(const rp_math_function *function, const double *x)
{
    return rp_math_round_f32(function, x, function->estimate ? function->estimate(x) : NAN);
}

double rp_math_f64(const rp_math_function *function, const double *x)
{
    double quick = function->quick ? function->quick(*x) : NAN;
    if (!isnan(quick)) return quick;
    if (function->wide_estimate && LDBL_MANT_DIG >= 64) {
        long double estimate = function->wide_estimate(x);
        double inner = (double)(estimate * (1 - 0x1p-59L));
        if (inner == (double)(estimate * (1 + 0x1p-59L))) return inner;
    }
    MPFR_DECL_INIT(result, PRECISE_BITS);
    evaluate_precisely(function, x, result);
    return mpfr_get_d(result, MPFR_RNDN);
}
