#include "support/check.h"
#include "tensor/rule.h"

#define SHAPE(...)                                                                                 \
    (rp_shape)                                                                                     \
    {                                                                                              \
        (uint64_t[]){__VA_ARGS__}, RP_COUNT(((uint64_t[]){__VA_ARGS__})), 0                        \
    }

static void names_give_types_and_sizes(void **state)
{
    (void)state;
    static const struct {
        const char *name;
        size_t size;
    } all[] = {{"bytes", 1}, {"bool", 1}, {"i8", 1},  {"u8", 1},  {"i16", 2},    {"u16", 2},
               {"i32", 4},   {"u32", 4},  {"i64", 8}, {"u64", 8}, {"f8e4m3", 1}, {"f8e5m2", 1},
               {"f16", 2},   {"bf16", 2}, {"f32", 4}, {"f64", 8}, {"c64", 8},    {"c128", 16}};
    assert_int_equal(RP_COUNT(all), RP_TYPE_COUNT);
    rp_type type;
    for (size_t i = 0; i < RP_COUNT(all); i++) {
        char initial = all[i].name[0];
        assert_true(rp_type_from_name(all[i].name, &type));
        assert_string_equal(rp_type_name(type), all[i].name);
        assert_int_equal(rp_type_size(type), all[i].size);
        assert_int_equal(rp_type_is_signed_integer(type), initial == 'i');
        assert_int_equal(rp_type_is_float(type),
                         initial == 'f' || initial == 'c' || type == RP_BF16);
        assert_int_equal(rp_type_size(rp_type_component(type)), all[i].size >> (initial == 'c'));
    }
    assert_false(rp_type_from_name("F32", &type));
    assert_false(rp_type_from_name("", &type));
}

static void sizes_never_wrap(void **state)
{
    (void)state;
    uint64_t size;
    assert_true(rp_tensor_size(RP_C128, (rp_shape){0}, &size));
    assert_int_equal(size, 16);
    assert_true(rp_tensor_size(RP_F32, SHAPE(1 << 20, 1 << 20, 3), &size));
    assert_int_equal(size, 12ULL << 40);
    assert_true(rp_tensor_size(RP_U8, SHAPE(INT64_MAX), &size));
    assert_true(rp_tensor_size(RP_F64, SHAPE(UINT64_MAX, UINT64_MAX, 0), &size));
    assert_int_equal(size, 0);
    assert_false(rp_tensor_size(RP_U8, SHAPE(1ULL << 63), &size));
    assert_false(rp_tensor_size(RP_F32, SHAPE(1ULL << 62), &size));
    assert_false(rp_tensor_size(RP_U8, SHAPE(1ULL << 32, 1ULL << 32, 5), &size));
}

static void shapes_compare_and_print(void **state)
{
    assert_true(rp_shape_equal((rp_shape){0}, (rp_shape){0}));
    assert_true(rp_shape_equal(SHAPE(4, 8), SHAPE(4, 8)));
    assert_false(rp_shape_equal(SHAPE(4, 8), SHAPE(4, 9)));
    assert_false(rp_shape_equal(SHAPE(1), (rp_shape){0}));
    assert_string_equal(rp_tensor_text(*state, RP_F32, SHAPE(4, 8)), "f32[4, 8]");
    assert_string_equal(rp_tensor_text(*state, RP_BOOL, (rp_shape){0}), "bool[]");
}

static void rules_print(void **state)
{
    static const struct {
        rp_rule rule;
        const char *text;
    } all[] = {{{.kind = RP_RULE_DEFAULT}, "the default tolerance"},
               {{.kind = RP_RULE_EXACT}, "exact"},
               {{RP_RULE_ULP, .ulp = 2}, "2 ULP"},
               {{RP_RULE_NEAR, .atol = 1e-3, .rtol = 0.01}, "atol 0.001, rtol 0.01"},
               {{RP_RULE_RMS, .rms = 1e-5}, "RMS 1e-05"}};
    for (size_t i = 0; i < RP_COUNT(all); i++)
        assert_string_equal(rp_rule_text(*state, &all[i].rule), all[i].text);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(names_give_types_and_sizes),
        cmocka_unit_test(sizes_never_wrap),
        ARENA_TEST(shapes_compare_and_print),
        ARENA_TEST(rules_print),
    };
    return cmocka_run_group_tests(tests, NULL, NULL) != 0;
}
