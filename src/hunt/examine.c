#include "hunt/examine.h"

#include "base/interrupt.h"
#include "generate/print.h"
#include "hunt/folder.h"
#include "hunt/kinds.h"
#include "hunt/programs.h"

#include <inttypes.h>

static const rp_target_worker *worker_of(const rp_examiner *self)
{
    return rp_engine_devices(self->tester->engine).items;
}

static rp_result *unconfirmed(rp_arena *arena, const rp_examiner *self, const char *name,
                              rp_verdict verdict, const char *why)
{
    rp_result *result = rp_result_new(arena);
    result->name = name;
    result->target = worker_of(self)->name;
    result->device = worker_of(self)->identity->model;
    result->host = self->tester->engine->host;
    result->find = RP_NEW(arena, rp_find, 1);
    rp_result_raise(result, verdict, why);
    return result;
}

static rp_error *set_aside(rp_arena *arena, const rp_examiner *self, const rp_suspect *suspect,
                           const char *name, rp_verdict verdict, const char *why,
                           rp_result **out_result)
{
    *out_result = unconfirmed(arena, self, name, verdict, why);
    return rp_find_set_aside(arena, suspect, name, self->folder, &(*out_result)->find->program);
}

/* A busy machine can make a compiler seem to hang, but nothing excuses a fault or a crash. */
rp_result *rp_lost_batch(rp_arena *arena, const rp_examiner *examiner, rp_observation seen,
                         uint64_t first, uint64_t end)
{
    const char *name = rp_format(arena, "%s-lost", worker_of(examiner)->identity->family);
    rp_ledger_add_kind(examiner->ledger, name, end - first);
    return unconfirmed(arena, examiner, name,
                       seen.symptom <= RP_COMPILER_FAILS ? RP_VERDICT_UNSTABLE
                                                         : RP_VERDICT_UNCHECKED,
                       rp_format(arena,
                                 "kernels %" PRIu64 " to %" PRIu64 " failed together, and none "
                                 "does by itself: %s",
                                 first, end - 1, seen.reason));
}

rp_error *rp_leave_unexamined(rp_arena *arena, const rp_examiner *examiner,
                              const rp_suspect *suspect, rp_result **out_result)
{
    const char *name = rp_format(arena, "%s-unexamined", worker_of(examiner)->identity->family);
    RP_TRY(set_aside(arena, examiner, suspect, name, RP_VERDICT_UNCHECKED,
                     "the hunt ended before these failures were reduced and confirmed",
                     out_result));
    if (!rp_ledger_add_kind(examiner->ledger, name, 1)) *out_result = NULL;
    return NULL;
}

static rp_error *confirm(rp_arena *arena, const rp_examiner *self, const rp_suspect *suspect,
                         const char *name, bool is_reduced, rp_result **out_result)
{
    rp_confirmation confirmation;
    rp_result *result;
    rp_error *error = rp_find_store(arena, self->tester->engine, suspect, name, self->folder,
                                    self->earlier, &confirmation, &result);
    if (error && rp_interrupted()) {
        rp_error_free(error);
        return set_aside(arena, self, suspect, name, RP_VERDICT_UNCHECKED,
                         "the hunt ended before ref could confirm it", out_result);
    }
    RP_TRY(error);
    if (confirmation == RP_REFUTED)
        return set_aside(
            arena, self, suspect, name, RP_VERDICT_UNCHECKED,
            rp_format(arena, "no find, since ref does not confirm it: %s", result->reason),
            out_result);
    if (confirmation == RP_PASSES_NOW && suspect->seen.symptom == RP_WRONG)
        return set_aside(arena, self, suspect, name, RP_VERDICT_UNSTABLE,
                         "wrong in the hunt, and right when it ran by itself; `replay --for` tests "
                         "the device",
                         out_result);
    if (confirmation == RP_PASSES_NOW)
        return set_aside(
            arena, self, suspect, name, RP_VERDICT_UNCHECKED,
            rp_format(arena, "no find, since it did not happen again: %s", suspect->seen.reason),
            out_result);
    result->find = RP_NEW(arena, rp_find, 1);
    result->find->state = RP_FIND_NEW;
    if (confirmation == RP_CONFIRMED && is_reduced) {
        result->find->source = rp_find_source(arena, &suspect->kernel);
        result->find->statements = rp_gen_print(arena, &suspect->kernel).statements;
        result->find->goes_away_at = suspect->goes_away_at;
    }
    *out_result = result;
    return NULL;
}

rp_error *rp_examine(rp_arena *arena, const rp_examiner *examiner, rp_suspect *suspect,
                     rp_result **out_result)
{
    rp_tester *tester = examiner->tester;
    const char *family = worker_of(examiner)->identity->family;
    /* One that ends its batch was found by running it alone. */
    bool repeats = suspect->seen.symptom != RP_WRONG || rp_suspect_repeats(tester, suspect);
    *out_result = NULL;
    if (repeats) rp_suspect_reduce(tester, suspect);
    const char *name = repeats ? rp_kind_of(arena, tester, family, suspect)
                               : rp_format(arena, "%s-wrong-once", family);
    if (rp_interrupted()) return rp_leave_unexamined(arena, examiner, suspect, out_result);
    /* A full disk, or a lost device, would shrink to a find too. */
    if (suspect->seen.symptom != RP_WRONG) RP_TRY(rp_batch_check_tools(tester));

    if (!rp_ledger_add_kind(examiner->ledger, name, 1)) return NULL;
    if (repeats) rp_suspect_reduce_inputs(tester, suspect);
    if (repeats) rp_suspect_try_levels(tester, suspect);
    return confirm(arena, examiner, suspect, name, repeats, out_result);
}
