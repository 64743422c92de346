/* The oracle against MPFR alone, rounding straight to each format; and the checks of a sweep. */
#include "base/text.h"
#include "ops/math/sweep.h"
#include "support/check.h"
#include "tensor/bits.h"

typedef int unary(mpfr_ptr, mpfr_srcptr, mpfr_rnd_t);
typedef int binary(mpfr_ptr, mpfr_srcptr, mpfr_srcptr, mpfr_rnd_t);

static int log_gamma(mpfr_ptr result, mpfr_srcptr x, mpfr_rnd_t rounding)
{
    return mpfr_lgamma(result, &(int){0}, x, rounding);
}

/* IEEE 754 keeps the sign of zero, and MPFR does not. */
static int inverse_root(mpfr_ptr result, mpfr_srcptr x, mpfr_rnd_t rounding)
{
    return mpfr_zero_p(x) ? mpfr_ui_div(result, 1, x, rounding)
                          : mpfr_rec_sqrt(result, x, rounding);
}

// clang-format off
#define ONE(name) [RP_MATH_##name] = mpfr_##name,
static unary *const UNARY[RP_MATH_COUNT] = {
    ONE(acos) ONE(acosh) ONE(asin) ONE(asinh) ONE(atan) ONE(atanh) ONE(cbrt) ONE(cos) ONE(cosh)
    ONE(cospi) ONE(erf) ONE(erfc) ONE(exp) ONE(exp10) ONE(exp2) ONE(expm1) ONE(log) ONE(log10)
    ONE(log1p) ONE(log2) ONE(rint) ONE(sin) ONE(sinh) ONE(sinpi) ONE(sqrt) ONE(tan) ONE(tanh)
    [RP_MATH_lgamma] = log_gamma, [RP_MATH_rsqrt] = inverse_root, [RP_MATH_tgamma] = mpfr_gamma,
    [RP_MATH_sincoscos] = mpfr_cos, [RP_MATH_sincossin] = mpfr_sin};
static binary *const BINARY[RP_MATH_COUNT] = {ONE(atan2) ONE(div) ONE(fmod) ONE(hypot) ONE(pow)};
// clang-format on

static double by_mpfr(const rp_math_case *what, const double *x)
{
    rp_float_format format = rp_float_format_of(what->type);
    mpfr_t y, a[RP_MATH_MOST_ARGUMENTS];
    mpfr_inits2(format.fraction_bits + 1, y, a[0], a[1], a[2], (mpfr_ptr)NULL);
    for (unsigned k = 0; k < RP_MATH_MOST_ARGUMENTS; k++)
        mpfr_set_d(a[k], x[k], MPFR_RNDN);
    mpfr_exp_t least = mpfr_get_emin(), most = mpfr_get_emax();
    mpfr_set_emin(2 - (mpfr_exp_t)format.bias - format.fraction_bits);
    mpfr_set_emax(format.bias + 1);
    int excess = what->arity == 1   ? UNARY[what->code](y, a[0], MPFR_RNDN)
                 : what->arity == 2 ? BINARY[what->code](y, a[0], a[1], MPFR_RNDN)
                                    : mpfr_fma(y, a[0], a[1], a[2], MPFR_RNDN);
    mpfr_subnormalize(y, excess, MPFR_RNDN);
    double value = mpfr_get_d(y, MPFR_RNDN);
    mpfr_set_emin(least);
    mpfr_set_emax(most);
    mpfr_clears(y, a[0], a[1], a[2], (mpfr_ptr)NULL);
    return value;
}

static rp_sweep sweep_of(const char *name, rp_type type, uint64_t random)
{
    rp_math_case what;
    rp_sweep sweep;
    assert_ok(rp_math_case_find(name, type, &what));
    assert_ok(rp_sweep_plan(&what, random, 0, &sweep));
    return sweep;
}

static void hold_to_mpfr(const rp_sweep *sweep, uint64_t first, size_t count)
{
    RP_SCRATCH(scratch);
    rp_type type = sweep->what.type;
    size_t size = rp_type_size(type);
    void *results = rp_arena_allocate(scratch, count, size);
    for (size_t i = 0; i < count; i++) {
        double x[RP_MATH_MOST_ARGUMENTS];
        for (unsigned k = 0; k < RP_COUNT(x); k++)
            x[k] = rp_float_decode(
                type, rp_sweep_argument(8 * (unsigned)size, sweep->inputs, first + i, k));
        rp_store_bits(results, size, i, rp_float_encode(type, by_mpfr(&sweep->what, x)));
    }
    rp_sweep_row row = rp_sweep_check(sweep, first, count, results);
    if (row.max_ulp)
        fail_msg("%s in %s, case %lu: the oracle has %lx and MPFR %lx", sweep->what.name,
                 rp_type_name(type), row.worst_case, row.worst_expected, row.worst_actual);
    assert_int_equal(row.digest, rp_sweep_check(sweep, first, count, NULL).digest);
}

