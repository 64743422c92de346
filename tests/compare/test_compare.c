/* The rules of docs/comparison.md, on cases worked out from it. */
#include "compare/judge.h"
#include "support/check.h"
#include "tensor/oracle.h"

#include <float.h>

#ifdef __x86_64__
#include <pmmintrin.h>
#endif

static bool passes_bits(rp_type type, rp_rule rule, uint64_t expected, uint64_t actual)
{
    return judge(type, rule, &expected, &actual, 1).bad == 0;
}

static bool passes(rp_rule rule, double expected, double actual)
{
    return judge(RP_F64, rule, &expected, &actual, 1).bad == 0;
}

static void exact_tells_zeros_apart_but_not_nans(void **state)
{
    (void)state;
    for (rp_type type = RP_F8E4M3; type <= RP_F64; type++) {
        uint64_t sign = sign_bit(type), nan = sign - 1;
        assert_false(passes_bits(type, EXACT, 0, sign));
        assert_false(passes_bits(type, ULP(0), sign, 0));
        assert_true(passes_bits(type, ULP(1), 0, sign));
        assert_true(passes_bits(type, NEAR(0, 0), 0, sign));
        assert_true(passes_bits(type, DEFAULT, sign, 0));
        assert_true(passes_bits(type, EXACT, nan, nan | sign));
        if (type != RP_F8E4M3) assert_true(passes_bits(type, EXACT, nan, overflow_code(type) + 1));
    }
}

static void no_rule_forgives_a_nan(void **state)
{
    (void)state;
    const rp_rule rules[] = {DEFAULT, EXACT, ULP(UINT64_MAX), NEAR(INFINITY, INFINITY),
                             RMS(INFINITY)};
    for (rp_type type = RP_F8E4M3; type <= RP_F64; type++) {
        uint64_t nan = sign_bit(type) - 1, infinity = overflow_code(type) - (type == RP_F8E4M3);
        for (size_t i = 0; i < RP_COUNT(rules); i++) {
            assert_false(passes_bits(type, rules[i], 1, nan));
            assert_false(passes_bits(type, rules[i], nan, 1));
            assert_false(passes_bits(type, rules[i], infinity, nan));
        }
    }
}

static void infinities_match_except_within_stated_ulp(void **state)
{
    (void)state;
    const rp_rule rules[] = {DEFAULT, EXACT, NEAR(INFINITY, INFINITY), RMS(INFINITY)};
    for (rp_type type = RP_F8E5M2; type <= RP_F64; type++) {
        uint64_t infinity = overflow_code(type);
        for (size_t i = 0; i < RP_COUNT(rules); i++) {
            assert_true(passes_bits(type, rules[i], infinity, infinity));
            assert_false(passes_bits(type, rules[i], infinity, infinity - 1));
            assert_false(passes_bits(type, rules[i], infinity - 1, infinity));
            assert_false(passes_bits(type, rules[i], infinity, infinity | sign_bit(type)));
        }
        assert_true(passes_bits(type, ULP(1), infinity - 1, infinity));
        assert_false(passes_bits(type, ULP(1), infinity - 2, infinity));
    }
}

/* For the single element 1, |r| + rms(r) is 2, and a step up is one epsilon. */
static void defaults_follow_the_type(void **state)
{
    (void)state;
    static const struct {
        rp_type type;
        uint64_t one, steps;
    } all[] = {{RP_F8E4M3, 0x38, 1},
               {RP_F8E5M2, 0x3c, 1},
               {RP_F16, 0x3c00, 8},
               {RP_BF16, 0x3f80, 8},
               {RP_F32, 0x3f800000, 160},
               {RP_C64, 0x3f800000, 160},
               {RP_I32, 1, 0},
               {RP_F64, 0x3ff0000000000000, 160},
               {RP_U64, 1, 0},
               {RP_BYTES, 1, 0}};
    for (size_t i = 0; i < RP_COUNT(all); i++) {
        uint64_t last = all[i].one + all[i].steps;
        assert_true(passes_bits(all[i].type, DEFAULT, all[i].one, last));
        assert_false(passes_bits(all[i].type, DEFAULT, all[i].one, last + 1));
    }
    assert_false(passes_bits(RP_BOOL, ULP(5), 0, 1));
    assert_false(passes_bits(RP_BYTES, NEAR(9, 9), 0, 1));
}

