#include "schedule/job.h"

#include "support/check.h"

static rp_jobs jobs_costing(rp_arena *arena, const double *costs, size_t count)
{
    rp_jobs jobs = {0};
    for (size_t i = 0; i < count; i++)
        *RP_PUSH(arena, jobs) = (rp_job){.number = i, .cost = costs[i]};
    return jobs;
}

static void hands_get_equal_costs_not_equal_counts(void **state)
{
    static const double costs[] = {1, 1, 6, 1, 1, 1, 1};
    static const size_t owners[] = {1, 1, 0, 1, 1, 1, 1};
    rp_jobs jobs = jobs_costing(*state, costs, RP_COUNT(costs));
    assert_memory_equal(rp_jobs_assign(*state, jobs, 2), owners, sizeof owners);
    assert_int_equal(rp_jobs_of_part(*state, jobs, 0, 2).items->number, 2);
    assert_int_equal(rp_jobs_of_part(*state, jobs, 7, 999999999).count, 0);
}

static void jobs_of_unknown_cost_go_round(void **state)
{
    static const double costs[5] = {0};
    static const size_t owners[] = {0, 1, 2, 0, 1};
    assert_memory_equal(rp_jobs_assign(*state, jobs_costing(*state, costs, RP_COUNT(costs)), 3),
                        owners, sizeof owners);
}

static void long_jobs_start_first_and_short_ones_in_order(void **state)
{
    static const double costs[] = {1, 2, 100, 3, 300};
    static const size_t on_two_lanes[] = {4, 2, 0, 1, 3}, on_one[] = {0, 1, 2, 3, 4};
    rp_jobs jobs = jobs_costing(*state, costs, RP_COUNT(costs));
    assert_memory_equal(rp_jobs_order(*state, jobs, 2), on_two_lanes, sizeof on_two_lanes);
    assert_memory_equal(rp_jobs_order(*state, jobs, 1), on_one, sizeof on_one);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(hands_get_equal_costs_not_equal_counts),
        ARENA_TEST(jobs_of_unknown_cost_go_round),
        ARENA_TEST(long_jobs_start_first_and_short_ones_in_order),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
