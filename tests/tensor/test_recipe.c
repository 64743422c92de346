#include "base/digest.h"
#include "base/file.h"
#include "base/text.h"
#include "support/check.h"
#include "tensor/oracle.h"
#include "tensor/recipe.h"

#include <fenv.h>

static uint8_t *generate(rp_arena *arena, const rp_recipe *recipe, uint64_t first, size_t count)
{
    assert_ok(rp_recipe_check(recipe));
    uint8_t *elements = rp_arena_allocate(arena, count, rp_type_size(recipe->type));
    rp_recipe_generate(recipe, first, count, elements);
    return elements;
}

static uint64_t integer(const char *text)
{
    return strtoull(text, NULL, 0);
}

static void assert_vector(rp_arena *arena, const char *line, int rounding)
{
    enum { KIND, TYPE, SEED, FROM, TO, FIRST, COUNT, DIGEST, COLUMNS };
    rp_strings words = rp_split(arena, line, " ");
    assert_int_equal(words.count, COLUMNS);
    const char **word = words.items;
    rp_recipe recipe = {rp_same_text(word[KIND], "normal") ? RP_RECIPE_NORMAL : RP_RECIPE_UNIFORM,
                        .seed = integer(word[SEED]),
                        .a = strtod(word[FROM], NULL),
                        .b = strtod(word[TO], NULL),
                        .low = integer(word[FROM]),
                        .high = integer(word[TO])};
    assert_true(rp_type_from_name(word[TYPE], &recipe.type));
    size_t count = integer(word[COUNT]), size = rp_type_size(recipe.type);
    uint8_t *elements = rp_arena_allocate(arena, count, size);
    assert_ok(rp_recipe_check(&recipe));
    fesetround(rounding);
    rp_recipe_generate(&recipe, integer(word[FIRST]), count, elements);
    fesetround(FE_TONEAREST);
    rp_digest digest = rp_sha256(elements, count * size);
    assert_contains(line, rp_digest_hex(&digest).text);
}

static void frozen_vectors_hold_in_any_rounding_mode(void **state)
{
    rp_bytes file;
    assert_ok(rp_file_read(*state, "tests/tensor/recipes.txt", &file));
    rp_strings lines = rp_split(*state, (const char *)file.data, "\n");
    assert_true(lines.count > 50);
    RP_EACH (line, lines) {
        if (**line == '#') continue;
        assert_vector(*state, *line, FE_TONEAREST);
        assert_vector(*state, *line, FE_UPWARD);
    }
}

static void seeds_are_frozen(void **state)
{
    (void)state;
    assert_int_equal(rp_recipe_seed(0, "x"), 0xe6c015d341c890b1);
    assert_int_equal(rp_recipe_seed(0x0102030405060708, "entrée"), 0x627c2296212248c9);
}

static void pieces_equal_the_whole(void **state)
{
    enum { COUNT = 1500 };
    random_source source = {{4}};
    for (rp_type type = 0; type < RP_TYPE_COUNT; type++) {
        for (int kind = RP_RECIPE_UNIFORM; kind <= RP_RECIPE_UNIFORM + rp_type_is_float(type);
             kind++) {
            rp_recipe recipe = {kind, type, 9, .a = -1, .b = 2, .high = 1};
            size_t size = rp_type_size(type);
            const uint8_t *whole = generate(*state, &recipe, 0, COUNT);
            for (size_t first = 0, count; first < COUNT; first += count) {
                count = random_below(&source, 40);
                count = RP_MIN(count, COUNT - first);
                assert_memory_equal(generate(*state, &recipe, first, count), whole + first * size,
                                    count * size);
            }
        }
    }
}

static void fill_repeats_its_value_and_stops(void **state)
{
    static const uint8_t value[16] = "0123456789abcdef";
    static const size_t counts[] = {0, 1, 2, 3, 1024, 5001};
    rp_recipe recipe = {RP_RECIPE_FILL, RP_C128, .value = {value, sizeof value}};
    assert_ok(rp_recipe_check(&recipe));
    for (size_t i = 0; i < RP_COUNT(counts); i++) {
        uint8_t *elements = rp_arena_allocate(*state, counts[i] + 1, sizeof value);
        rp_recipe_generate(&recipe, 7, counts[i], elements);
        for (size_t at = 0; at < counts[i]; at++)
            assert_memory_equal(elements + at * sizeof value, value, sizeof value);
        assert_int_equal(elements[counts[i] * sizeof value], 0);
    }
}

static void uniform_floats_stay_between_their_ends(void **state)
{
    enum { COUNT = 20000 };
    for (rp_type type = RP_F8E4M3; type <= RP_F64; type++) {
        rp_recipe recipe = {RP_RECIPE_UNIFORM, type, 5, .a = 0.1, .b = 0.7};
        const uint8_t *elements = generate(*state, &recipe, 0, COUNT);
        for (size_t i = 0; i < COUNT; i++) {
            long double value = true_value(type, bits_at(elements, rp_type_size(type), i));
            assert_true(value >= recipe.a && value <= recipe.b);
        }
    }
}

static void impossible_recipes_are_refused(void **state)
{
    (void)state;
    static const struct {
        rp_recipe recipe;
        const char *cause;
    } all[] = {
        {{RP_RECIPE_FILL, .type = RP_F32}, "the value has 0 bytes"},
        {{RP_RECIPE_FILL, .type = RP_TYPE_COUNT}, "unknown type"},
        {{RP_RECIPE_NORMAL + 1, .type = RP_F32}, "unknown kind"},
        {{RP_RECIPE_UNIFORM, RP_BOOL, .high = 2}, "out of range for bool"},
        {{RP_RECIPE_UNIFORM, RP_I8, .low = -129}, "out of range for i8"},
        {{RP_RECIPE_UNIFORM, RP_I8, .high = 128}, "out of range for i8"},
        {{RP_RECIPE_UNIFORM, RP_U32, .low = -1}, "out of range for u32"},
        {{RP_RECIPE_UNIFORM, RP_I64, .high = -1}, "above the high end"},
        {{RP_RECIPE_UNIFORM, RP_U64, .low = -1}, "above the high end"},
        {{RP_RECIPE_UNIFORM, RP_F32, .a = 1}, "above the high end"},
        {{RP_RECIPE_UNIFORM, RP_F16, .b = 1e5}, "not a finite f16"},
        {{RP_RECIPE_UNIFORM, RP_C64, .b = 1e39}, "not a finite c64"},
        {{RP_RECIPE_UNIFORM, RP_F64, .a = NAN}, "not a finite f64"},
        {{RP_RECIPE_NORMAL, RP_F32, .b = -1}, "negative"},
        {{RP_RECIPE_NORMAL, RP_F32, .b = INFINITY}, "not a finite f32"},
        {{RP_RECIPE_NORMAL, RP_I32, .b = 1}, "floating-point"},
    };
    for (size_t i = 0; i < RP_COUNT(all); i++)
        assert_fails(rp_recipe_check(&all[i].recipe), RP_INVALID, all[i].cause);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(frozen_vectors_hold_in_any_rounding_mode),
        cmocka_unit_test(seeds_are_frozen),
        ARENA_TEST(pieces_equal_the_whole),
        ARENA_TEST(fill_repeats_its_value_and_stops),
        ARENA_TEST(uniform_floats_stay_between_their_ends),
        cmocka_unit_test(impossible_recipes_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL) != 0;
}