static void the_default_allows_cancellation_but_not_lost_tiny_outputs(void **state)
{
    (void)state;
    const float sums[] = {100, 0}, rounded[] = {100, 1e-4F};
    const float tiny[] = {1e-30F, -3e-30F}, zeros[] = {0, 0};
    assert_int_equal(judge(RP_F32, DEFAULT, sums, rounded, 2).bad, 0);
    assert_int_equal(judge(RP_F32, DEFAULT, tiny, zeros, 2).bad, 2);
    assert_int_equal(judge(RP_F32, DEFAULT, zeros, tiny, 2).bad, 2);
}

static void tolerance_is_inclusive_and_relative_to_the_expected(void **state)
{
    (void)state;
    assert_true(passes(NEAR(0.5, 0.25), 2, 3));
    assert_false(passes(NEAR(0.5, 0.25), 2, nextafter(3, 4)));
    assert_true(passes(NEAR(0, 0.5), 2, 1));
    assert_false(passes(NEAR(0, 0.5), 1, 2));
    assert_false(passes(NEAR(0, INFINITY), 0, 1));
    assert_false(passes(NEAR(NAN, 0), 0, 1));
    assert_false(passes(RMS(NAN), 1, 2));
}

static void extreme_doubles_never_pass_falsely(void **state)
{
    (void)state;
    const rp_rule rules[] = {DEFAULT, NEAR(0, 0.1), RMS(0.1)};
    for (int exponent = -1074; exponent <= 1023; exponent++) {
        double x = ldexp(1, exponent);
        const double expected[] = {x, x}, halved[] = {x, 0}, opposite[] = {-x, -x};
        for (size_t i = 0; i < RP_COUNT(rules); i++) {
            for (rp_type type = RP_F64; type <= RP_C128; type += RP_C128 - RP_F64) {
                size_t count = sizeof expected / rp_type_size(type);
                assert_int_equal(judge(type, rules[i], expected, halved, count).bad, 1);
                assert_int_equal(judge(type, rules[i], expected, opposite, count).bad, count);
            }
            if (x >= DBL_MIN) assert_true(passes(rules[i], x, nextafter(x, 0)));
        }
    }
    assert_false(passes(NEAR(DBL_MAX, 0.5), DBL_MAX, -DBL_MAX));
}

static void wide_integers_keep_every_bit(void **state)
{
    (void)state;
    const rp_rule rules[] = {DEFAULT, ULP(0), NEAR(0.5, 1e-20), RMS(1e-20)};
    for (size_t i = 0; i < RP_COUNT(rules); i++) {
        assert_false(passes_bits(RP_I64, rules[i], 1ULL << 53, (1ULL << 53) + 1));
        assert_false(passes_bits(RP_I64, rules[i], INT64_MIN, INT64_MIN + 1));
        assert_false(passes_bits(RP_U64, rules[i], UINT64_MAX, UINT64_MAX - 1));
    }
    assert_true(passes_bits(RP_U64, NEAR(1, 0), UINT64_MAX, UINT64_MAX - 1));
    assert_true(passes_bits(RP_I64, ULP(1), -1, 0));
    assert_false(passes_bits(RP_U64, ULP(1), UINT64_MAX, 0));
    assert_false(passes_bits(RP_I64, ULP(UINT64_MAX - 1), INT64_MAX, INT64_MIN));
}

static void flushing_subnormals_changes_no_verdict(void **state)
{
    (void)state;
#ifdef __x86_64__
    unsigned normal = _mm_getcsr(), flushing = normal | _MM_FLUSH_ZERO_ON | _MM_DENORMALS_ZERO_ON;
    _mm_setcsr(flushing);
    bool passed = passes_bits(RP_F32, DEFAULT, 1000, 0) || passes_bits(RP_F64, RMS(0.1), 1000, 0);
    bool near = passes_bits(RP_F32, DEFAULT, 1000000, 1000015);
    unsigned after = _mm_getcsr();
    _mm_setcsr(normal);
    assert_false(passed);
    assert_true(near);
    assert_int_equal(after & ~_MM_EXCEPT_MASK, flushing & ~_MM_EXCEPT_MASK);
#else
    skip();
#endif
}

static void complex_elements_are_judged_by_modulus(void **state)
{
    (void)state;
    const float expected[] = {30, 40}, moved[] = {33, 44};
    assert_int_equal(judge(RP_C64, NEAR(5, 0), expected, moved, 1).bad, 0);
    assert_int_equal(judge(RP_C64, NEAR(4.9, 0), expected, moved, 1).bad, 1);
    assert_int_equal(judge(RP_C64, NEAR(0, 0.1), expected, moved, 1).bad, 0);
    assert_int_equal(judge(RP_C64, NEAR(0, 0.099), expected, moved, 1).bad, 1);
    const float half_nan[] = {NAN, 1}, other[] = {NAN, 2}, swapped[] = {1, NAN};
    assert_int_equal(judge(RP_C64, DEFAULT, half_nan, other, 1).bad, 1);
    assert_int_equal(judge(RP_C64, DEFAULT, half_nan, swapped, 1).bad_nan, 1);
}

