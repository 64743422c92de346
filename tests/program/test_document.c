#include "program/document.h"
#include "support/check.h"

#include <string.h>
#include <unistd.h>

static rp_error *parse(rp_arena *arena, const char *text, const rp_node **out_root)
{
    return rp_document_parse(arena, "f", (rp_bytes){(const uint8_t *)text, strlen(text)}, out_root);
}

static void knows_places_and_nulls(void **state)
{
    const rp_node *root;
    assert_ok(
        parse(*state, "\xef\xbb\xbf# note\r\né: [~, 'null', !!str null, 010]\r\nb:\r\n", &root));
    const rp_entry *items = rp_node_find(root, "é")->entries.items;
    assert_true(items[0].value->kind == RP_NODE_NULL && items[1].value->kind == RP_NODE_TEXT);
    assert_true(items[2].value->kind == RP_NODE_TEXT);
    assert_string_equal(items[3].value->text, "010");
    assert_fails(rp_fail_at(items[1].value, "no"), RP_INVALID, "f:2:8: no");
    assert_true(rp_node_find(root, "b")->kind == RP_NODE_NULL);
    assert_null(rp_node_find(root, "c"));
}

static void follows_aliases_and_merges(void **state)
{
    const rp_node *root;
    assert_ok(parse(*state,
                    "a: &a {x: 1, y: 1}\nb: &b {y: 2, z: 2}\nc: {<<: [*a, *b], x: 3}\n"
                    "d: &a 4\ne: *a\n'<<': 5\n",
                    &root));
    const rp_node *merged = rp_node_find(root, "c");
    assert_int_equal(merged->entries.count, 3);
    assert_string_equal(rp_node_find(merged, "x")->text, "3");
    assert_string_equal(rp_node_find(merged, "y")->text, "1");
    assert_string_equal(rp_node_find(merged, "z")->text, "2");
    assert_string_equal(rp_node_find(root, "e")->text, "4");
    assert_string_equal(rp_node_find(root, "<<")->text, "5");
}

static void names_the_place_and_the_cause(void **state)
{
    static const char *const cases[][2] = {
        {"", "f:1:1: there is nothing in it"},
        {"# only\n", "f:1:1: there is nothing in it"},
        {"a: 1\nb: 2\n'a': 3", "f:3:1: the key 'a' is repeated; it is first on line 1"},
        {"a: [1,\n 2\nb: 3", "flow sequence that starts on line 1"},
        {"a:\n\tb: 1", "f:2:1: found a tab"},
        {"\xef\xbb\xbf# é\na:\n\tb: 1", "f:3:1: found a tab"},
        {"a: 1\nb: caf\xe9 au lait", "f:2:8: invalid trailing UTF-8 octet; the file must be UTF-8"},
        {"a: 1\n---\nb: 2", "f:3:1: a second document"},
        {"a:\xc2\xa0x\nb: 2", "line 1 has a no-break space"},
        {"\"\\ud83d\\udc69\"", "write the character itself"},
        {"a: *b", "f:1:4: no anchor 'b'"},
        {"a: &a [*a]", "no anchor 'a'"},
        {"a: \"x\\0y\"", "NUL"},
        {"[1]: 2", "a key must be text"},
        {"a: !include b", "the tag '!include'"},
        {"<<: 1", "must be a map"},
    };
    const rp_node *root;
    for (size_t i = 0; i < RP_COUNT(cases); i++)
        assert_fails(parse(*state, cases[i][0], &root), RP_INVALID, cases[i][1]);
}

static void bounds_size_nesting_and_expansion(void **state)
{
    const rp_node *root;
    const char *laughs = "- &0 a\n", *chain = laughs;
    for (int i = 0; i < 200; i++) {
        laughs = rp_format(*state, "%s- &%d [*%d, *%d]\n", laughs, i + 1, i, i);
        chain = rp_format(*state, "%s- &%d [*%d]\n", chain, i + 1, i);
    }
    assert_fails(parse(*state, laughs, &root), RP_INVALID, "with its aliases expanded");
    assert_fails(parse(*state, chain, &root), RP_INVALID, "nest more than 100");
    assert_fails(parse(*state, memset(RP_NEW(*state, char, 1000001), '[', 1000000), &root),
                 RP_INVALID, "nest more than 100");
    const char *path = write_text(*state, temporary_folder(*state), "big.yaml", "");
    assert_int_equal(truncate(path, RP_MAX_DOCUMENT_SIZE + 1), 0);
    assert_fails(rp_document_read(*state, path, &root), RP_INVALID, "larger than 16 MiB");
}

static void suggests_the_nearest_key(void **state)
{
    static const char *const cases[][2] = {
        {"nmae: 1", "did you mean 'name'?"},       {"ENV: 1", "did you mean 'env'?"},
        {"launch: 1", "did you mean 'launcher'?"}, {"name env: 1", "unknown key 'name env'"},
        {"vars: 1", ", of: name, env, launcher"},
    };
    for (size_t i = 0; i < RP_COUNT(cases); i++) {
        const rp_node *root;
        assert_ok(parse(*state, cases[i][0], &root));
        assert_fails(rp_node_expect_keys(root, "name env launcher", "it"), RP_INVALID, cases[i][1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(knows_places_and_nulls),        ARENA_TEST(follows_aliases_and_merges),
        ARENA_TEST(names_the_place_and_the_cause), ARENA_TEST(bounds_size_nesting_and_expansion),
        ARENA_TEST(suggests_the_nearest_key),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
