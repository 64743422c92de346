#include "trial/trial.h"

#include "archive/reader.h"
#include "base/file.h"
#include "support/check.h"
#include "support/target_double.h"

#include <math.h>

enum { N = 4 };

static const char PROGRAM[] =
    "buffers: {x: {type: f32, shape: [4], init: {fill: 3}}, y: {type: f32, shape: [4]}}\n"
    "steps: [{kernel: k, source: k.hip, block: [4], grid: [1], args: [x, y]}]\n"
    "outputs: {y: {ulp: 2}}\n";

static rp_error *one_ulp_off(const float *x, float *y, unsigned launch)
{
    RP_TRY(twice(x, y, launch));
    y[0] = nextafterf(y[0], INFINITY);
    return NULL;
}

static rp_error *off_at_first(const float *x, float *y, unsigned launch)
{
    return (launch ? twice : one_ulp_off)(x, y, launch);
}

static rp_error *misses_the_last(const float *x, float *y, unsigned launch)
{
    float last = y[N - 1];
    RP_TRY(twice(x, y, launch));
    y[N - 1] = last;
    return NULL;
}

static rp_error *overruns(const float *x, float *y, unsigned launch)
{
    y[N] = 0;
    return twice(x, y, launch);
}

static rp_error *faults(const float *x, float *y, unsigned launch)
{
    RP_TRY(twice(x, y, launch));
    return rp_fail(RP_FAULT, "illegal address");
}

typedef struct {
    rp_result *result;
    rp_archive *archive; /* NULL unless it was sealed */
    unsigned launches;
} ending;

static ending run_on(rp_arena *arena, target_double *target, rp_trial_plan plan,
                     const rp_archive *earlier)
{
    rp_trial trial = {plan, .build = build_on_double(arena, target, PROGRAM)};
    trial.recording =
        earlier ? &earlier->recording : &(rp_recording){.program = *trial.build.program};
    trial.golden = trial.recording->goldens.items;
    if (earlier) trial.build.store->next = earlier->store;
    assert_ok(rp_scratch_file(arena, &trial.trial_archive_fd));

    rp_trial_report report = {.result = rp_result_new(arena)};
    rp_trial_run(&trial, &report);
    ending it = {report.result, .launches = target->launches};
    if (report.sealed) assert_ok(rp_archive_open_thin(arena, trial.trial_archive_fd, &it.archive));
    assert_int_equal(target->live_allocations, 0);
    return it;
}

static ending run(rp_arena *arena, double_kernel *kernel, rp_trial_mode mode,
                  const rp_archive *earlier)
{
    return run_on(arena, new_target_double(arena, kernel), (rp_trial_plan){mode, .repeats = 1},
                  earlier);
}

static const rp_archive *golden_archive(rp_arena *arena)
{
    return run(arena, twice, RP_TRIAL_CHECK, NULL).archive;
}

static void a_check_hands_back_a_golden_and_tries_the_second_poison(void **state)
{
    ending it = run_on(*state, new_target_double(*state, twice),
                       (rp_trial_plan){RP_TRIAL_CHECK, .repeats = 3}, NULL);
    assert_int_equal(it.result->verdict, RP_VERDICT_UNCHECKED);
    assert_int_equal(it.launches, 4);
    assert_non_null(it.archive);
    const rp_golden *golden = it.archive->recording.goldens.items;
    assert_string_equal(golden->kind, "double/1");
    assert_int_equal(golden->repeats, 3);
    assert_int_equal(golden->binaries.count, 1);
    assert_true(golden->timings.items[0].seconds == 1);
    rp_digest expected = rp_sha256((const float[]){6, 6, 6, 6}, N * sizeof(float));
    assert_true(rp_digest_equal(&golden->outputs.items[0].sha256, &expected));
}

static void an_identical_replay_runs_once_and_writes_nothing(void **state)
{
    ending it = run(*state, twice, RP_TRIAL_REPLAY, golden_archive(*state));
    assert_int_equal(it.result->verdict, RP_VERDICT_IDENTICAL);
    assert_int_equal(it.launches, 1);
    assert_null(it.archive);
}

static void bits_that_moved_are_run_again_to_tell_drift_from_unstable(void **state)
{
    ending it = run(*state, one_ulp_off, RP_TRIAL_REPLAY, golden_archive(*state));
    assert_int_equal(it.result->verdict, RP_VERDICT_DRIFT);
    assert_int_equal(it.launches, 3);
    it = run(*state, off_at_first, RP_TRIAL_REPLAY, golden_archive(*state));
    assert_int_equal(it.result->verdict, RP_VERDICT_UNSTABLE);
}

static void an_experiment_runs_exactly_as_often_as_it_is_told(void **state)
{
    ending it = run(*state, off_at_first, RP_TRIAL_EXPERIMENT, golden_archive(*state));
    assert_int_equal(it.result->verdict, RP_VERDICT_DRIFT);
    assert_int_equal(it.launches, 1);
    assert_non_null(it.archive);
}

static void an_element_that_nobody_wrote_fails_with_nothing_to_compare(void **state)
{
    ending it = run(*state, misses_the_last, RP_TRIAL_CHECK, NULL);
    assert_int_equal(it.result->verdict, RP_VERDICT_MISMATCH);
    assert_string_equal(it.result->reason, "y: 1 of 4 never written, from element 3");
}

static void a_run_that_stops_names_its_step_and_hands_back_nothing(void **state)
{
    ending it = run(*state, faults, RP_TRIAL_CHECK, NULL);
    assert_int_equal(it.result->verdict, RP_VERDICT_CRASH);
    assert_string_equal(it.result->reason, "step 0 (kernel k): illegal address");
    assert_null(it.archive);

    it = run(*state, overruns, RP_TRIAL_REPLAY, golden_archive(*state));
    assert_int_equal(it.result->verdict, RP_VERDICT_MISMATCH);
    assert_int_equal(it.result->step, 0);
    assert_string_equal(it.result->kernel, "k");
}

static void lack_of_memory_is_a_skip_with_its_cause(void **state)
{
    target_double *target = new_target_double(*state, twice);
    target->largest_allocation = 1;
    ending it = run_on(*state, target, (rp_trial_plan){.repeats = 1}, NULL);
    assert_int_equal(it.result->verdict, RP_VERDICT_SKIPPED);
    assert_int_equal(it.result->cause, RP_CAUSE_NO_MEMORY);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(a_check_hands_back_a_golden_and_tries_the_second_poison),
        ARENA_TEST(an_identical_replay_runs_once_and_writes_nothing),
        ARENA_TEST(bits_that_moved_are_run_again_to_tell_drift_from_unstable),
        ARENA_TEST(an_experiment_runs_exactly_as_often_as_it_is_told),
        ARENA_TEST(an_element_that_nobody_wrote_fails_with_nothing_to_compare),
        ARENA_TEST(a_run_that_stops_names_its_step_and_hands_back_nothing),
        ARENA_TEST(lack_of_memory_is_a_skip_with_its_cause),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
