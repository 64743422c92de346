#include "collect/history.h"

#include "base/text.h"
#include "collect/score.h"

struct rp_history {
    const json_t *document;
    json_t *by_case, *by_place;
};

static const char *case_key(rp_arena *arena, const char *path, const char *name)
{
    return rp_without_current_folder(
        json_string_value(rp_json_own(arena, rp_json_text(path ? path : name))));
}

rp_history *rp_history_new(rp_arena *arena, const json_t *document)
{
    rp_history *self = RP_NEW(arena, rp_history, 1);
    *self = (rp_history){document, rp_json_own(arena, json_object()),
                         rp_json_own(arena, json_object())};
    RP_JSON_EACH (result, json_object_get(document, "results")) {
        RP_SCRATCH(scratch);
        rp_json_append(self->by_case,
                       case_key(scratch, rp_json_get_text(result.value, "archive"),
                                rp_json_get_text(result.value, "name")),
                       json_incref(result.value));
    }
    RP_JSON_EACH (device, json_object_get(document, "devices"))
        rp_json_append(self->by_place, rp_result_place(arena, device.value),
                       json_incref(device.value));
    return self;
}

static const json_t *results_of(const rp_history *self, const rp_job *job)
{
    RP_SCRATCH(scratch);
    return json_object_get(self->by_case, case_key(scratch, job->path, job->name));
}

static bool has_failure(const json_t *results, rp_policy policy)
{
    RP_JSON_EACH (result, results)
        if (rp_result_standing(result.value, policy) > RP_NEITHER) return true;
    return false;
}

/* Whether a shard or a file was missing, so that a job with no result may have failed. */
static bool has_gaps(const rp_history *self, rp_policy policy)
{
    const json_t *all = json_object_get(self->document, "results");
    RP_JSON_EACH (result, all)
        if (!json_object_get(result.value, "case") &&
            rp_result_standing(result.value, policy) > RP_NEITHER)
            return true;
    return json_array_size(all) < rp_json_get_count(self->document, "planned");
}

static bool needs_retry(const rp_history *self, const rp_job *job, rp_policy policy, bool gaps)
{
    const json_t *results = results_of(self, job);
    return results ? has_failure(results, policy) : gaps;
}

void rp_history_keep_failed(const rp_history *history, rp_policy policy, rp_jobs *jobs)
{
    policy = rp_results_policy(history->document, policy);
    bool gaps = has_gaps(history, policy);
    size_t kept = 0;
    RP_EACH (job, *jobs)
        if (needs_retry(history, job, policy, gaps)) jobs->items[kept++] = *job;
    jobs->count = kept;
}

rp_error *rp_history_check_retry(const rp_history *history, rp_policy policy, rp_jobs jobs)
{
    RP_SCRATCH(scratch);
    const json_t *all = json_object_get(history->document, "results");
    if (!json_array_size(all)) return NULL;
    policy = rp_results_policy(history->document, policy);
    bool gaps = has_gaps(history, policy);
    RP_EACH (job, jobs)
        if (needs_retry(history, job, policy, gaps)) return NULL;
    if (has_failure(all, policy))
        return rp_fail(RP_INVALID, "what failed in it is not among these cases");
    rp_score score = rp_score_results(all, policy);
    if (score.idle)
        return rp_fail(RP_INVALID, "nothing failed in it, but %s",
                       rp_score_outcome(scratch, &score));
    RP_EACH (job, jobs)
        if (results_of(history, job)) return NULL;
    return rp_fail(RP_INVALID, "it has none of these cases");
}

rp_error *rp_history_check_run(const json_t *document, const json_t *run)
{
    static const char *const keys[] = {"command", "repeat", "stored_binary", "max_slowdown",
                                       "every_device"};
    const json_t *earlier = json_object_get(document, "run");
    for (size_t i = 0; i < RP_COUNT(keys); i++)
        if (!json_equal(json_object_get(earlier, keys[i]), json_object_get(run, keys[i])))
            return rp_fail(RP_INVALID, "it is of another run: they differ in \"%s\"", keys[i]);
    return NULL;
}

/* Merged runs may give one place several stacks, and then it is not known which a result had. */
static json_t *device_with_stack(const rp_history *self, const char *place, const json_t *stack)
{
    const json_t *devices = json_object_get(self->by_place, place);
    RP_JSON_EACH (device, devices)
        if (!json_equal(json_object_get(device.value, "stack"), stack)) return NULL;
    return json_array_get(devices, 0);
}

json_t *rp_history_recall(const rp_history *history, const rp_job *job, const char *target,
                          const char *host, const json_t *stack, json_t **out_device)
{
    RP_SCRATCH(scratch);
    json_t *worst = NULL;
    RP_JSON_EACH (it, job->id ? results_of(history, job) : NULL) {
        json_t *result = it.value;
        if (rp_json_get_flag(result, "unfinished") || json_object_get(result, "libraries") ||
            !rp_same_text(rp_json_get_text(result, "archive_id"), job->id) ||
            (!rp_same_text(rp_json_get_text(result, "target"), target) &&
             !rp_same_text(rp_json_get_text(result, "pool"), target)))
            continue;
        json_t *device = device_with_stack(history, rp_result_place(scratch, result), stack);
        if (!device || (host && !rp_same_text(host, rp_json_get_text(result, "host")))) continue;
        if (worst && rp_result_verdict(worst) >= rp_result_verdict(result)) continue;
        worst = result;
        *out_device = device;
    }
    return worst;
}
