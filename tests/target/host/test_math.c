#include "support/check.h"
#include "target/host/math/math.h"

#include <float.h>
#include <math.h>
#include <string.h>

enum { SAMPLES = 1500 };

typedef struct {
    const char *name;
    double x[RP_MATH_MAX_ARITY];
    float narrow;
    double wide;
} known_value;

static bool same(double a, double b)
{
    return isnan(a) ? isnan(b) : a == b && !signbit(a) == !signbit(b);
}

static void check_known(const known_value *values, size_t count)
{
    for (const known_value *value = values; value < values + count; value++) {
        const rp_math_function *function = rp_math_find(value->name);
        assert_non_null(function);
        float narrow = rp_math_f32(function, value->x);
        double wide = rp_math_f64(function, value->x);
        if (!same(narrow, value->narrow) || !same(wide, value->wide))
            fail_msg("%s(%a) gives %a and %a", value->name, value->x[0], narrow, wide);
    }
}

/* From mpmath, at 1500 bits. */
static void values_match_another_library(void **state)
{
    (void)state;
    static const known_value values[] = {
        {"erfcx", {-0x1.cp+1}, 0x1.982a9cp+18F, 0x1.982a9b0959fbfp+18},
        {"erfcx", {0x1.ep+4}, 0x1.33f3acp-6F, 0x1.33f3abfd60d6fp-6},
        {"erfcx", {0x1.e848p+19}, 0x1.2ee5ap-21F, 0x1.2ee5a03c7620fp-21},
        {"erfinv", {0x1p-20}, 0x1.c5bf8ap-21F, 0x1.c5bf891b4f6d7p-21},
        {"erfinv", {-0x1.8p-1}, -0x1.a0789p-1F, -0x1.a07890f6b2ba1p-1},
        {"erfinv", {0x1.fffffep-1}, 0x1.ea8f96p+1F, 0x1.ea8f95ae0aca8p+1},
        {"erfcinv", {0x1p-140}, 0x1.3690c2p+3F, 0x1.3690c284acb0ep+3},
        {"erfcinv", {0x1.8p-2}, 0x1.412e6ep-1F, 0x1.412e6dbe95b01p-1},
        {"erfcinv", {0x1.ep+0}, -0x1.15b49ap+0F, -0x1.15b49a7c38e2fp+0},
        {"normcdf", {-0x1.9p+3}, 0x1.3d880ep-118F, 0x1.3d880d577329bp-118},
        {"normcdf", {0x1p-2}, 0x1.3289a2p-1F, 0x1.3289a2b16ed6cp-1},
        {"normcdfinv", {0x1p-100}, -0x1.6f815ap+3F, -0x1.6f815af1398fep+3},
        {"normcdfinv", {0x1.4p-2}, -0x1.f481cep-2F, -0x1.f481cdb32cce8p-2},
        {"normcdfinv", {0x1.fp-1}, 0x1.dcdbfep+0F, 0x1.dcdbfee3cb022p+0},
        {"cyl_bessel_i0", {-0x1p-1}, 0x1.104072p+0F, 0x1.104072392c8p+0},
        {"cyl_bessel_i0", {0x1.4p+6}, 0x1.e82494p+110F, 0x1.e8249312b35e6p+110},
        {"cyl_bessel_i1", {-0x1p-1}, -0x1.081572p-2F, -0x1.081571ddea056p-2},
        {"cyl_bessel_i1", {0x1.4p+6}, 0x1.e51512p+110F, 0x1.e51512f6cb5e1p+110},
        {"rcbrt", {0x1.4p+3}, 0x1.db4c78p-2F, 0x1.db4c7760bcff2p-2},
        {"sinpi", {0x1.f41p+9}, 0x1.87de2ap-2F, 0x1.87de2a6aea963p-2},
        {"cospi", {-0x1.d8p+2}, -0x1.87de2ap-2F, -0x1.87de2a6aea963p-2},
        {"sin", {0x1p+100}, -0x1.be8edap-1F, -0x1.be8ed97ac1f59p-1},
        {"lgamma", {-0x1.38p+1}, 0x1.01af36p-5F, 0x1.01af35dad112ep-5},
        {"j0", {0x1.34p+1}, -0x1.839802p-11F, -0x1.83980282b6217p-11},
        {"y1", {0x1p-3}, -0x1.4ccbcp+2F, -0x1.4ccbc0d628144p+2},
        {"jn", {3, 2.5}, 0x1.bb98fcp-3F, 0x1.bb98fc5e82abbp-3},
        {"yn", {2, 7}, -0x1.efd58p-5F, -0x1.efd58006871bcp-5},
        {"rnorm4d", {1, 2, 3, 4}, 0x1.75e974p-3F, 0x1.75e9746a0b098p-3},
        {"atan2", {-1, -3}, -0x1.68f096p+1F, -0x1.68f095fdf593cp+1},
    };
    check_known(values, RP_COUNT(values));
}

