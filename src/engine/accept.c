#include "engine/accept.h"

#include "engine/admit.h"
#include "engine/update.h"

static rp_error *open_with_rules(rp_arena *arena, const rp_engine *engine, const char *path,
                                 rp_case *out_case)
{
    RP_TRY(rp_case_open(arena, path, out_case));
    return rp_wrap(
        rp_rules_apply(arena, engine->options.rules, rp_case_store(out_case), &out_case->recording),
        "%s", path);
}

/* Runs again with no golden, so that only the reference and the run's own repeats can object. */
static rp_error *force(rp_engine *engine, const rp_case *it, rp_station *station,
                       rp_outcome *outcome)
{
    rp_case bare = *it;
    bare.recording.goldens.count = 0;
    RP_TRY(rp_case_refresh(&bare));
    rp_outcomes again = {0};
    rp_engine_run(engine, &bare, (rp_stations){station, 1}, rp_admit_plan(engine), &again);
    if (!rp_admit(again.items, engine->options.policy, true)) return NULL;

    again.items->product->recording.goldens.items[0].forced = true;
    json_t *result = again.items->result;
    rp_json_set_text(result, "reason",
                     rp_format(it->arena, "admitted by --force: %s",
                               rp_json_get_text(outcome->result, "reason")));
    json_object_set(result, "stack_changes", json_object_get(outcome->result, "stack_changes"));
    *outcome = *again.items;
    return NULL;
}

static rp_error *decide(rp_engine *engine, const rp_case *it, rp_station *station,
                        rp_outcome *outcome)
{
    rp_policy policy = engine->options.policy;
    if (rp_admit(outcome, policy, false) || !outcome->product ||
        rp_result_objection(outcome->result, policy))
        return NULL;
    if (rp_result_verdict(outcome->result) != RP_VERDICT_UNCHECKED)
        return engine->options.force ? force(engine, it, station, outcome) : NULL;

    /* A first golden that nothing vouches for takes the user's word. */
    rp_golden *golden = &outcome->product->recording.goldens.items[0];
    golden->forced = !rp_recording_find_golden(&it->recording, golden->kind, golden->model);
    if (!rp_admit(outcome, policy, !golden->forced || engine->options.force))
        rp_json_append(outcome->result, "warnings",
                       json_string("no golden was stored; --force stores one that is unchecked"));
    return NULL;
}

static rp_error *store(const rp_engine *engine, const rp_case *it, rp_outcomes outcomes)
{
    RP_SCRATCH(lock);
    RP_TRY(rp_update_lock(lock, it->path));
    rp_case current;
    RP_TRY(open_with_rules(it->arena, engine, it->path, &current));
    if (!rp_program_equal(&current.recording.program, &it->recording.program))
        return rp_fail(RP_FAILED, "%s: its program changed during the run", it->path);
    rp_admit_goldens(&current, outcomes, &current.recording);
    rp_case_add_archive(&current, it->archives.items[0]);
    return rp_update_write(it->path, &current.recording, rp_case_store(&current),
                           current.archives.items[0]);
}

rp_outcomes rp_accept(rp_arena *arena, rp_engine *engine, const char *path)
{
    rp_stations stations = rp_engine_named(engine);
    rp_outcomes outcomes = {0};
    rp_case it;
    rp_error *error = open_with_rules(arena, engine, path, &it);
    if (!error && engine->options.rules.count) error = rp_case_refresh(&it);
    if (error) {
        rp_engine_refuse(engine, &it, stations, error, &outcomes);
        return outcomes;
    }

    rp_engine_run(engine, &it, stations, rp_admit_plan(engine), &outcomes);
    bool any = false;
    for (size_t i = 0; i < stations.count; i++) {
        rp_outcome *outcome = &outcomes.items[i];
        error = decide(engine, &it, &stations.items[i], outcome);
        rp_result_fail(outcome->result, error);
        any |= rp_json_get_flag(outcome->result, "stored");
    }
    if (any) rp_admit_fail(outcomes, store(engine, &it, outcomes));
    return outcomes;
}
