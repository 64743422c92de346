#include "base/digest.h"
#include "base/file.h"
#include "base/json.h"
#include "base/parallel.h"
#include "base/text.h"
#include "support/check.h"

#include <glob.h>
#include <stdatomic.h>
#include <sys/stat.h>
#include <unistd.h>

static void assert_holds(rp_arena *arena, const char *path, const char *text)
{
    rp_bytes bytes;
    assert_ok(rp_file_read(arena, path, &bytes));
    assert_string_equal((const char *)bytes.data, text);
}

static void a_draft_that_is_dropped_leaves_the_old_file_and_nothing_else(void **state)
{
    const char *folder = temporary_folder(*state), *path = write_text(*state, folder, "a", "old");
    rp_arena *arena = rp_arena_new();
    rp_draft *draft;
    assert_ok(rp_draft_begin(arena, path, &draft));
    assert_ok(rp_write_at(draft->fd, "new", 3, 0));
    assert_holds(*state, path, "old");
    rp_arena_free(arena);
    assert_holds(*state, path, "old");
    glob_t hidden;
    assert_int_equal(glob(rp_format(*state, "%s/.r*", folder), 0, NULL, &hidden), GLOB_NOMATCH);
}

static void writing_through_a_link_replaces_what_it_points_to(void **state)
{
    const char *folder = temporary_folder(*state), *path = write_text(*state, folder, "a", "old");
    const char *link = rp_format(*state, "%s/link", folder);
    assert_int_equal(symlink(path, link), 0);
    assert_ok(rp_file_write(link, "new", 3));
    assert_holds(*state, path, "new");
}

static void only_regular_files_are_read(void **state)
{
    const char *folder = temporary_folder(*state), *pipe = rp_format(*state, "%s/pipe", folder);
    rp_bytes bytes;
    assert_int_equal(mkfifo(pipe, 0600), 0);
    assert_fails(rp_file_read(*state, pipe, &bytes), RP_INVALID, "pipe: not a regular file");
    assert_fails(rp_file_map(*state, folder, &bytes), RP_INVALID, "is a folder");
}

static rp_error *fail_from_500(void *sum, size_t index)
{
    if (index >= 500) return rp_fail(RP_FAILED, "task %zu.", index);
    atomic_fetch_add((atomic_size_t *)sum, index);
    return NULL;
}

static void a_parallel_loop_gives_its_first_failure_after_all_before_it(void **state)
{
    (void)state;
    atomic_size_t sum = 0;
    assert_fails(rp_parallel_for(1000, fail_from_500, &sum), RP_FAILED, "task 500.");
    assert_int_equal(sum, 499 * 500 / 2);
}

static rp_error *do_nothing(void *context, size_t index)
{
    (void)context, (void)index;
    return NULL;
}

static rp_error *use_own_buffer(void *buffers, size_t index)
{
    size_t *own = rp_task_buffer(buffers);
    *own = index;
    RP_TRY(rp_parallel_for(4, do_nothing, NULL));
    return rp_task_buffer(buffers) == own && *own == index ? NULL : rp_fail(RP_FAILED, "shared");
}

static void a_task_keeps_its_buffer_across_a_loop_of_its_own(void **state)
{
    assert_ok(rp_parallel_for(200, use_own_buffer, rp_task_buffers_new(*state, sizeof(size_t))));
}

static void sha256_is_the_standards(void **state)
{
    (void)state;
    rp_digest digest = rp_sha256("abc", 3);
    assert_string_equal(rp_digest_hex(&digest).text,
                        "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
}

static void json_takes_any_text_and_any_count(void **state)
{
    assert_string_equal(json_string_value(rp_json_own(*state, rp_json_text("café"))), "café");
    assert_string_equal(json_string_value(rp_json_own(*state, rp_json_text("caf\xe9"))), "caf?");
    assert_int_equal(json_integer_value(rp_json_own(*state, rp_json_count(UINT64_MAX))),
                     9007199254740991);
}

static void lists_match_whole_words_or_patterns(void **state)
{
    (void)state;
    assert_true(rp_is_listed("max", "max-size max"));
    assert_false(rp_is_listed("max", "max-size size"));
    assert_false(rp_is_listed("max-size", "max size"));
    assert_false(rp_is_listed("", "max size "));
    assert_true(rp_is_listed("max-size", "min max*"));
    assert_true(rp_is_listed("max-size", "min *size"));
    assert_false(rp_is_listed("max", "* &"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(a_draft_that_is_dropped_leaves_the_old_file_and_nothing_else),
        ARENA_TEST(writing_through_a_link_replaces_what_it_points_to),
        ARENA_TEST(only_regular_files_are_read),
        cmocka_unit_test(a_parallel_loop_gives_its_first_failure_after_all_before_it),
        ARENA_TEST(a_task_keeps_its_buffer_across_a_loop_of_its_own),
        cmocka_unit_test(sha256_is_the_standards),
        ARENA_TEST(json_takes_any_text_and_any_count),
        cmocka_unit_test(lists_match_whole_words_or_patterns),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
