#include "kernels/fingerprint.h"
#include "support/check.h"
#include "tensor/fingerprint.h"
#include "tensor/oracle.h"

static uint8_t *random_bytes(rp_arena *arena, size_t size)
{
    random_source source = {{3}};
    uint8_t *bytes = RP_NEW(arena, uint8_t, size);
    for (size_t i = 0; i < size; i++)
        bytes[i] = (uint8_t)random_below(&source, 256);
    return bytes;
}

/* Archives store fingerprints. Zero words give SplitMix64's outputs for the seed 0. */
static void values_are_frozen(void **state)
{
    (void)state;
    static const uint8_t zeros[16];
    assert_int_equal(rp_fingerprint(NULL, 0), 0);
    assert_int_equal(rp_fingerprint(zeros, 8), 0xe220a8397b1dcdaf);
    assert_int_equal(rp_fingerprint(zeros, 16), 0xe220a8397b1dcdaf + 0x6e789e6aa1b965f4);
    assert_int_equal(rp_fingerprint("record and replay", 17), 0xa481e696c8e4a2d6);
}

static void pieces_add_up_at_any_size_and_alignment(void **state)
{
    enum { PIECE = 2 << 20 };
    static const size_t sizes[] = {1, 7, 9, 31, 257, PIECE - 1, PIECE, PIECE + 8, 2 * PIECE + 13};
    const uint8_t *bytes = random_bytes(*state, 2 * PIECE + 32);
    for (size_t i = 0; i < RP_COUNT(sizes); i++) {
        uint64_t sum = 0;
        for (size_t at = 0; at < sizes[i]; at += 8)
            sum +=
                rp_fingerprint_term(bits_at(bytes + i + at, RP_MIN(sizes[i] - at, 8), 0), at / 8);
        assert_int_equal(rp_fingerprint(bytes + i, sizes[i]), sum);
    }
}

static void flipped_bits_and_moved_words_show(void **state)
{
    enum { SIZE = 61 };
    uint8_t *bytes = random_bytes(*state, SIZE);
    uint64_t original = rp_fingerprint(bytes, SIZE);
    for (int first = 0; first < 8 * SIZE; first++) {
        for (int second = first; second < 8 * SIZE; second += 32) {
            uint8_t changed[SIZE];
            memcpy(changed, bytes, SIZE);
            changed[first / 8] ^= 1 << first % 8;
            if (second != first) changed[second / 8] ^= 1 << second % 8;
            assert_int_not_equal(rp_fingerprint(changed, SIZE), original);
        }
    }
    assert_int_not_equal(rp_fingerprint(((uint64_t[]){1, 2}), 16),
                         rp_fingerprint(((uint64_t[]){2, 1}), 16));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(values_are_frozen),
        ARENA_TEST(pieces_add_up_at_any_size_and_alignment),
        ARENA_TEST(flipped_bits_and_moved_words_show),
    };
    return cmocka_run_group_tests(tests, NULL, NULL) != 0;
}
