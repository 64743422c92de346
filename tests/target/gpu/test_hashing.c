/* The hashing kernels' own code, compiled as C. */
#include "base/digest.h"
#include "kernels/fingerprint.h"
#include "kernels/sha256.h"
#include "support/check.h"
#include "tensor/fingerprint.h"

static uint8_t *some_bytes(rp_arena *arena, size_t size)
{
    uint8_t *bytes = RP_NEW(arena, uint8_t, size);
    for (size_t i = 0; i < size; i++)
        bytes[i] = (uint8_t)rp_fingerprint_term(0, i);
    return bytes;
}

static void sha256_is_libcrypto_s_at_any_size_and_alignment(void **state)
{
    const uint8_t *bytes = some_bytes(*state, 300);
    for (size_t size = 0; size < 260; size++)
        for (size_t offset = 0; offset < 2; offset++) {
            rp_sha_job job = {.address = (uintptr_t)bytes + offset, .size = size};
            rp_sha_run(&job);
            assert_memory_equal(job.digest, rp_sha256(bytes + offset, size).bytes,
                                sizeof job.digest);
        }
}

static void the_threads_of_all_pages_add_up_to_the_fingerprint(void **state)
{
    enum { SIZE = 3 * RP_PAGE_SIZE + 13 };
    const uint8_t *bytes = some_bytes(*state, SIZE + 1);
    for (const uint8_t *start = bytes; start < bytes + 2; start++) {
        rp_page_spans spans = {
            {{(uintptr_t)start + RP_PAGE_SIZE, SIZE - RP_PAGE_SIZE, RP_PAGE_SIZE},
             {(uintptr_t)start, RP_PAGE_SIZE, 0}},
            {3, 4}};
        uint64_t sum = 0;
        for (unsigned page = 0; page < 4; page++)
            for (unsigned thread = 0; thread < RP_PAGE_THREADS; thread++)
                sum += rp_page_part(&spans, page, thread, RP_PAGE_THREADS);
        assert_int_equal(sum, rp_fingerprint(start, SIZE));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(sha256_is_libcrypto_s_at_any_size_and_alignment),
        ARENA_TEST(the_threads_of_all_pages_add_up_to_the_fingerprint),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
