/* What a unit's alias covers. */
#include "base/text.h"
#include "support/check.h"
#include "target/cache.h"
#include "target/unit_cache.h"

#include <string.h>

static const rp_digest COMPILER = {{1}};

static rp_file file_of(rp_store *store, const char *name, const char *text)
{
    rp_bytes bytes = {(const uint8_t *)text, strlen(text)};
    return (rp_file){.name = name, .blob = rp_memory_store_add(store, bytes)};
}

static rp_unit sample_unit(rp_arena *arena, rp_module *module)
{
    rp_store *store = rp_memory_store_new(arena);
    *module = (rp_module){.options = rp_split(arena, "-DA -UA", " "),
                          .include_folders = rp_split(arena, "a b", " ")};
    *RP_PUSH(arena, module->files) = file_of(store, "k.hip", "source");
    *RP_PUSH(arena, module->files) = file_of(store, "a/k.h", "header");
    return (rp_unit){module, store, .kernels = rp_split(arena, "k l", " "),
                     .variables = rp_split(arena, "v", " "), .wave = 32};
}

static bool is_found(rp_arena *arena, const rp_unit *unit, const rp_digest *compiler)
{
    return rp_unit_find_cached(arena, unit, rp_unit_alias(arena, unit, compiler), &(rp_binary){0});
}

static void keep_sample(rp_arena *arena)
{
    setenv("XDG_CACHE_HOME", temporary_folder(arena), 1);
    rp_module module;
    rp_unit unit = sample_unit(arena, &module);
    rp_cache_keep(&(rp_digest){{2}}, rp_unit_alias(arena, &unit, &COMPILER),
                  &(rp_binary){.image = {(const uint8_t *)"code", 4}}, (rp_strings){0});
}

#define ASSERT_MISSED_AFTER(change)                                                                \
    do {                                                                                           \
        unit = sample_unit(arena, &module);                                                        \
        assert_true(is_found(arena, &unit, &COMPILER));                                            \
        change;                                                                                    \
        assert_false(is_found(arena, &unit, &COMPILER));                                           \
    } while (0)

static void a_change_to_any_part_of_a_unit_is_a_miss(void **state)
{
    rp_arena *arena = *state;
    rp_module module;
    rp_unit unit;
    keep_sample(arena);
    ASSERT_MISSED_AFTER(module.files.items[0] = file_of(unit.store, "k.hip", "Source"));
    ASSERT_MISSED_AFTER(module.files.items[1] = file_of(unit.store, "a/k.h", "Header"));
    ASSERT_MISSED_AFTER(module.files.items[0].name = "k.cu");
    ASSERT_MISSED_AFTER(module.files.items[1].name = "b/k.h");
    ASSERT_MISSED_AFTER(*RP_PUSH(arena, module.files) = file_of(unit.store, "k.h", ""));
    ASSERT_MISSED_AFTER(module.options = rp_split(arena, "-UA -DA", " "));
    ASSERT_MISSED_AFTER(module.include_folders = rp_split(arena, "b a", " "));
    ASSERT_MISSED_AFTER(unit.kernels.count = 1);
    ASSERT_MISSED_AFTER(unit.variables.count = 0);
    ASSERT_MISSED_AFTER((unit.kernels.count = 1, unit.variables = rp_split(arena, "l v", " ")));
    ASSERT_MISSED_AFTER(unit.linked = true);
    ASSERT_MISSED_AFTER(unit.wave = 64);
    ASSERT_MISSED_AFTER(unit.vetted = true);
    unit = sample_unit(arena, &module);
    assert_false(is_found(arena, &unit, &(rp_digest){{3}}));
}

static void a_source_that_is_lost_or_damaged_is_a_miss(void **state)
{
    rp_arena *arena = *state;
    rp_module module;
    rp_unit unit;
    keep_sample(arena);
    ASSERT_MISSED_AFTER(unit.store = rp_memory_store_new(arena));

    char header[] = "header";
    unit.store = rp_memory_store_new(arena);
    module.files.items[0] = file_of(unit.store, "k.hip", "source");
    module.files.items[1] = file_of(unit.store, "a/k.h", header);
    assert_true(is_found(arena, &unit, &COMPILER));
    header[0] = 'H';
    assert_false(is_found(arena, &unit, &COMPILER));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(a_change_to_any_part_of_a_unit_is_a_miss),
        ARENA_TEST(a_source_that_is_lost_or_damaged_is_a_miss),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
