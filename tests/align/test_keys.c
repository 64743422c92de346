#include "align/keys.h"
#include "support/check.h"

static uint64_t next_random(uint64_t *state)
{
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return *state >> 33;
}

static rp_indices random_keys(rp_arena *arena, uint64_t *state)
{
    rp_indices keys = {0};
    for (uint64_t count = next_random(state) % 30; count; count--)
        *RP_PUSH(arena, keys) = next_random(state) % 4;
    return keys;
}

static size_t longest_common(rp_indices a, rp_indices b)
{
    size_t table[32][32] = {{0}};
    for (size_t i = 0; i < a.count; i++)
        for (size_t j = 0; j < b.count; j++)
            table[i + 1][j + 1] = a.items[i] == b.items[j]
                                      ? table[i][j] + 1
                                      : RP_MAX(table[i][j + 1], table[i + 1][j]);
    return table[a.count][b.count];
}

static size_t count_sound_pairs(rp_indices a, rp_indices b)
{
    RP_SCRATCH(scratch);
    rp_alignment pairs = rp_align_keys(scratch, a, b);
    size_t count = 0;
    for (size_t i = 0, least = 0; i < a.count; i++) {
        uint64_t partner = pairs.in_b[i];
        if (partner == RP_NONE) continue;
        assert_true(partner >= least && partner < b.count && a.items[i] == b.items[partner]);
        assert_int_equal(pairs.in_a[partner], i);
        least = partner + 1;
        count++;
    }
    return count;
}

static void pairs_as_many_as_there_can_be(void **state)
{
    (void)state;
    uint64_t seed = 1;
    for (int round = 0; round < 3000; round++) {
        RP_SCRATCH(scratch);
        rp_indices a = random_keys(scratch, &seed), b = random_keys(scratch, &seed);
        assert_int_equal(count_sound_pairs(a, b), longest_common(a, b));
    }
}

static void keeps_in_step_over_many_changes(void **state)
{
    (void)state;
    RP_SCRATCH(scratch);
    enum { LENGTH = 40000 };
    rp_indices a = {0}, b = {0};
    for (uint64_t i = 0; i < LENGTH; i++) {
        *RP_PUSH(scratch, a) = i;
        *RP_PUSH(scratch, b) = i % 10 ? i : LENGTH;
        if (i % 25 == 0) *RP_PUSH(scratch, b) = LENGTH + 1;
    }
    assert_int_equal(count_sound_pairs(a, b), LENGTH - LENGTH / 10);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(pairs_as_many_as_there_can_be),
                                       cmocka_unit_test(keeps_in_step_over_many_changes)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
