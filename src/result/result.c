#include "result/result.h"

#include "base/interrupt.h"
#include "base/text.h"
#include "program/calls.h"
#include "program/describe.h"

#include <inttypes.h>
#include <stdarg.h>
#include <string.h>

rp_result *rp_result_new(rp_arena *arena)
{
    rp_result *result = RP_NEW(arena, rp_result, 1);
    *result = (rp_result){.arena = arena, .verdict = RP_VERDICT_ERROR, .undecided = true};
    result->name = result->host = result->reason = "";
    result->step = result->case_number = result->rank = RP_NONE;
    result->finding.runs = result->finding.baseline_step = RP_NONE;
    return result;
}

rp_result *rp_result_missing(rp_arena *arena, const char *name, const char *reason)
{
    rp_result *result = rp_result_new(arena);
    result->name = name;
    result->unfinished = true;
    rp_result_raise(result, RP_VERDICT_ERROR, reason);
    return result;
}

const char *rp_place_text(rp_arena *arena, const char *target, const char *host, uint64_t rank)
{
    const char *place =
        rp_format(arena, "%s%s%s", target ? target : "", target && *host ? " on " : "", host);
    return rank == RP_NONE ? place : rp_format(arena, "%s (rank %" PRIu64 ")", place, rank);
}

const char *rp_result_place(rp_arena *arena, const rp_result *result)
{
    return rp_place_text(arena, result->target, result->host, result->rank);
}

void rp_result_raise(rp_result *result, rp_verdict verdict, const char *reason)
{
    enum { LONGEST_DETAILS = 4000 };
    if (!result->undecided && result->verdict > verdict) return;
    size_t line = strcspn(reason, "\n");
    result->undecided = false;
    result->verdict = verdict;
    result->reason = rp_copy(result->arena, reason, line);
    result->details = NULL;
    if (!reason[line] || !reason[line + 1]) return;
    const char *details = reason + line + 1;
    const char *cut = strlen(details) > LONGEST_DETAILS ? details + LONGEST_DETAILS : NULL;
    size_t size = cut ? (size_t)(strchrnul(cut, '\n') - details) : strlen(details);
    result->details = rp_copy(result->arena, details, size);
}

/* The `ref` that nobody named has no golden when it first runs, so its `close` is no change. */
static bool is_inexact(rp_verdict verdict, bool implied)
{
    return verdict == RP_VERDICT_DRIFT || (verdict == RP_VERDICT_CLOSE && !implied);
}

const char *rp_result_objection(const rp_result *result, rp_policy policy)
{
    if (rp_verdict_fails(result->verdict)) return NULL;
    bool inexact = is_inexact(result->verdict, result->implied);
    /* An unchecked output outranks the others, and must not hide their change. */
    if (result->verdict == RP_VERDICT_UNCHECKED)
        RP_EACH (output, result->outputs)
            inexact |= is_inexact(output->verdict, result->implied);
    if (policy.exact && inexact) return "--exact";
    bool excused = rp_verdict_passes(result->verdict) || result->cause == RP_CAUSE_SKIP_ASKED;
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
    case RP_UNSUPPORTED:
    case RP_NO_MEMORY: return RP_VERDICT_SKIPPED;
    default: return RP_VERDICT_ERROR;
    }
}

void rp_result_fail(rp_result *result, rp_error *error)
{
    if (!error) return;
    rp_result_raise(result, verdict_of(error->code), error->text);
    if (error->code == RP_COMPILE) result->cause = RP_CAUSE_COMPILE_ERROR;
    if (error->code == RP_NO_MEMORY) result->cause = RP_CAUSE_NO_MEMORY;
    if (error->code == RP_ABSENT) result->cause = RP_CAUSE_NO_DEVICE;
    result->unfinished |= rp_interrupted();
    rp_error_free(error);
}

void rp_result_warn(rp_result *result, const char *format, ...)
{
    rp_text_builder builder;
    va_list arguments;
    va_start(arguments, format);
    vfprintf(rp_text_begin(&builder), format, arguments);
    va_end(arguments);
    *RP_PUSH(result->arena, result->warnings) = rp_text_end(result->arena, &builder);
}

void rp_result_set_step(rp_result *result, const rp_program *program, uint64_t step)
{
    bool exists = step < program->steps.count;
    const rp_launch *launch = exists ? program->steps.items[step].launch : NULL;
    result->step = exists ? step : RP_NONE;
    result->kernel = result->demangled = NULL;
    if (launch) result->kernel = rp_format(result->arena, "%s", launch->kernel);
    if (launch) result->demangled = rp_demangle(result->arena, result->kernel);
    rp_result_set_call(result, program, rp_call_of_step(program, step));
}

void rp_result_set_call(rp_result *result, const rp_program *program, uint64_t call)
{
    rp_arena *arena = result->arena;
    result->call = call == RP_NONE ? NULL : RP_NEW(arena, rp_named_call, 1);
    if (!result->call) return;
    const rp_call *it = &program->calls.items[call];
    *result->call =
        (rp_named_call){call, rp_format(arena, "%s", it->name), rp_format(arena, "%s", it->scope),
                        rp_format(arena, "%s", it->source)};
}
