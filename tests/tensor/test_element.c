#include "support/check.h"
#include "tensor/element.h"
#include "tensor/oracle.h"

#include <fenv.h>
#include <float.h>

static const rp_type narrow_floats[] = {RP_F8E4M3, RP_F8E5M2, RP_F16, RP_BF16};

static uint64_t encode(rp_type type, double value)
{
    uint64_t bits = 0;
    rp_element_from_double(type, value, &bits);
    return bits;
}

static uint64_t parse(rp_type type, const char *text)
{
    uint64_t bits = 0;
    assert_ok(rp_element_parse(type, text, &bits));
    return bits;
}

static void every_narrow_code_decodes(void **state)
{
    (void)state;
    for (rp_type type = 0; type < RP_TYPE_COUNT; type++) {
        if (rp_type_size(type) > 2) continue;
        for (uint64_t bits = 0; bits < 2 * sign_bit(type); bits++) {
            long double expected = true_value(type, bits);
            double actual = rp_element_to_double(type, &bits);
            assert_true(isnan(expected) ? isnan(actual) : actual == expected);
            if (!isnan(expected)) assert_int_equal(!signbit(actual), !signbit(expected));
        }
    }
}

static void assert_encodes(rp_type type, double magnitude, uint64_t code)
{
    assert_int_equal(encode(type, magnitude), code);
    assert_int_equal(encode(type, -magnitude), code | sign_bit(type));
}

/* Rounding is monotonic, so the two sides of every tie settle it for all doubles. */
static void every_narrow_tie_rounds_to_even(void **state)
{
    (void)state;
    for (size_t i = 0; i < RP_COUNT(narrow_floats); i++) {
        rp_type type = narrow_floats[i];
        for (uint64_t code = 0; code < overflow_code(type); code++) {
            double value = (double)unbounded_value(type, code);
            double tie = (value + (double)unbounded_value(type, code + 1)) / 2;
            assert_encodes(type, value, code);
            assert_encodes(type, nextafter(tie, 0), code);
            assert_encodes(type, tie, code + code % 2);
            assert_encodes(type, nextafter(tie, INFINITY), code + 1);
        }
        for (int exponent = -1074; exponent <= 1024; exponent++) {
            double value = ldexp(1.25, exponent);
            if (value < unbounded_value(type, 1) / 2) assert_encodes(type, value, 0);
            if (value > unbounded_value(type, overflow_code(type)))
                assert_encodes(type, value, overflow_code(type));
        }
        assert_true(isnan(true_value(type, encode(type, NAN))));
    }
}

static void assert_text_round_trips(rp_type type, uint64_t bits)
{
    RP_SCRATCH(arena);
    const char *text = rp_element_text(arena, type, &bits);
    if (isnan(true_value(type, bits)))
        assert_string_equal(text, "nan");
    else
        assert_int_equal(parse(type, text), bits);
}

static void text_round_trips(void **state)
{
    (void)state;
    random_source source = {{1}};
    for (rp_type type = RP_I8; type <= RP_F64; type++) {
        uint64_t all_ones = 2 * sign_bit(type) - 1;
        bool exhaustive = rp_type_size(type) <= 2;
        for (uint64_t i = 0; i <= (exhaustive ? all_ones : 3000); i++)
            assert_text_round_trips(type, exhaustive ? i : random_bits(&source) & all_ones);
        for (uint64_t bit = sign_bit(type); bit; bit /= 2) {
            assert_text_round_trips(type, bit);
            assert_text_round_trips(type, bit - 1);
            assert_text_round_trips(type, all_ones - (bit - 1));
        }
    }
}

static void numbers_parse_as_people_write_them(void **state)
{
    (void)state;
    static const struct {
        rp_type type;
        const char *text;
        uint64_t bits;
    } all[] = {
        {RP_BOOL, "True", 1},
        {RP_BOOL, "0", 0},
        {RP_I8, "-128", 0x80},
        {RP_I32, "-0x10", 0xfffffff0},
        {RP_I32, "010", 10},
        {RP_U32, "1e3", 1000},
        {RP_U16, "+7.0", 7},
        {RP_I64, "9007199254740993", (1ULL << 53) + 1},
        {RP_I64, "-9223372036854775808", 1ULL << 63},
        {RP_U64, "18446744073709551615", UINT64_MAX},
        {RP_F32, ".5", 0x3f000000},
        {RP_F32, "1e-3", 0x3a83126f},
        {RP_F32, "-0", 0x80000000},
        {RP_F32, "-.inf", 0xff800000},
        {RP_F32, ".NaN", 0x7fc00000},
        {RP_F32, "-1e-5000", 0x80000000},
        {RP_F32, "3.4028235e38", 0x7f7fffff},
        {RP_F64, "5e-324", 1},
        {RP_F64, "0x1.8p1", 0x4008000000000000},
        {RP_F16, "65519", 0x7bff},
        {RP_F8E4M3, "448", 0x7e},
        {RP_F8E4M3, "nan", 0x7f},
        {RP_F8E5M2, "inf", 0x7c},
        {RP_C64, "2", 0x40000000},
        /* Rounding through a wider type would land on the tie, and then on the wrong side. */
        {RP_F16, "1.00048828125", 0x3c00},
        {RP_F16, "1.000488281250000000000000000001", 0x3c01},
        {RP_BF16, "-1.011718749999999999999999999999", 0xbf81},
        {RP_F32, "16777217.00000000000000000001", 0x4b800001},
        {RP_F64, "9007199254740993.0000000000000001", 0x4340000000000001},
    };
    for (size_t i = 0; i < RP_COUNT(all); i++)
        assert_int_equal(parse(all[i].type, all[i].text), all[i].bits);
}

