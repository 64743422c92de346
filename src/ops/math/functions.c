#include "ops/math/functions.h"

#include "base/text.h"
#include "ops/oracle.h"
#include "program/document.h"
#include "tensor/bits.h"

#define ROW(name, arity, ...) {#name, arity, {__VA_ARGS__}},
static const struct {
    const char *name;
    unsigned arity, ulp[3];
} FUNCTIONS[] = {RP_MATH_LIST(ROW)};

/* Those that the host rounds correctly by itself, and that `ref` therefore has no row for. */
#define BASIC(name, arity, narrow, wide, call)                                                     \
    static double name##_estimate(const double *x)                                                 \
    {                                                                                              \
        return narrow;                                                                             \
    }                                                                                              \
    static long double name##_wide_estimate(const double *x)                                       \
    {                                                                                              \
        return wide;                                                                               \
    }                                                                                              \
    static int name##_precise(mpfr_ptr result, mpfr_srcptr x)                                      \
    {                                                                                              \
        return call;                                                                               \
    }                                                                                              \
    static const rp_math_function name##_function = {                                              \
        #name, arity, name##_estimate, name##_wide_estimate, name##_precise, NULL};

BASIC(div, 2, x[0] / x[1], (long double)x[0] / x[1], mpfr_div(result, x, x + 1, MPFR_RNDN))
BASIC(fma, 3, x[0] * x[1] + x[2], fmal(x[0], x[1], x[2]),
      mpfr_fma(result, x, x + 1, x + 2, MPFR_RNDN))
BASIC(fmod, 2, fmod(x[0], x[1]), fmodl(x[0], x[1]), mpfr_fmod(result, x, x + 1, MPFR_RNDN))
BASIC(rint, 1, rint(*x), rint(*x), mpfr_rint_roundeven(result, x, MPFR_RNDN))
BASIC(sqrt, 1, sqrt(*x), sqrtl(*x), mpfr_sqrt(result, x, MPFR_RNDN))

static const rp_math_function *exact_form(int code)
{
    switch (code) {
    case RP_MATH_div: return &div_function;
    case RP_MATH_fma: return &fma_function;
    case RP_MATH_fmod: return &fmod_function;
    case RP_MATH_rint: return &rint_function;
    case RP_MATH_sqrt: return &sqrt_function;
    case RP_MATH_sincoscos: return rp_math_find("cos");
    case RP_MATH_sincossin: return rp_math_find("sin");
    default: return rp_math_find(FUNCTIONS[code].name);
    }
}

static int parity_of(const char *name)
{
    if (rp_is_listed(name, "asin asinh atan atanh cbrt erf rint sin sincossin sinh sinpi tan tanh"))
        return -1;
    return rp_is_listed(name, "cos cosh cospi sincoscos");
}

rp_error *rp_math_case_find(const char *name, rp_type type, rp_math_case *out_case)
{
    RP_SCRATCH(scratch);
    rp_strings known = {0};
    for (int code = 0; code < RP_MATH_COUNT; code++) {
        *RP_PUSH(scratch, known) = FUNCTIONS[code].name;
        if (!rp_same_text(FUNCTIONS[code].name, name)) continue;
        *out_case = (rp_math_case){.name = FUNCTIONS[code].name,
                                   .code = code,
                                   .arity = FUNCTIONS[code].arity,
                                   .type = type,
                                   .ulp = FUNCTIONS[code].ulp[rp_type_size(type) / 4],
                                   .parity = parity_of(name),
                                   .exact = exact_form(code)};
        return NULL;
    }
    return rp_fail_unknown("function", name, known);
}

double rp_math_truth(const rp_math_case *what, const double *x)
{
    if (what->type == RP_F64) return rp_math_f64(what->exact, x);
    /* Half the inputs of a sweep may lie outside the domain, and MPFR is slow to say so. */
    double estimate = what->exact->estimate(x);
    if (isnan(estimate) && what->code != RP_MATH_lgamma) return NAN;
    return what->type == RP_F32 ? rp_math_round_f32(what->exact, x, estimate)
                                : rp_math_round_f16(what->exact, x, estimate);
}

double rp_math_coarser_unit(const rp_math_case *what, const double *x, double truth)
{
    if (what->code != RP_MATH_lgamma || !(*x < -2) || !isfinite(truth)) return 0;
    double terms = fmax(lgamma_r(1 - *x, &(int){0}), 1);
    return terms > 2 * fabs(truth) ? rp_type_spacing(what->type, terms) : 0;
}

double rp_math_carried_error(const rp_math_case *what, const double *x, const double *errors)
{
    double centre = rp_math_f64(what->exact, x), total = 0;
    for (unsigned k = 0; k < what->arity; k++) {
        double moved[RP_MATH_MOST_ARGUMENTS], most = 0;
        memcpy(moved, x, what->arity * sizeof *x);
        /* Poles and the ends of domains lie at the last three. */
        const double places[] = {x[k] - errors[k], x[k] + errors[k], -1, 0, 1};
        for (size_t i = 0; i < RP_COUNT(places) && errors[k] > 0; i++) {
            moved[k] = places[i];
            /* fmax drops the NaN from outside a domain. */
            if (moved[k] >= places[0] && moved[k] <= places[1])
                most = fmax(most, fabs(rp_math_f64(what->exact, moved) - centre));
        }
        total += most;
    }
    return total;
}

rp_error *rp_math_compile(rp_op_call *call, const rp_math_case *what)
{
    const char *options = rp_format(call->arena, "-DBITS=%zu", 8 * rp_type_size(what->type));
    return rp_op_compile(call, "math.hip", options, "math_each;math_sweep");
}
