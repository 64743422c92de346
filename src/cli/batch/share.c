#include "cli/batch/share.h"

#include "base/file.h"
#include "base/text.h"
#include "cli/reproduce.h"
#include "schedule/schedule.h"

#include <fcntl.h>
#include <sys/file.h>

typedef struct {
    const rp_arguments *arguments;
    const rp_batch *batch;
    rp_rank rank;
    rp_listener listener;
    rp_device_assignment *assignment;
    const char *host;
    bool pooled; /* a target's cases are dealt out among devices or machines */
} share;

json_t *rp_share_greeting(rp_rank rank)
{
    RP_SCRATCH(scratch);
    return json_pack("{so so}", "ranks", rp_json_count(rank.count), "host",
                     rp_json_text(rp_host_name(scratch)));
}

static void tell(const share *self, json_t *event)
{
    self->listener.hear(self->listener.context, self->rank.index, event);
    json_decref(event);
}

static void tick(void *context)
{
    const share *self = context;
    if (self->listener.tick) self->listener.tick(self->listener.context);
}

static void started(void *context, const rp_target_worker *worker)
{
    static const char *const keys[] = {"device", "kind", "address", "stack"};
    const share *self = context;
    if (rp_json_get_text(worker->identity, "verdict")) return;
    json_t *device = json_pack("{so so}", "target", rp_json_text(worker->name), "host",
                               rp_json_text(self->host));
    if (self->arguments->rank_folder) rp_json_set_count(device, "rank", self->rank.index);
    for (size_t i = 0; i < RP_COUNT(keys); i++)
        json_object_set(device, keys[i], json_object_get(worker->identity, keys[i]));
    tell(self, json_pack("{so}", "device", device));
}

static void tell_case(const share *self, size_t column, const rp_job *job, json_t *results)
{
    RP_JSON_EACH (result, results) {
        const char *target = rp_json_get_text(result.value, "target");
        rp_json_set_count(result.value, "case", job->number);
        if (job->id) rp_json_set_text(result.value, "archive_id", job->id);
        if (self->pooled && target)
            rp_json_set_text(result.value, "pool",
                             rp_device_assignment_pool_of(self->assignment, target));
    }
    tell(self, json_pack("{so so so}", "column", rp_json_count(column), "case",
                         rp_json_count(job->number), "results", results));
}

static void finished(void *context, size_t column, const rp_job *job, rp_outcomes outcomes)
{
    const share *self = context;
    json_t *results = json_array();
    RP_EACH (outcome, outcomes) {
        if (self->arguments->rank_folder)
            rp_json_set_count(outcome->result, "rank", self->rank.index);
        rp_reproduce_archive(self->arguments, outcome->result);
        json_array_append(results, outcome->result);
    }
    tell_case(self, column, job, results);
}

/* Ranks that share a device take turns at timed runs. */
static rp_error *wait_for_device(rp_arena *arena, const share *self)
{
    const char *folder = self->arguments->rank_folder, *device = self->assignment->shared;
    if (!folder || !device || !self->assignment->options.timed) return NULL;
    const char *path = rp_format(arena, "%s/%s-%s.lock", folder, self->host, device);
    int fd = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    if (fd >= 0) rp_arena_own_fd(arena, fd);
    if (fd >= 0 && flock(fd, LOCK_EX) == 0) return NULL;
    return rp_fail_errno(RP_FAILED, "timed runs need one rank for each device, or locks: %s", path);
}

static rp_outcomes run(void *context, rp_arena *arena, rp_engine *engine, const rp_job *job)
{
    const share *self = context;
    RP_SCRATCH(turn);
    rp_error *error = wait_for_device(turn, self);
    if (!error) return self->batch->run(self->batch->context, arena, engine, job);
    rp_outcomes outcomes = {0};
    rp_case it = {.arena = arena, .path = job->path, .name = job->name};
    rp_engine_refuse(engine, &it, rp_engine_named(engine), error, &outcomes);
    return outcomes;
}

static rp_strings targets_of(const share *self, size_t column)
{
    return self->arguments->every_device ? self->assignment->device_sets.items[column]
                                         : self->assignment->named;
}

static const json_t *present_stack(const share *self, const char *target)
{
    size_t at = rp_strings_find(self->assignment->named,
                                rp_device_assignment_pool_of(self->assignment, target));
    return json_object_get(rp_engine_named(self->assignment->first).items[at].identity, "stack");
}

static bool recall(const share *self, const rp_history *history, size_t column, const rp_job *job)
{
    RP_SCRATCH(scratch);
    rp_strings targets = targets_of(self, column);
    json_t *results = rp_json_own(scratch, json_array());
    json_t **devices = RP_NEW(scratch, json_t *, targets.count);
    for (size_t i = 0; i < targets.count; i++) {
        const char *target = targets.items[i];
        json_t *result = rp_history_recall(history, job, target,
                                           self->arguments->every_device ? self->host : NULL,
                                           present_stack(self, target), &devices[i]);
        if (!result) return false;
        result = json_copy(result);
        json_object_set_new(result, "resumed", json_true());
        json_object_del(result, "pool");
        json_array_append_new(results, result);
    }
    for (size_t i = 0; i < targets.count; i++)
        tell(self, json_pack("{sO}", "device", devices[i]));
    tell_case(self, column, job, json_incref(results));
    return true;
}

void rp_share_run(const rp_arguments *arguments, const rp_batch *batch, rp_rank rank,
                  const json_t *earlier, rp_listener listener)
{
    RP_SCRATCH(arena);
    rp_device_assignment *assignment = rp_device_assignment_new(
        arena, arguments->engine,
        (rp_device_assignment_options){.every_device = arguments->every_device,
                                       .timed = batch->makes_goldens ||
                                                arguments->engine.max_slowdown > 0,
                                       .runs_no_code = batch->runs_no_code,
                                       .rank = rank});
    share self = {arguments, batch, rank, listener, assignment, rp_host_name(arena), false};
    self.pooled =
        !arguments->every_device && (assignment->device_sets.count > 1 || rank.count > 1 ||
                                     arguments->shard.count > 1 || earlier);

    size_t columns = arguments->every_device ? assignment->device_sets.count : 1;
    json_t *event = json_pack("{so}", "targets", rp_json_texts(assignment->named));
    for (size_t column = 0; column < columns; column++)
        rp_json_append(event, "columns", rp_json_texts(targets_of(&self, column)));
    tell(&self, event);

    rp_jobs jobs = arguments->every_device
                       ? batch->jobs
                       : rp_jobs_of_hand(arena, batch->jobs, rank.index, rank.count);
    bool *done = RP_NEW(arena, bool, columns *jobs.count);
    const rp_history *history = earlier ? rp_history_new(arena, earlier) : NULL;
    for (size_t i = 0; history && i < columns * jobs.count; i++)
        done[i] = recall(&self, history, i / jobs.count, &jobs.items[i % jobs.count]);

    rp_schedule_run(&(rp_schedule){
        .jobs = jobs,
        .assignment = assignment,
        .most_at_once = arguments->jobs,
        .one_per_device_set = !batch->of_archives || batch->runs_no_code,
        .memory = arguments->memory,
        .done = done,
        .context = &self,
        .run = run,
        .started = started,
        .finished = finished,
        .tick = tick,
    });
}
