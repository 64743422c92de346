#include "judge/slowdown.h"

#include "result/result.h"
#include "support/check.h"

enum { RUNS = 3, MOST_STEPS = 8 };

/* Every step has the same times, in microseconds. */
typedef struct {
    double golden, spread, runs[RUNS];
    size_t steps;
    rp_step_kind kind;
    const char *model;
} scene;

static rp_result *judge_with_delay(rp_arena *arena, scene it, double delay_of_last_step)
{
    rp_program program = {0};
    rp_golden golden = {.model = it.model};
    for (size_t i = 0; i < it.steps; i++) {
        *RP_PUSH(arena, program.steps) =
            (rp_step){.kind = it.kind, .launch = RP_NEW(arena, rp_launch, 1)};
        program.steps.items[i].launch->kernel = "k";
        *RP_PUSH(arena, golden.timings) =
            (rp_timing){.seconds = it.golden * 1e-6, .spread = it.spread * 1e-6};
    }
    rp_timings timings = {.steps = it.steps};
    for (size_t run = 0; run < RUNS; run++) {
        double seconds[MOST_STEPS];
        for (size_t i = 0; i < it.steps; i++)
            seconds[i] = it.runs[run] * 1e-6;
        seconds[it.steps - 1] += delay_of_last_step * 1e-6;
        rp_timings_add(arena, &timings, seconds);
    }
    rp_result *result = rp_result_new(arena);
    rp_result_raise(result, RP_VERDICT_IDENTICAL, "");
    const char *untimed = rp_slowdown_measure(
        &timings, &program, &golden, &(rp_target){.family = "hip", .model = "A"}, 1.5, result);
    rp_slowdown_confirm(&program, untimed, result);
    return result;
}

static rp_result *judge(rp_arena *arena, scene it)
{
    return judge_with_delay(arena, it, 0);
}

static void twice_the_time_is_slower(void **state)
{
    (void)state;
    RP_SCRATCH(arena);
    rp_result *result = judge(arena, (scene){1000, 50, {2010, 2000, 2020}, 2, RP_STEP_LAUNCH, "A"});
    assert_int_equal(result->verdict, RP_VERDICT_SLOWER);
    assert_string_equal(
        result->reason,
        "step 0 (kernel k): 2 ms at best, 2.00 times the golden's 1 ms (spread 0.05)");
}

static void noise_is_not(void **state)
{
    (void)state;
    static const scene scenes[] = {
        {1000, 50, {1400, 1400, 1400}, 1, RP_STEP_LAUNCH, "A"},   /* within the ratio */
        {1000, 1200, {2000, 2000, 2000}, 1, RP_STEP_LAUNCH, "A"}, /* the golden's spread */
        {1000, 50, {2000, 4000, 9000}, 1, RP_STEP_LAUNCH, "A"},   /* today's spread */
        {1000, 50, {9000, 1010, 1020}, 1, RP_STEP_LAUNCH, "A"},   /* one run was disturbed */
        {4, 0, {9, 9, 9}, 1, RP_STEP_LAUNCH, "A"},                /* a launch's jitter */
        {1000, 50, {9000, 9000, 9000}, 1, RP_STEP_UPLOAD, "A"},   /* reprise's own work */
    };
    RP_SCRATCH(arena);
    for (size_t i = 0; i < RP_COUNT(scenes); i++)
        assert_int_equal(judge(arena, scenes[i])->verdict, RP_VERDICT_IDENTICAL);
}

static void short_steps_add_up(void **state)
{
    (void)state;
    RP_SCRATCH(arena);
    rp_result *result = judge(arena, (scene){4, 0, {9, 9, 9}, MOST_STEPS, RP_STEP_LAUNCH, "A"});
    assert_int_equal(result->verdict, RP_VERDICT_SLOWER);
    assert_true(result->slowdown->all_steps);
}

static void a_late_launch_does_not_take_the_blame_for_a_slow_step(void **state)
{
    (void)state;
    RP_SCRATCH(arena);
    scene late = {14, 3, {33, 34, 35}, 2, RP_STEP_LAUNCH, "A"};
    assert_int_equal(judge_with_delay(arena, late, 40000)->slowdown->step, 1);
    assert_int_equal(judge(arena, late)->slowdown->step, 0);
    scene slow = {14, 3, {200, 201, 202}, 2, RP_STEP_LAUNCH, "A"};
    assert_int_equal(judge_with_delay(arena, slow, 40000)->slowdown->step, 0);
}

static void another_model_is_unchecked(void **state)
{
    (void)state;
    RP_SCRATCH(arena);
    rp_result *result = judge(arena, (scene){1000, 50, {9000, 9000, 9000}, 1, RP_STEP_LAUNCH, "B"});
    assert_int_equal(result->verdict, RP_VERDICT_UNCHECKED);
    assert_false(result->seconds.has_golden);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(twice_the_time_is_slower),
        cmocka_unit_test(noise_is_not),
        cmocka_unit_test(short_steps_add_up),
        cmocka_unit_test(a_late_launch_does_not_take_the_blame_for_a_slow_step),
        cmocka_unit_test(another_model_is_unchecked),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
