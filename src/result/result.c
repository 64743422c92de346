#include "result/result.h"

#include "base/interrupt.h"
#include "base/text.h"

#include <inttypes.h>
#include <string.h>

static const char *const NAMES[RP_VERDICT_COUNT] = {
    [RP_VERDICT_IDENTICAL] = "identical", [RP_VERDICT_CLOSE] = "close",
    [RP_VERDICT_DRIFT] = "drift",         [RP_VERDICT_UNCHECKED] = "unchecked",
    [RP_VERDICT_SKIPPED] = "skipped",     [RP_VERDICT_UNSTABLE] = "unstable",
    [RP_VERDICT_MISMATCH] = "mismatch",   [RP_VERDICT_ERROR] = "error",
    [RP_VERDICT_HANG] = "hang",           [RP_VERDICT_CRASH] = "crash",
    [RP_VERDICT_INVALID] = "invalid",     [RP_VERDICT_SLOWER] = "slower",
};

const char *rp_verdict_name(rp_verdict verdict)
{
    return NAMES[verdict];
}

json_t *rp_result_new(void)
{
    return json_pack("{sn sn sn sn sn sn ss s{sf sf} s[]}", "archive", "name", "target", "host",
                     "device", "verdict", "reason", "", "seconds", "setup", 0.0, "run", 0.0,
                     "outputs");
}

json_t *rp_result_missing(const char *name, const char *reason)
{
    json_t *result = rp_result_new();
    rp_json_set_text(result, "name", name);
    rp_json_set_text(result, "host", "");
    rp_result_raise(result, RP_VERDICT_ERROR, reason);
    json_object_set_new(result, "unfinished", json_true());
    return result;
}

const char *rp_result_place(rp_arena *arena, const json_t *result)
{
    const char *target = rp_json_get_text(result, "target"),
               *host = rp_json_get_text(result, "host");
    const char *place = rp_format(arena, "%s%s%s", target ? target : "",
                                  target && host && *host ? " on " : "", host ? host : "");
    if (!json_object_get(result, "rank")) return place;
    return rp_format(arena, "%s (rank %" PRIu64 ")", place, rp_json_get_count(result, "rank"));
}

rp_verdict rp_result_verdict(const json_t *result)
{
    const char *name = rp_json_get_text(result, "verdict");
    for (rp_verdict verdict = 0; verdict < RP_VERDICT_COUNT; verdict++)
        if (rp_same_text(name, NAMES[verdict])) return verdict;
    return RP_VERDICT_ERROR;
}

void rp_result_raise(json_t *result, rp_verdict verdict, const char *reason)
{
    enum { LONGEST_DETAILS = 4000 };
    if (rp_json_get_text(result, "verdict") && rp_result_verdict(result) > verdict) return;
    RP_SCRATCH(scratch);
    size_t line = strcspn(reason, "\n");
    rp_json_set_text(result, "verdict", NAMES[verdict]);
    rp_json_set_text(result, "reason", rp_copy(scratch, reason, line));
    json_object_del(result, "details");
    if (!reason[line] || !reason[line + 1]) return;

    const char *details = reason + line + 1;
    const char *cut = strlen(details) > LONGEST_DETAILS ? details + LONGEST_DETAILS : NULL;
    size_t size = cut ? (size_t)(strchrnul(cut, '\n') - details) : strlen(details);
    rp_json_set_text(result, "details", rp_copy(scratch, details, size));
}

/* The `ref` that nobody named has no golden when it first runs, so its `close` is no change. */
static bool is_inexact(rp_verdict verdict, bool implied)
{
    return verdict == RP_VERDICT_DRIFT || (verdict == RP_VERDICT_CLOSE && !implied);
}

const char *rp_result_objection(const json_t *result, rp_policy policy)
{
    rp_verdict verdict = rp_result_verdict(result);
    if (rp_verdict_fails(verdict)) return NULL;
    bool implied = rp_json_get_flag(result, "implied"), inexact = is_inexact(verdict, implied);
    /* An unchecked output outranks the others, and must not hide their change. */
    if (verdict == RP_VERDICT_UNCHECKED)
        RP_JSON_EACH (output, json_object_get(result, "outputs"))
            inexact |= is_inexact(rp_result_verdict(output.value), implied);
    if (policy.exact && inexact) return "--exact";
    bool excused = rp_verdict_passes(verdict) || rp_json_get_flag(result, "asked");
    return policy.strict && !excused ? "--strict" : NULL;
}

static rp_verdict verdict_of(rp_code code)
{
    switch (code) {
    case RP_INVALID: return RP_VERDICT_INVALID;
    case RP_FAULT: return RP_VERDICT_CRASH;
    case RP_STUCK: return RP_VERDICT_HANG;
    case RP_VIOLATION: return RP_VERDICT_MISMATCH;
    case RP_DECLINED:
    case RP_UNSUPPORTED: return RP_VERDICT_SKIPPED;
    default: return RP_VERDICT_ERROR;
    }
}

void rp_result_fail(json_t *result, rp_error *error)
{
    if (!error) return;
    rp_result_raise(result, verdict_of(error->code), error->text);
    if (error->code == RP_COMPILE) json_object_set_new(result, "compile_error", json_true());
    if (rp_interrupted()) json_object_set_new(result, "unfinished", json_true());
    rp_error_free(error);
}

void rp_result_set_step(json_t *result, const rp_program *program, uint64_t step)
{
    if (step >= program->steps.count) return;
    const rp_step *it = &program->steps.items[step];
    rp_json_set_count(result, "step", step);
    if (it->kind == RP_STEP_LAUNCH) rp_json_set_text(result, "kernel", it->launch->kernel);
}
