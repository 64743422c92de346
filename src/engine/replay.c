#include "engine/replay.h"

rp_outcomes rp_replay(rp_arena *arena, rp_engine *engine, const char *path)
{
    rp_outcomes outcomes = {0};
    rp_case it;
    rp_error *error = rp_case_open(arena, path, &it);
    rp_trial_plan plan = {.repeats = RP_MAX(engine->options.repeats, 1),
                          .stored_binary = engine->options.stored_binary,
                          .max_slowdown = engine->options.max_slowdown};
    if (error)
        rp_engine_refuse(engine, &it, rp_engine_named(engine), error, &outcomes);
    else
        rp_engine_run(engine, &it, rp_engine_named(engine), plan, &outcomes);
    return outcomes;
}

rp_outcomes rp_verify(rp_arena *arena, rp_engine *engine, const char *path)
{
    rp_case it;
    rp_error *error = rp_case_open(arena, path, &it);
    if (!error) error = rp_wrap(rp_archive_verify(it.archives.items[0]), "%s", path);

    json_t *result = rp_json_own(arena, rp_result_new());
    rp_json_set_text(result, "archive", path);
    rp_json_set_text(result, "name", it.name);
    rp_json_set_text(result, "host", engine->host);
    rp_result_raise(result, RP_VERDICT_IDENTICAL, "");
    rp_result_fail(result, error);
    rp_outcomes outcomes = {0};
    RP_PUSH(arena, outcomes)->result = result;
    return outcomes;
}
