#include "worker/reply.h"

#include "base/file.h"
#include "result/result_json.h"
#include "support/check.h"

#include <string.h>

static rp_reply read_text(rp_arena *arena, const char *text)
{
    int fd;
    assert_ok(rp_scratch_file(arena, &fd));
    assert_ok(rp_write_at(fd, text, strlen(text), 0));
    return rp_reply_read(arena, fd);
}

static void a_reply_keeps_its_verdict_and_its_cause(void **state)
{
    int fd;
    assert_ok(rp_scratch_file(*state, &fd));
    for (rp_cause cause = 0; cause <= RP_CAUSE_BUILD_FAILED; cause++) {
        rp_result *sent = rp_result_new(*state);
        rp_result_raise(sent, RP_VERDICT_SKIPPED, "first\nsecond");
        sent->cause = cause;
        rp_reply_write(fd, &(rp_reply){.report = {sent, .sealed = true}, .identity.model = "A"});
        rp_reply reply = rp_reply_read(*state, fd);
        const rp_result *result = reply.report.result;
        assert_true(reply.report.sealed && !result->undecided && result->step == RP_NONE);
        assert_int_equal(result->verdict, RP_VERDICT_SKIPPED);
        assert_int_equal(result->cause, cause);
        assert_string_equal(result->reason, "first");
        assert_string_equal(result->details, "second");
        assert_string_equal(reply.identity.model, "A");
    }
}

static void only_what_a_worker_may_say_gets_through(void **state)
{
    rp_reply reply = read_text(
        *state,
        "{\"verdict\": \"close\", \"stored\": true, \"implied\": true, \"name\": \"other\", "
        "\"rank\": 1,"
        " \"found\": \"fault\", \"command\": \"rm\", \"novel\": 1, \"outputs\": [{\"novel\": 1}]}");
    rp_result *expected = rp_result_new(*state);
    rp_result_raise(expected, RP_VERDICT_CLOSE, "");
    *RP_PUSH(*state, expected->outputs) =
        (rp_output_result){.verdict = RP_VERDICT_ERROR, .first_bad = RP_NONE};
    assert_true(
        json_equal(rp_json_own(*state, rp_json_encode(&rp_result_json, reply.report.result)),
                   rp_json_own(*state, rp_json_encode(&rp_result_json, expected))));
}

static void what_has_no_known_verdict_never_passes(void **state)
{
    const char *texts[] = {"", "[", "[]", "{}", "{\"verdict\": \"fine\"}", "{\"verdict\": 0}"};
    for (size_t i = 0; i < RP_COUNT(texts); i++) {
        const rp_result *result = read_text(*state, texts[i]).report.result;
        assert_true(result->undecided);
        assert_int_equal(result->verdict, RP_VERDICT_ERROR);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(a_reply_keeps_its_verdict_and_its_cause),
        ARENA_TEST(only_what_a_worker_may_say_gets_through),
        ARENA_TEST(what_has_no_known_verdict_never_passes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
