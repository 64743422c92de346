#include "program/blob.h"
#include "program/program.h"
#include "support/check.h"

#include <string.h>

static rp_bytes text_bytes(const char *text)
{
    return (rp_bytes){(const uint8_t *)text, strlen(text)};
}

static void cuts_at_the_chunk_size(void **state)
{
    static const size_t sizes[][2] = {{0, 0}, {1, 1}, {RP_CHUNK_SIZE, 1}, {RP_CHUNK_SIZE + 1, 2}};
    rp_store *store = rp_memory_store_new(*state);
    uint8_t *data = RP_NEW(*state, uint8_t, RP_CHUNK_SIZE + 1);
    for (size_t i = 0; i <= RP_CHUNK_SIZE; i++)
        data[i] = (uint8_t)(i % 251 + 1);
    for (size_t i = 0; i < RP_COUNT(sizes); i++) {
        rp_blob blob = rp_memory_store_add(store, (rp_bytes){data, sizes[i][0]});
        assert_int_equal(blob.chunks.count, sizes[i][1]);
        rp_bytes read;
        assert_ok(rp_blob_read(*state, store, &blob, &read));
        assert_int_equal(read.size, sizes[i][0]);
        assert_true(memcmp(read.data, data, read.size) == 0 && read.data[read.size] == 0);
    }
    assert_int_equal(rp_chunk_count(UINT64_MAX), (uint64_t)1 << 42);
    assert_int_equal(rp_chunk_size(((uint64_t)5 << 30) + 3, 1280), 3);
}

static void knows_chunks_by_their_sha256(void **state)
{
    rp_store *store = rp_memory_store_new(*state);
    rp_blob abc = rp_memory_store_add(store, text_bytes("abc"));
    assert_string_equal(rp_digest_hex(abc.chunks.items).text,
                        "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
    rp_blob again = rp_memory_store_add(store, text_bytes("abc"));
    rp_blob other = rp_memory_store_add(store, text_bytes("abd")), empty = {0};
    assert_true(rp_blob_equal(&abc, &again) && rp_blob_equal(&empty, &empty));
    assert_false(rp_blob_equal(&abc, &other) || rp_blob_equal(&abc, &empty));
}

static void looks_along_the_chain(void **state)
{
    rp_store *first = rp_memory_store_new(*state), *second = rp_memory_store_new(*state);
    rp_blob blob = rp_memory_store_add(second, text_bytes("abc"));
    char read[4] = {0};
    assert_fails(rp_blob_read_chunk(first, &blob, 0, read), RP_INVALID, "is missing");
    first->next = second;
    assert_ok(rp_blob_read_chunk(first, &blob, 0, read));
    assert_string_equal(read, "abc");
}

static void gives_only_the_bytes_asked_for(void **state)
{
    char data[] = "abc", read[4];
    rp_store *store = rp_memory_store_new(*state);
    rp_blob blob = rp_memory_store_add(store, text_bytes(data)), shorter = blob;
    shorter.size = 2;
    assert_fails(rp_blob_read_chunk(store, &shorter, 0, read), RP_INVALID, "is missing");
    data[0] = 'x';
    assert_fails(rp_blob_read_chunk(store, &blob, 0, read), RP_INVALID, "changed");
    rp_bytes whole;
    blob.size = (uint64_t)1 << 40;
    assert_fails(rp_blob_read(*state, store, &blob, &whole), RP_INVALID, "over 2 GiB");
}

static void checks_generated_data(void **state)
{
    rp_recipe recipe = {.kind = RP_RECIPE_FILL, .type = RP_U16, .value = text_bytes("ab")};
    rp_data data = {.blob = rp_memory_store_add(rp_memory_store_new(*state), text_bytes("abab")),
                    .recipe = &recipe};
    char read[5] = {0};
    assert_ok(rp_data_read_chunk(NULL, &data, 0, read));
    assert_string_equal(read, "abab");
    recipe.value = text_bytes("ba");
    assert_fails(rp_data_read_chunk(NULL, &data, 0, read), RP_INVALID, "digest");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(cuts_at_the_chunk_size), ARENA_TEST(knows_chunks_by_their_sha256),
        ARENA_TEST(looks_along_the_chain),  ARENA_TEST(gives_only_the_bytes_asked_for),
        ARENA_TEST(checks_generated_data),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