static void rms_judges_the_whole(void **state)
{
    (void)state;
    const float expected[] = {8, 1, 1, 1}, one_off[] = {8, 1, 3, 1}, huge[] = {8, 1, 1e30F, 1};
    assert_int_equal(judge(RP_F32, RMS(0.125), expected, one_off, 4).bad, 0);
    rp_tally tally = judge(RP_F32, RMS(0.124), expected, one_off, 4);
    assert_int_equal(tally.bad, 1);
    assert_int_equal(tally.first.index, 2);
    assert_int_equal(judge(RP_F32, RMS(1), expected, huge, 4).bad, 1);
}

static void scale_ignores_what_is_not_finite(void **state)
{
    (void)state;
    const double values[] = {NAN, 1, -INFINITY, -7};
    rp_scale scale = criterion_of(RP_F64, DEFAULT, values, 4).scale;
    assert_true(scale.rms == 5 && scale.peak == 7);
    for (size_t count = 0; count <= 1; count++) {
        scale = criterion_of(RP_F64, DEFAULT, values, count).scale;
        assert_true(scale.rms == 0 && scale.peak == 0);
    }
    assert_int_equal(judge(RP_F32, DEFAULT, NULL, NULL, 0).bad, 0);
}

static void a_failure_keeps_its_first_and_worst(void **state)
{
    (void)state;
    const float expected[] = {1, 2, 3, 4, 5}, actual[] = {1, 2.5F, 3, 9, 6};
    const uint64_t start = 1ULL << 40;
    rp_criterion criterion = criterion_of(RP_F32, NEAR(0.1, 0), expected, 5);
    rp_tally tally = rp_compare(&criterion, expected, actual, 5, start);
    assert_int_equal(tally.bad, 3);
    assert_int_equal(tally.first.index, start + 1);
    assert_int_equal(tally.worst.index, start + 3);
    assert_memory_equal(tally.first.actual, &actual[1], sizeof(float));
    assert_memory_equal(tally.worst.expected, &expected[3], sizeof(float));
}

static void failures_read_well(void **state)
{
    const float expected[] = {8, 1, 1, 1}, off[] = {8, 1, 3, 1}, nan[] = {8, NAN, 3, 1};
    const struct {
        rp_rule rule;
        const float *actual;
        const char *text;
    } all[] = {
        {EXACT, off, "1 of 4 differs"},
        {ULP(2), off, "1 of 4 beyond 2 ULP"},
        {DEFAULT, off, "1 of 4 beyond the default tolerance"},
        {RMS(0.1), off, "1 of 4 beyond RMS 0.1; the whole has RMS 0.125"},
        {EXACT, nan, "2 of 4 differ; 1 NaN against a number"},
    };
    for (size_t i = 0; i < RP_COUNT(all); i++) {
        rp_criterion criterion = criterion_of(RP_F32, all[i].rule, expected, 4);
        rp_tally tally = judge(RP_F32, all[i].rule, expected, all[i].actual, 4);
        assert_string_equal(rp_tally_text(*state, &criterion, &tally), all[i].text);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(exact_tells_zeros_apart_but_not_nans),
        cmocka_unit_test(no_rule_forgives_a_nan),
        cmocka_unit_test(infinities_match_except_within_stated_ulp),
        cmocka_unit_test(defaults_follow_the_type),
        cmocka_unit_test(the_default_allows_cancellation_but_not_lost_tiny_outputs),
        cmocka_unit_test(tolerance_is_inclusive_and_relative_to_the_expected),
        cmocka_unit_test(extreme_doubles_never_pass_falsely),
        cmocka_unit_test(wide_integers_keep_every_bit),
        cmocka_unit_test(flushing_subnormals_changes_no_verdict),
        cmocka_unit_test(complex_elements_are_judged_by_modulus),
        cmocka_unit_test(rms_judges_the_whole),
        cmocka_unit_test(scale_ignores_what_is_not_finite),
        cmocka_unit_test(a_failure_keeps_its_first_and_worst),
        ARENA_TEST(failures_read_well),
    };
    return cmocka_run_group_tests(tests, NULL, NULL) != 0;
}
