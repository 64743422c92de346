#include "workflow/soak.h"

#include "base/clock.h"
#include "base/interrupt.h"
#include "program/describe.h"
#include "workflow/replay.h"

#include <inttypes.h>

/* Of the least number of runs, where steps vary. */
enum { RUNS_FOR_A_REPLAY = 100 };

static rp_verdict verdict_of(const rp_wrong_step *wrong)
{
    return wrong->may_vary ? RP_VERDICT_UNCHECKED : RP_VERDICT_UNSTABLE;
}

/* One that cannot be excused comes first, then one that was traced, and then the commonest. */
static bool says_more(const rp_wrong_step *a, const rp_wrong_step *b)
{
    if (a->may_vary != b->may_vary) return b->may_vary;
    if ((a->step == RP_NONE) != (b->step == RP_NONE)) return b->step == RP_NONE;
    return a->runs > b->runs;
}

static void judge(const rp_program *program, const rp_soak *soak, rp_result *result)
{
    rp_arena *arena = result->arena;
    const rp_wrong_step *worst = NULL;
    RP_EACH (it, soak->wrong_steps)
        if (!worst || says_more(it, worst)) worst = it;
    if (!worst) return;
    bool is_traced = worst->step < program->steps.count;
    const char *reason = rp_format(
        arena, "%" PRIu64 " of %" PRIu64 " runs differed, 1 in %.0f%s%s", soak->wrong_runs,
        soak->runs, (double)soak->runs / (double)RP_MAX(soak->wrong_runs, 1),
        is_traced ? ", first in " : "", is_traced ? rp_step_text(arena, program, worst->step) : "");
    if (worst->may_vary)
        reason = rp_format(
            arena, "%s; no golden shows it to be steady, so only other devices can tell", reason);
    rp_result_raise(result, verdict_of(worst), reason);
    if (result->step == RP_NONE) rp_result_set_step(result, program, worst->step);
}

/* The runs were held only to one of themselves, and the replay to the golden and the reference. */
static void compare_with_replay(const rp_soak *soak, rp_result *result)
{
    for (size_t i = 0; !soak->wrong_runs && i < RP_MIN(soak->digests.count, result->outputs.count);
         i++) {
        const rp_output_result *output = &result->outputs.items[i];
        const char *digest = soak->digests.items[i];
        if (!*digest || output->varies || rp_same_text(digest, output->sha256)) continue;
        bool is_steady =
            output->verdict == RP_VERDICT_IDENTICAL || output->verdict == RP_VERDICT_DRIFT;
        rp_result_raise(result, is_steady ? RP_VERDICT_UNSTABLE : RP_VERDICT_UNCHECKED,
                        rp_format(result->arena,
                                  "%s: the repeats agree with each other, but not "
                                  "with the first run",
                                  output->name));
    }
}

/* Until the time is up, or one fails. */
static void replay_afresh(rp_engine *engine, const rp_case *it, rp_target_worker *worker,
                          double deadline, rp_result *result)
{
    rp_soak *soak = result->soak;
    rp_trial_plan plan = {.repeats = 1, .stored_binary = engine->options.stored_binary};
    uint64_t *count = soak->afresh ? &soak->runs : &soak->replays;
    uint64_t least = RP_MAX(engine->options.repeats / (soak->afresh ? 1 : RUNS_FOR_A_REPLAY), 1);
    while ((rp_now() < deadline || *count < least) && !rp_verdict_fails(result->verdict)) {
        RP_SCRATCH(scratch);
        double started = rp_now();
        rp_case own = *it;
        own.arena = scratch;
        own = rp_case_copy(&own);
        const rp_result *again = rp_engine_run_one(engine, &own, worker, plan).result;
        ++*count;
        if (soak->afresh) soak->seconds += rp_now() - started;
        result->unfinished = again->unfinished;
        bool moved = again->verdict == RP_VERDICT_DRIFT && result->verdict == RP_VERDICT_IDENTICAL;
        if (!moved && !rp_verdict_fails(again->verdict)) continue;
        soak->wrong_runs += !again->unfinished;
        rp_result_raise(result, RP_MAX(again->verdict, RP_VERDICT_UNSTABLE),
                        rp_format(scratch, "replay %" PRIu64 ": %s", *count, again->reason));
    }
}

static void add_soak(const rp_program *program, const rp_result *of_soak, rp_result *result)
{
    result->soak = of_soak->soak;
    if (result->soak) {
        judge(program, result->soak, result);
        compare_with_replay(result->soak, result);
        result->soak->digests.count = 0;
    }
    /* Ctrl-C leaves a failure as it is, and makes a pass unfinished. */
    if (rp_verdict_passes(of_soak->verdict) ||
        (of_soak->unfinished && rp_verdict_fails(result->verdict)))
        return;
    rp_result_raise(result, of_soak->verdict, of_soak->reason);
    result->unfinished = of_soak->unfinished;
    if (of_soak->step != RP_NONE) rp_result_set_step(result, program, of_soak->step);
}

static bool has_run(const rp_result *result)
{
    return result->verdict <= RP_VERDICT_MISMATCH && result->verdict != RP_VERDICT_SKIPPED &&
           !result->unfinished;
}

rp_outcomes rp_replay_and_soak(rp_arena *arena, rp_engine *engine, const char *path)
{
    double deadline = rp_now() + engine->options.soak_seconds;
    /* --repeat is for the soak. */
    uint64_t least_runs = engine->options.repeats;
    engine->options.repeats = 0;
    rp_outcomes outcomes = rp_replay(arena, engine, path);
    engine->options.repeats = least_runs;

    rp_target_workers devices = rp_engine_devices(engine);
    rp_case it;
    rp_error *error = rp_case_open(arena, path, &it);
    for (size_t i = 0; !error && i < devices.count; i++) {
        rp_result *result = outcomes.items[outcomes.count - devices.count + i].result;
        if (!has_run(result)) continue;
        rp_trial_plan plan = {RP_TRIAL_SOAK, least_runs,
                              .stored_binary = engine->options.stored_binary,
                              .soak.seconds = deadline - rp_now()};
        add_soak(&it.recording.program,
                 rp_engine_run_one(engine, &it, &devices.items[i], plan).result, result);
        if (result->soak && (result->soak->afresh || result->soak->varying_steps))
            replay_afresh(engine, &it, &devices.items[i], deadline, result);
    }
    RP_EACH (outcome, outcomes)
        if (error && has_run(outcome->result))
            rp_result_fail(outcome->result, rp_fail(error->code, "%s", error->text));
    rp_error_free(error);
    return outcomes;
}
