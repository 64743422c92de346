#include "cli/batch/local_run.h"

#include "base/file.h"
#include "base/rounding.h"
#include "base/text.h"
#include "cli/reproduce.h"
#include "collect/history.h"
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
    bool pooled; /* a target's cases are divided among devices or machines */
} local_run;

static void send_event(const local_run *self, rp_rank_event event)
{
    self->listener.on_event(self->listener.context, self->rank.index, &event);
}

static void tick(void *context)
{
    const local_run *self = context;
    if (self->listener.tick) self->listener.tick(self->listener.context);
}

static uint64_t rank_in_results(const local_run *self)
{
    return self->arguments->rank_folder ? self->rank.index : RP_NONE;
}

static void started(void *context, const rp_target_worker *worker)
{
    const local_run *self = context;
    const rp_identity *identity = worker->identity;
    if (identity->failure) return;
    rp_used_device device = {.target = worker->name,
                             .host = self->host,
                             .rank = rank_in_results(self),
                             .model = identity->model,
                             .kind = identity->kind,
                             .address = identity->address,
                             .stack = identity->stack};
    send_event(self, (rp_rank_event){.kind = RP_RANK_USED_DEVICE, .device = &device});
}

static void send_case(const local_run *self, size_t column, const rp_job *job, rp_results results)
{
    RP_EACH (it, results) {
        rp_result *result = *it;
        result->case_number = job->number;
        if (job->id) result->archive_id = job->id;
        if (self->pooled && result->target)
            result->pool = rp_device_assignment_pool_of(self->assignment, result->target);
    }
    send_event(self, (rp_rank_event){.kind = RP_RANK_FINISHED_CASE,
                                     .column = column,
                                     .case_number = job->number,
                                     .results = results});
}

static void finished(void *context, size_t column, const rp_job *job, rp_outcomes outcomes)
{
    const local_run *self = context;
    RP_SCRATCH(scratch);
    rp_results results = {0};
    RP_EACH (outcome, outcomes) {
        outcome->result->rank = rank_in_results(self);
        rp_reproduce_archive(self->arguments, outcome->result);
        *RP_PUSH(scratch, results) = outcome->result;
    }
    send_case(self, column, job, results);
}

/* Ranks that share a device take turns at timed runs. */
static rp_error *wait_for_device(rp_arena *arena, const local_run *self)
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
    const local_run *self = context;
    RP_SCRATCH(turn);
    rp_error *error = wait_for_device(turn, self);
    if (!error) return self->batch->run(self->batch->context, arena, engine, job);
    rp_case it = {.arena = arena, .path = job->path, .name = job->name};
    return rp_engine_refuse_named(engine, &it, error);
}

static rp_strings targets_of(const local_run *self, size_t column)
{
    return self->arguments->every_device ? self->assignment->device_sets.items[column]
                                         : self->assignment->named;
}

static const rp_identity *identity_of(const local_run *self, const char *target)
{
    size_t at = rp_strings_find(self->assignment->named,
                                rp_device_assignment_pool_of(self->assignment, target));
    return rp_engine_named(self->assignment->first).items[at].identity;
}

/* False unless the earlier run has a result that still holds for each target. */
static bool resume_case(const local_run *self, const rp_history *history, size_t column,
                        const rp_job *job)
{
    RP_SCRATCH(scratch);
    rp_strings targets = targets_of(self, column);
    const char *host = self->arguments->every_device ? self->host : NULL;
    rp_results results = {0};
    const rp_used_device **devices = RP_NEW(scratch, const rp_used_device *, targets.count);
    for (size_t i = 0; i < targets.count; i++) {
        const rp_identity *identity = identity_of(self, targets.items[i]);
        if (!identity || identity->failure) return false;
        const rp_result *earlier = rp_history_find_reusable(history, job, targets.items[i], host,
                                                            identity->stack, &devices[i]);
        if (!earlier) return false;
        rp_result *result = *RP_PUSH(scratch, results) = rp_result_copy(scratch, earlier);
        result->resumed = true;
        result->pool = NULL;
    }
    for (size_t i = 0; i < targets.count; i++)
        send_event(self, (rp_rank_event){.kind = RP_RANK_USED_DEVICE, .device = devices[i]});
    send_case(self, column, job, results);
    return true;
}

/* Gives its descriptor, or NULL. */
static const int *read_ahead(rp_arena *arena, const char *path)
{
    int *fd = RP_NEW(arena, int, 1);
    rp_error *error = rp_file_open(arena, path, fd, &(uint64_t){0});
    if (error)
        fd = NULL;
    else
        rp_archive_read_ahead(*fd);
    rp_error_free(error);
    return fd;
}

void rp_local_run(const rp_arguments *arguments, const rp_batch *batch, rp_rank rank,
                  const rp_result_file *earlier, rp_listener listener)
{
    RP_SCRATCH(arena);
    rp_engine_options options = arguments->engine;
    if (batch->of_archives && batch->jobs.count == 1 && !batch->runs_no_code)
        options.worker.first_archive = read_ahead(arena, batch->jobs.items->path);
    rp_device_assignment *assignment = rp_device_assignment_new(
        arena, options,
        (rp_device_assignment_options){.every_device = arguments->every_device,
                                       .timed = batch->makes_goldens ||
                                                arguments->engine.max_slowdown > 0 ||
                                                arguments->duration > 0,
                                       .runs_no_code = batch->runs_no_code,
                                       .rank = rank});
    local_run self = {arguments, batch, rank, listener, assignment, rp_host_name(arena), false};
    self.pooled =
        !arguments->every_device && (assignment->device_sets.count > 1 || rank.count > 1 ||
                                     arguments->shard.count > 1 || earlier);

    size_t columns = arguments->every_device ? assignment->device_sets.count : 1;
    rp_rank_event event = {.kind = RP_RANK_FOUND_TARGETS, .targets = assignment->named};
    for (size_t column = 0; column < columns; column++)
        RP_PUSH(arena, event.columns)->targets = targets_of(&self, column);
    send_event(&self, event);

    rp_jobs jobs = arguments->every_device
                       ? batch->jobs
                       : rp_jobs_of_part(arena, batch->jobs, rank.index, rank.count);
    bool *done = RP_NEW(arena, bool, columns *jobs.count);
    const rp_history *history = earlier ? rp_history_new(arena, earlier) : NULL;
    for (size_t i = 0; history && i < columns * jobs.count; i++)
        done[i] = resume_case(&self, history, i / jobs.count, &jobs.items[i % jobs.count]);

    /* Each device runs one case at a time, and its cases share the time equally. */
    size_t sharing = arguments->every_device ? 1 : assignment->device_sets.count;
    assignment->first->options.soak_seconds =
        arguments->duration / (double)RP_MAX(rp_divide_up(jobs.count, sharing), 1);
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