static void bad_numbers_are_refused_and_write_nothing(void **state)
{
    (void)state;
    static const struct {
        rp_type type;
        const char *text, *cause;
    } all[] = {
        {RP_F32, "", "not a number"},
        {RP_F32, " 1", "not a number"},
        {RP_F32, "1,5", "'1,5' is not a number"},
        {RP_F32, "1.0f", "not a number"},
        {RP_I32, "1.5", "not an integer"},
        {RP_I32, "nan", "not an integer"},
        {RP_I64, "1.0000000000000000000000001", "not an integer"},
        {RP_BOOL, "2", "out of range"},
        {RP_I8, "128", "holds -128 to 127"},
        {RP_U8, "-1", "holds 0 to 255"},
        {RP_I32, "inf", "out of range"},
        {RP_I64, "-9223372036854775809", "out of range"},
        {RP_U64, "18446744073709551616", "out of range"},
        {RP_F8E4M3, "inf", "largest value is 448"},
        {RP_F8E4M3, "465", "out of range"},
        {RP_F16, "65520", "largest value is 65504"},
        {RP_F32, "-1e39", "out of range"},
        {RP_F64, "1e309", "out of range"},
        {RP_F64, "1e5000", "out of range"},
    };
    for (size_t i = 0; i < RP_COUNT(all); i++) {
        uint64_t element = 42;
        assert_fails(rp_element_parse(all[i].type, all[i].text, &element), RP_INVALID,
                     all[i].cause);
        assert_int_equal(element, 42);
    }
}

static void parsing_neither_heeds_nor_changes_the_rounding_mode(void **state)
{
    (void)state;
    fesetround(FE_DOWNWARD);
    uint64_t bits = parse(RP_F32, "0.1");
    int mode = fegetround();
    fesetround(FE_TONEAREST);
    assert_int_equal(bits, 0x3dcccccd);
    assert_int_equal(mode, FE_DOWNWARD);
}

static void elements_print_briefly(void **state)
{
    assert_string_equal(rp_element_text(*state, RP_F32, &(float){0.1F}), "0.1");
    assert_string_equal(rp_element_text(*state, RP_F32, &(float){-0.0F}), "-0");
    assert_string_equal(rp_element_text(*state, RP_F64, &(double){DBL_TRUE_MIN}), "5e-324");
    assert_string_equal(rp_element_text(*state, RP_F8E4M3, "\x7e"), "448");
    assert_string_equal(rp_element_text(*state, RP_BOOL, "\1"), "true");
    assert_string_equal(rp_element_text(*state, RP_BOOL, "\xff"), "255");
    assert_string_equal(rp_element_text(*state, RP_I8, "\xff"), "-1");
    assert_string_equal(rp_element_text(*state, RP_C64, ((float[]){1, 2})), "1+2i");
    assert_string_equal(rp_element_text(*state, RP_C128, ((double[]){0.5, -INFINITY})), "0.5-infi");
    assert_string_equal(rp_element_bits(*state, RP_F16, &(uint16_t){1}), "0x0001");
    assert_string_equal(rp_element_bits(*state, RP_C64, ((float[]){1, 0})),
                        "0x3f800000,0x00000000");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_narrow_code_decodes),
        cmocka_unit_test(every_narrow_tie_rounds_to_even),
        cmocka_unit_test(text_round_trips),
        cmocka_unit_test(numbers_parse_as_people_write_them),
        cmocka_unit_test(bad_numbers_are_refused_and_write_nothing),
        cmocka_unit_test(parsing_neither_heeds_nor_changes_the_rounding_mode),
        ARENA_TEST(elements_print_briefly),
    };
    return cmocka_run_group_tests(tests, NULL, NULL) != 0;
}
