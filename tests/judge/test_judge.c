#include "judge/output_checks.h"

#include "support/check.h"

#include <math.h>

enum { N = 4 };
typedef const float values[N];

/* NEAR is one ULP from EXACT in its last element, and FURTHER two. The rule allows two. */
static values EXACT = {1, 2, 3, 4}, NEAR = {1, 2, 3, 0x1.000002p2f},
              FURTHER = {1, 2, 3, 0x1.000004p2f};
static values WRONG = {1, 2.5f, 9, 4}, ONE_NAN = {1, 2, NAN, 4}, ALL_NAN = {NAN, NAN, NAN, NAN};

typedef struct {
    const float *reference, *golden, *runs[2]; /* any but the first run may be NULL */
    bool recheck;
} scene;

static rp_contents store_values(rp_arena *arena, rp_store *store, const float *data)
{
    rp_blob blob = rp_memory_store_add(store, (rp_bytes){(const uint8_t *)data, sizeof(values)});
    return rp_stored_contents(store, rp_copy(arena, &blob, sizeof blob), RP_F32);
}

static rp_values *measure(rp_arena *arena, rp_store *store, const float *data)
{
    if (!data) return NULL;
    rp_contents contents = store_values(arena, store, data);
    rp_values *measured = RP_NEW(arena, rp_values, 1);
    assert_ok(rp_contents_measure(arena, &contents, NULL, NULL, measured));
    return measured;
}

/* Each scene is one output, "a" and so on, of which the last is taken first. */
static rp_result *judge_all(rp_arena *arena, const scene *scenes, size_t count)
{
    rp_judge judge = {arena, rp_memory_store_new(arena), .recheck = scenes->recheck,
                      .doubts_nan = true};
    rp_output_checks checks = {RP_NEW(arena, rp_output_check, count), .count = count,
                               .outputs = count};
    for (size_t i = 0; i < count; i++) {
        rp_output_check *check = &checks.items[i];
        *check =
            (rp_output_check){.output = {.name = rp_format(arena, "%c", (int)('a' + i)),
                                         .view = {.range.size = sizeof(values), .type = RP_F32},
                                         .after = count - i,
                                         .rule = {.kind = RP_RULE_ULP, .ulp = 2},
                                         .expect_buffer = RP_NONE},
                              .truth = measure(arena, judge.store, scenes[i].reference),
                              .golden = measure(arena, judge.store, scenes[i].golden),
                              .why_no_truth = "none was recorded"};
        *RP_PUSH(arena, check->output.view.shape) = N;
        for (size_t run = 0; run < 2 && scenes[i].runs[run]; run++) {
            rp_contents actual = store_values(arena, judge.store, scenes[i].runs[run]);
            assert_ok(rp_judge_run(&judge, check, &actual));
        }
    }
    rp_result *result = rp_result_new(arena);
    rp_output_checks_report(&checks, result);
    return result;
}

static void each_kind_of_run_has_its_verdict(void **state)
{
    static const struct {
        scene scene;
        rp_verdict verdict;
        rp_drift drift;
    } cases[] = {
        {{EXACT, EXACT, {EXACT, EXACT}, false}, RP_VERDICT_IDENTICAL, RP_DRIFT_NONE},
        {{EXACT, NULL, {EXACT}, false}, RP_VERDICT_CLOSE, RP_DRIFT_NONE},
        {{EXACT, NULL, {FURTHER}, false}, RP_VERDICT_CLOSE, RP_DRIFT_NONE},
        {{EXACT, NEAR, {EXACT}, false}, RP_VERDICT_DRIFT, RP_DRIFT_NEARER},
        {{EXACT, NEAR, {FURTHER}, false}, RP_VERDICT_DRIFT, RP_DRIFT_FURTHER},
        {{NULL, EXACT, {NEAR}, false}, RP_VERDICT_DRIFT, RP_DRIFT_NONE},
        {{NULL, NULL, {EXACT}, false}, RP_VERDICT_UNCHECKED, RP_DRIFT_NONE},
        {{ALL_NAN, NULL, {ALL_NAN}, false}, RP_VERDICT_UNCHECKED, RP_DRIFT_NONE},
        {{EXACT, EXACT, {EXACT, NEAR}, false}, RP_VERDICT_UNSTABLE, RP_DRIFT_NONE},
        {{EXACT, EXACT, {EXACT, WRONG}, false}, RP_VERDICT_MISMATCH, RP_DRIFT_NONE},
        {{EXACT, EXACT, {ONE_NAN}, false}, RP_VERDICT_MISMATCH, RP_DRIFT_NONE},
        {{NULL, EXACT, {WRONG}, false}, RP_VERDICT_MISMATCH, RP_DRIFT_NONE},
        /* A golden's own bits pass, unless the rule is applied again. */
        {{EXACT, WRONG, {WRONG}, false}, RP_VERDICT_IDENTICAL, RP_DRIFT_NONE},
        {{EXACT, WRONG, {WRONG}, true}, RP_VERDICT_MISMATCH, RP_DRIFT_NONE},
    };
    for (size_t i = 0; i < RP_COUNT(cases); i++) {
        rp_result *result = judge_all(*state, &cases[i].scene, 1);
        if (result->verdict != cases[i].verdict || result->outputs.items->drift != cases[i].drift)
            fail_msg("case %zu is %s: %s", i, rp_verdict_name(result->verdict), result->reason);
    }
}

static void a_mismatch_names_its_first_and_its_worst_element(void **state)
{
    rp_result *result = judge_all(*state, &(scene){EXACT, .runs = {WRONG}}, 1);
    const rp_output_result *output = result->outputs.items;
    assert_string_equal(result->reason, "a: 2 of 4 beyond 2 ULP");
    assert_int_equal(output->bad, 2);
    assert_int_equal(output->first_bad, 1);
    assert_int_equal(output->worst->index, 2);
    assert_string_equal(output->worst->actual, "9");
    assert_true(output->has_errors && output->max_abs_error == 6 && output->max_rel_error == 2);
    assert_string_equal(output->survey->map.items[0], ".99.");
}

static void the_earliest_of_the_worst_outputs_gives_the_reason(void **state)
{
    const scene scenes[] = {{EXACT, .runs = {WRONG}},
                            {EXACT, .runs = {ONE_NAN}},
                            {EXACT, EXACT, .runs = {NEAR}},
                            {EXACT, .runs = {NULL}}};
    rp_result *result = judge_all(*state, scenes, RP_COUNT(scenes));
    assert_int_equal(result->outputs.count, 3);
    assert_int_equal(result->verdict, RP_VERDICT_MISMATCH);
    assert_contains(result->reason, "b: 1 of 4");
}

static void no_output_is_no_pass(void **state)
{
    assert_int_equal(judge_all(*state, &(scene){EXACT, .runs = {NULL}}, 1)->verdict,
                     RP_VERDICT_UNCHECKED);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(each_kind_of_run_has_its_verdict),
        ARENA_TEST(a_mismatch_names_its_first_and_its_worst_element),
        ARENA_TEST(the_earliest_of_the_worst_outputs_gives_the_reason),
        ARENA_TEST(no_output_is_no_pass),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