static void edges_follow_the_standards(void **state)
{
    (void)state;
    static const known_value values[] = {
        {"rsqrt", {-0.0}, -INFINITY, -INFINITY},
        {"rcbrt", {-INFINITY}, -0.0F, -0.0},
        {"sinpi", {-3}, -0.0F, -0.0},
        {"cospi", {1.5}, 0, 0},
        {"erfinv", {-0.0}, -0.0F, -0.0},
        {"erfinv", {-1}, -INFINITY, -INFINITY},
        {"erfinv", {1.5}, NAN, NAN},
        {"erfcinv", {2}, -INFINITY, -INFINITY},
        {"erfcx", {INFINITY}, 0, 0},
        {"erfcx", {-INFINITY}, INFINITY, INFINITY},
        {"normcdf", {-INFINITY}, 0, 0},
        {"normcdfinv", {0}, -INFINITY, -INFINITY},
        {"cyl_bessel_i1", {-INFINITY}, -INFINITY, -INFINITY},
        {"hypot", {NAN, INFINITY}, INFINITY, INFINITY},
        {"pow", {1, NAN}, 1, 1},
        {"tgamma", {-1}, NAN, NAN},
        /* Exact ties, which go to the even neighbour. */
        {"pow", {4097, 2}, 16785408.0F, 16785409},
        {"exp2", {-150}, 0, 0x1p-150},
        {"exp2", {-1075}, 0, 0},
    };
    check_known(values, RP_COUNT(values));
}

/* Of either sign, mostly of ordinary size, and now and then from the whole range of floats. */
static double draw(unsigned short seed[3], bool narrow)
{
    int exponent =
        erand48(seed) < 0.9 ? (int)(nrand48(seed) % 12) - 5 : (int)(nrand48(seed) % 276) - 149;
    double x = ldexp(2 * erand48(seed) - 1 + erand48(seed) * 0x1p-48, exponent);
    return narrow ? (float)x : x;
}

/* MPFR alone, which is what a function with no estimates falls back on. */
static void estimates_never_change_a_result(void **state)
{
    (void)state;
    unsigned short seed[3] = {1, 2, 3};
    for (const rp_math_function *function = rp_math_functions; function->name; function++) {
        const rp_math_function slow = {function->name, function->arity,   NULL,
                                       NULL,           function->precise, NULL};
        for (int i = 0; i < SAMPLES && function->estimate; i++) {
            bool narrow = i % 2;
            double x[RP_MATH_MAX_ARITY];
            for (size_t k = 0; k < RP_COUNT(x); k++)
                x[k] = draw(seed, narrow);
            if (narrow ? !same(rp_math_f32(function, x), rp_math_f32(&slow, x))
                       : !same(rp_math_f64(function, x), rp_math_f64(&slow, x)))
                fail_msg("%s(%a, %a)", function->name, x[0], x[1]);
        }
    }
}

/* Infinite where the estimate is not a number that either format holds in full. */
static double correct_bits(const rp_math_function *function, const double *x, long double estimate)
{
    if (!(fabsl(estimate) > DBL_MIN && fabsl(estimate) < DBL_MAX)) return INFINITY;
    mpfr_t arguments[RP_MATH_MAX_ARITY];
    MPFR_DECL_INIT(truth, 128);
    for (size_t k = 0; k < RP_COUNT(arguments); k++) {
        mpfr_init2(arguments[k], DBL_MANT_DIG);
        mpfr_set_d(arguments[k], x[k], MPFR_RNDN);
    }
    function->precise(truth, arguments[0]);
    for (size_t k = 0; k < RP_COUNT(arguments); k++)
        mpfr_clear(arguments[k]);
    return (double)-log2l(fabsl(mpfr_get_ld(truth, MPFR_RNDN) / estimate - 1));
}

/* A broken promise would misround so rarely that the test above could not find it. */
static void estimates_are_as_close_as_promised(void **state)
{
    (void)state;
    unsigned short seed[3] = {4, 5, 6};
    for (const rp_math_function *function = rp_math_functions; function->name; function++) {
        for (int i = 0; i < SAMPLES; i++) {
            bool narrow = i % 2;
            if (narrow ? !function->estimate : !function->wide_estimate) continue;
            double x[RP_MATH_MAX_ARITY];
            for (size_t k = 0; k < RP_COUNT(x); k++)
                x[k] = draw(seed, narrow);
            double bits = correct_bits(function, x,
                                       narrow ? function->estimate(x) : function->wide_estimate(x));
            if (!(bits >= (narrow ? 42 : 60)))
                fail_msg("%s(%a, %a) has %.1f bits", function->name, x[0], x[1], bits);
        }
    }
}

static void unknown_names_find_nothing(void **state)
{
    (void)state;
    assert_string_equal(rp_math_find("sin")->name, "sin");
    assert_null(rp_math_find("system"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(values_match_another_library),
        cmocka_unit_test(edges_follow_the_standards),
        cmocka_unit_test(estimates_never_change_a_result),
        cmocka_unit_test(estimates_are_as_close_as_promised),
        cmocka_unit_test(unknown_names_find_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL) != 0;
}