/* REPRISE_TEST_CASES raises the count, for a long run by hand. */
static void the_oracle_rounds_as_mpfr_does(void **state)
{
    const char *wanted = getenv("REPRISE_TEST_CASES");
    uint64_t random = wanted ? strtoull(wanted, NULL, 10) : 1500;
    rp_strings names = rp_split(*state, RP_MATH_NAMES, " ");
    RP_EACH (name, names)
        for (size_t type = 0; type < 3; type++) {
            rp_sweep sweep = sweep_of(*name, RP_MATH_TYPE(type), random);
            hold_to_mpfr(&sweep, 0, sweep.cases);
        }
}

/* An exhaustive sweep takes f(-x) from f(x). */
static void symmetry_changes_no_result(void **state)
{
    rp_strings names = rp_split(*state, RP_MATH_NAMES, " ");
    RP_EACH (name, names) {
        if (sweep_of(*name, RP_F16, 0).what.arity > 1) continue;
        rp_sweep sweep = sweep_of(*name, RP_F16, RP_NONE);
        for (uint64_t first = 0; first < sweep.cases; first += 2048)
            hold_to_mpfr(&sweep, first ? first - 3 : 0, 16);
    }
    mpfr_free_cache();
}

static void an_exhaustive_sweep_has_every_number_once(void **state)
{
    rp_sweep sweep = sweep_of("exp", RP_F16, RP_NONE);
    unsigned *seen = RP_NEW(*state, unsigned, 65536);
    assert_int_equal(sweep.cases, 65536);
    for (uint64_t i = 0; i < sweep.cases; i++)
        seen[rp_sweep_argument(16, sweep.inputs, i, 0)]++;
    for (unsigned bits = 0; bits < 65536; bits++)
        assert_int_equal(seen[bits], bits == 0x7e00 ? 2046 : (bits & 0x7fff) <= 0x7c00);

    sweep = sweep_of("pow", RP_F16, RP_NONE);
    assert_int_equal(sweep.cases, 1ULL << 32);
    assert_int_equal(rp_sweep_argument(16, sweep.inputs, 0x78018000, 0), 0xbc00);
    assert_int_equal(rp_sweep_argument(16, sweep.inputs, 0x78018000, 1), 0x4000);
}

static void special_values_come_first(void **state)
{
    (void)state;
    static const float expected[] = {0,
                                     0x1p-149F,
                                     0x1.fffffcp-127F,
                                     0x1p-126F,
                                     0.5F,
                                     0x1.fffffep-1F,
                                     1,
                                     0x1.000002p0F,
                                     1.5F,
                                     2,
                                     3,
                                     0x1.921fb4p0F,
                                     8388609,
                                     0x1.fffffep127F,
                                     INFINITY};
    rp_sweep sweep = sweep_of("exp", RP_F32, 0);
    for (unsigned i = 0; i < 2 * RP_COUNT(expected); i++)
        assert_int_equal(rp_sweep_argument(32, sweep.inputs, i, 0),
                         rp_float_encode(RP_F32, i % 2 ? -expected[i / 2] : expected[i / 2]));
    assert_int_equal(rp_sweep_argument(32, sweep.inputs, 31, 0), 0x7fc00000);
}

/* The first cases of exp are 0, -0, and then values whose result is 1 too. */
static void wrong_results_are_counted(void **state)
{
    (void)state;
    rp_sweep sweep = sweep_of("exp", RP_F32, 0);
    uint32_t results[] = {0x3f800000, 0x3f800003, 0x3f800004, 0x3f7ffff7, 0x3f800009, 0x7fc00001};
    rp_sweep_row row = rp_sweep_check(&sweep, 0, 5, results);
    assert_int_equal(row.failures, 3);
    assert_int_equal(row.first_failure, 2);
    assert_int_equal(row.max_ulp, 9);
    assert_int_equal(row.worst_case, 3);
    assert_int_equal(row.worst_actual, 0x3f7ffff7);
    assert_int_equal(row.worst_expected, 0x3f800000);

    sweep.what.ulp = UINT64_MAX;
    rp_sweep_row later = rp_sweep_check(&sweep, 5, 1, results + 5);
    rp_sweep_merge(&row, &later);
    assert_int_equal(row.failures, 4);
    assert_int_equal(row.nan_failures, 1);
    assert_int_equal(row.first_failure, 2);
    assert_int_equal(row.worst_case, 5);
    assert_int_equal(row.digest, rp_sweep_check(&sweep, 0, 6, results).digest);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(the_oracle_rounds_as_mpfr_does),
        ARENA_TEST(symmetry_changes_no_result),
        ARENA_TEST(an_exhaustive_sweep_has_every_number_once),
        ARENA_TEST(special_values_come_first),
        ARENA_TEST(wrong_results_are_counted),
    };
    return cmocka_run_group_tests(tests, NULL, NULL) != 0;
}
