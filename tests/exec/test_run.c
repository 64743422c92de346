#include "exec/run.h"

#include "support/check.h"
#include "support/target_double.h"

#include <math.h>

enum { N = 4, X = 0, Y = 1, Z = 2 };

#define BUFFERS                                                                                    \
    "buffers: {x: {type: f32, shape: [4], init: {fill: 3}}, y: {type: f32, shape: [4]},"           \
    " z: {type: f32, shape: [4]}}\noutputs: {y: {}}\n"
#define LAUNCH(grid, args)                                                                         \
    "{kernel: k, source: k.hip, block: [4], grid: [" grid "], args: [" args "]}"

static rp_error *one_too_many(const float *x, float *y, unsigned launch)
{
    y[N] = 0;
    return twice(x, y, launch);
}

static rp_error *faults_later(const float *x, float *y, unsigned launch)
{
    return launch ? rp_fail(RP_FAULT, "illegal address") : twice(x, y, launch);
}

static rp_error *run_steps(rp_arena *arena, const rp_build *build, rp_run **out_run)
{
    RP_TRY(rp_run_begin(arena, build, NULL, false, out_run));
    for (size_t step = 0; step < build->program->steps.count; step++)
        RP_TRY(rp_run_step(*out_run, step, &(double){0}));
    return NULL;
}

static float last_of(const rp_run *run, uint64_t buffer)
{
    float values[N];
    rp_contents contents =
        rp_run_contents(run, (rp_view){{.buffer = buffer, .size = sizeof values}, .type = RP_F32});
    assert_ok(rp_contents_read(&contents, values));
    return values[N - 1];
}

static void steps_run_in_order_on_the_buffers_they_name(void **state)
{
    rp_build build =
        build_on_double(*state, new_target_double(*state, twice),
                        BUFFERS "steps: [" LAUNCH("1", "x, y") ", " LAUNCH("1", "y, z") "]");
    rp_run *run;
    assert_ok(run_steps(*state, &build, &run));
    assert_true(last_of(run, X) == 3 && last_of(run, Y) == 6 && last_of(run, Z) == 12);
    assert_ok(rp_run_check_guards(run));
}

static void a_buffer_with_no_init_starts_as_either_poison(void **state)
{
    rp_build build = build_on_double(*state, new_target_double(*state, twice),
                                     BUFFERS "steps: [" LAUNCH("1", "x, y") "]");
    rp_run *first, *second;
    assert_ok(rp_run_begin(*state, &build, NULL, false, &first));
    assert_true(isnan(last_of(first, Y)));
    assert_ok(rp_run_begin(*state, &build, NULL, true, &second));
    assert_true(isfinite(last_of(second, Y)) && last_of(second, Y) != 0);
}

static void an_empty_grid_launches_nothing(void **state)
{
    target_double *target = new_target_double(*state, twice);
    rp_build build = build_on_double(*state, target, BUFFERS "steps: [" LAUNCH("0", "x, y") "]");
    rp_run *run;
    assert_ok(run_steps(*state, &build, &run));
    assert_int_equal(target->launches, 0);
}

static void a_write_past_the_end_is_found_in_the_guard(void **state)
{
    rp_build build = build_on_double(*state, new_target_double(*state, one_too_many),
                                     BUFFERS "steps: [" LAUNCH("1", "x, y") "]");
    rp_run *run;
    assert_ok(run_steps(*state, &build, &run));
    assert_fails(rp_run_check_guards(run), RP_VIOLATION, "buffer y, past its end: element 4 of 4");
}

static void a_fault_leaves_its_step_in_the_progress_and_no_memory_behind(void **state)
{
    target_double *target = new_target_double(*state, faults_later);
    rp_build build = build_on_double(
        *state, target, BUFFERS "steps: [" LAUNCH("1", "x, y") ", " LAUNCH("1", "y, z") "]");
    rp_arena *arena = rp_arena_new();
    rp_run *run;
    rp_error *error = run_steps(arena, &build, &run);
    unsigned during = target->live_allocations;
    rp_arena_free(arena);
    assert_fails(error, RP_FAULT, "illegal address");
    assert_int_equal(build.progress->phase, RP_PHASE_STEP);
    assert_int_equal(build.progress->step, 1);
    assert_int_equal(during, 3);
    assert_int_equal(target->live_allocations, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(steps_run_in_order_on_the_buffers_they_name),
        ARENA_TEST(a_buffer_with_no_init_starts_as_either_poison),
        ARENA_TEST(an_empty_grid_launches_nothing),
        ARENA_TEST(a_write_past_the_end_is_found_in_the_guard),
        ARENA_TEST(a_fault_leaves_its_step_in_the_progress_and_no_memory_behind),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
