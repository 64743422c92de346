#include "base/file.h"
#include "support/check.h"
#include "target/cache.h"
#include "target/stack.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const rp_digest KEY = {{1}}, ALIAS = {{3}};

static const char *keep_one(rp_arena *arena, rp_strings dependencies)
{
    const char *folder = temporary_folder(arena);
    setenv("XDG_CACHE_HOME", folder, 1);
    rp_binary binary = {.image = {(const uint8_t *)"co\0de", 5}};
    *RP_PUSH(arena, binary.names) = (rp_pair){.name = "k<1>", .value = "_Z1k"};
    rp_cache_keep(&KEY, &ALIAS, &binary, dependencies);
    return rp_format(arena, "%s/reprise/%s", folder, rp_digest_hex(&KEY).text);
}

static void an_entry_is_found_by_its_key_alone(void **state)
{
    keep_one(*state, (rp_strings){0});
    rp_binary found;
    assert_false(rp_cache_find(*state, &(rp_digest){{2}}, NULL, &found));
    assert_true(rp_cache_find(*state, &KEY, NULL, &found));
    assert_int_equal(found.image.size, 5);
    assert_memory_equal(found.image.data, "co\0de", 5);
    assert_string_equal(rp_pairs_find(found.names, "k<1>"), "_Z1k");
}

static void an_entry_is_found_by_each_alias_that_it_was_given(void **state)
{
    keep_one(*state, (rp_strings){0});
    rp_binary found;
    const rp_digest second = {{4}};
    assert_false(rp_cache_find_by_alias(*state, &second, &found));
    assert_true(rp_cache_find(*state, &KEY, &second, &found));
    assert_true(rp_cache_find_by_alias(*state, &second, &found));
    found = (rp_binary){0};
    assert_true(rp_cache_find_by_alias(*state, &ALIAS, &found));
    assert_memory_equal(found.image.data, "co\0de", 5);
    assert_string_equal(rp_pairs_find(found.names, "k<1>"), "_Z1k");
}

static bool is_found(rp_arena *arena, const rp_digest *name)
{
    rp_binary found;
    return rp_cache_find_by_alias(arena, &ALIAS, &found) ||
           rp_cache_find(arena, name, NULL, &found);
}

static void every_flipped_byte_and_truncation_is_a_miss(void **state)
{
    const rp_digest *names[] = {&KEY, &ALIAS};
    for (size_t i = 0; i < RP_COUNT(names); i++) {
        const char *folder = rp_path_folder(*state, keep_one(*state, (rp_strings){0}));
        const char *path = rp_format(*state, "%s/%s", folder, rp_digest_hex(names[i]).text);
        rp_bytes file;
        assert_ok(rp_file_read(*state, path, &file));
        assert_true(is_found(*state, names[i]));
        for (size_t at = 0; at < file.size; at++) {
            uint8_t *damaged = rp_copy(*state, file.data, file.size);
            damaged[at] ^= 1;
            assert_ok(rp_file_write(path, damaged, file.size));
            assert_false(is_found(*state, names[i]));
            assert_ok(rp_file_write(path, file.data, at));
            assert_false(is_found(*state, names[i]));
        }
    }
}

static void a_header_rewritten_with_its_old_size_and_date_is_a_miss(void **state)
{
    const char *header = write_text(*state, temporary_folder(*state), "a.h", "one");
    keep_one(*state, (rp_strings){&header, 1, 1});
    rp_binary found;
    assert_true(rp_cache_find(*state, &KEY, NULL, &found));

    struct stat before;
    assert_int_equal(stat(header, &before), 0);
    usleep(20000); /* the kernel's clock for files is coarse */
    int fd = open(header, O_WRONLY);
    rp_arena_own_fd(*state, fd);
    assert_ok(rp_write_at(fd, "two", 3, 0));
    assert_int_equal(futimens(fd, (struct timespec[]){before.st_atim, before.st_mtim}), 0);
    assert_false(is_found(*state, &KEY));
}

static void a_stack_shows_a_file_replaced_under_the_same_version(void **state)
{
    const char *folder = temporary_folder(*state);
    rp_stack stacks[2];
    for (int i = 0; i < 2; i++) {
        stacks[i] = rp_stack_begin(*state, "device");
        rp_stack_add(*state, &stacks[i], "runtime", "/proc/self/exe", "1.0");
        rp_stack_add(*state, &stacks[i], "compiler",
                     write_text(*state, folder, "cc", i ? "b" : "a"), "1.0");
    }
    rp_stack_changes changes = rp_stack_compare(*state, &stacks[0], &stacks[1]);
    assert_int_equal(changes.count, 1);
    assert_string_equal(changes.items[0].what, "compiler");
    assert_contains(changes.items[0].before, "build ca978112ca1b"); /* SHA-256 of "a" */
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(an_entry_is_found_by_its_key_alone),
        ARENA_TEST(an_entry_is_found_by_each_alias_that_it_was_given),
        ARENA_TEST(every_flipped_byte_and_truncation_is_a_miss),
        ARENA_TEST(a_header_rewritten_with_its_old_size_and_date_is_a_miss),
        ARENA_TEST(a_stack_shows_a_file_replaced_under_the_same_version),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
