#include "cli/batch/coordinator.h"

#include "base/clock.h"
#include "base/interrupt.h"
#include "cli/batch/launcher.h"
#include "cli/batch/local_run.h"
#include "cli/output.h"
#include "collect/agreement.h"
#include "collect/history.h"
#include "report/meter.h"
#include "target/open.h"

#include <errno.h>
#include <unistd.h>

/* The files of results are kept up to date, should the process or its machine die. */
static const double SECONDS_BETWEEN_SAVES = 5, MOST_TIME_SAVING = 0.05;

typedef struct {
    rp_result_writer writer;
    rp_collector *collector;
    rp_meter meter;
    size_t failures, saved_cases;
    double next_save;
} coordinator;

static void save(coordinator *self)
{
    if (!rp_streams_have_files(&self->writer.streams)) return;
    double started = rp_now();
    RP_SCRATCH(scratch);
    rp_result_file so_far = self->writer.file;
    rp_collector_fill(scratch, self->collector, "the run was still going", &so_far);
    rp_result_writer_save(&self->writer, so_far);
    self->saved_cases = rp_collector_progress(self->collector).done;
    self->next_save =
        rp_now() + RP_MAX(SECONDS_BETWEEN_SAVES, (rp_now() - started) / MOST_TIME_SAVING);
}

static void print_ready_cases(coordinator *self, bool at_end)
{
    RP_SCRATCH(scratch);
    for (rp_results results; rp_collector_next_case(scratch, self->collector, at_end, &results);) {
        rp_meter_clear(&self->meter);
        rp_text_report_results(&self->writer.text, results);
    }
}

static void tick(void *context)
{
    coordinator *self = context;
    rp_batch_progress progress = rp_collector_progress(self->collector);
    double duration = self->writer.arguments->duration;
    if (duration > 0) progress.fraction = (rp_now() - self->meter.started) / duration;
    rp_meter_show(&self->meter, progress, self->failures);
    if (progress.done > self->saved_cases && rp_now() > self->next_save) save(self);
}

static void on_event(void *context, size_t rank, const rp_rank_event *event)
{
    coordinator *self = context;
    rp_collector_take(self->collector, rank, event);
    RP_EACH (it, event->results)
        self->failures += rp_result_grade(*it, self->writer.text.policy) == RP_FAILURE;
    print_ready_cases(self, false);
}

static rp_run_description describe_run(const rp_arguments *arguments, const char *corpus)
{
    return (rp_run_description){.command = arguments->command,
                                .corpus = corpus,
                                .repeats = arguments->engine.repeats,
                                .max_slowdown = arguments->engine.max_slowdown,
                                .soak_seconds = arguments->duration,
                                .stored_binary = arguments->engine.stored_binary,
                                .every_device = arguments->every_device,
                                .only_failed = arguments->only_failed};
}

static rp_error *choose_jobs(rp_arena *arena, const rp_arguments *arguments, rp_jobs *jobs)
{
    rp_jobs all = *jobs;
    *jobs = rp_jobs_of_part(arena, all, arguments->shard.index, arguments->shard.count);
    if (!arguments->only_failed) return NULL;
    RP_SCRATCH(scratch);
    rp_result_file *earlier;
    RP_TRY(rp_result_file_read(scratch, arguments->only_failed, &earlier));
    const rp_history *history = rp_history_new(scratch, earlier);
    rp_history_keep_failed(history, arguments->policy, jobs);
    /* Of all the jobs, since the failures may all be another shard's. */
    return rp_wrap(rp_history_check_retry(history, arguments->policy, all), "%s",
                   arguments->only_failed);
}

/* A file that is not there yet is no error, so that a job which may be requeued has one command. */
static rp_error *read_earlier(rp_arena *arena, const char *path, const rp_run_description *run,
                              rp_result_file **out_file)
{
    *out_file = NULL;
    if (!path || (access(path, F_OK) != 0 && errno == ENOENT)) return NULL;
    RP_TRY(rp_result_file_read(arena, path, out_file));
    return rp_wrap(rp_history_check_run(*out_file, run), "%s", path);
}

static rp_error *begin(rp_arena *arena, const rp_arguments *arguments, const rp_batch *batch,
                       rp_run_description *run, coordinator *self)
{
    RP_TRY(rp_result_writer_open(arena, arguments, &self->writer));
    self->writer.file.run = run;
    self->writer.file.shard = arguments->shard;
    self->writer.text.shows_hosts = arguments->launcher.count;
    self->writer.text.folds_devices = arguments->every_device;
    rp_strings targets = arguments->engine.targets;
    if (!targets.count && !batch->runs_no_code) *RP_PUSH(arena, targets) = RP_DEFAULT_TARGET;
    self->collector = rp_collector_new(arena, batch->jobs, targets, arguments->every_device,
                                       arguments->launcher.count);
    self->meter = rp_meter_begin();
    self->next_save = rp_now() + SECONDS_BETWEEN_SAVES;
    return NULL;
}

static rp_error *finish(rp_arena *arena, const rp_arguments *arguments, coordinator *self,
                        rp_results others, const char *launcher_failure, int *out_status)
{
    rp_result_file *file = &self->writer.file;
    print_ready_cases(self, true);
    rp_meter_clear(&self->meter);
    const char *why = rp_interrupted() ? "interrupted" : launcher_failure;
    bool complete = rp_collector_fill(arena, self->collector, why ? why : "it ended early", file);
    if (complete && launcher_failure)
        *RP_PUSH(arena, file->results) = rp_result_missing(arena, "launcher", launcher_failure);
    const char *mixed = arguments->every_device ? NULL : rp_find_mixed_stacks(arena, file);
    if (mixed) *RP_PUSH(arena, file->results) = rp_result_missing(arena, "stack", mixed);
    RP_EXTEND(arena, file->results, others);
    return rp_result_writer_close(&self->writer, out_status);
}

rp_error *rp_batch_run(rp_arena *arena, const rp_arguments *arguments, rp_batch batch,
                       int *out_status)
{
    for (size_t i = 0; i < batch.jobs.count; i++)
        batch.jobs.items[i].number = i;
    if (arguments->rank_folder) return rp_launcher_serve(arena, arguments, batch);
    if (!batch.runs_no_code) RP_TRY(rp_launcher_check_target(arguments));

    if (batch.of_archives) rp_jobs_measure(arena, batch.jobs, batch.makes_goldens);
    rp_jobs all = batch.jobs;
    rp_run_description run = describe_run(arguments, rp_jobs_id(arena, all));
    rp_result_file *earlier;
    coordinator self = {0};
    RP_TRY(choose_jobs(arena, arguments, &batch.jobs));
    RP_TRY(read_earlier(arena, arguments->resume, &run, &earlier));
    RP_TRY(begin(arena, arguments, &batch, &run, &self));
    /* From here on, the file no longer holds some earlier run's pass. */
    if (!earlier) save(&self);

    rp_interrupt_catch();
    rp_listener listener = {on_event, tick, &self};
    const char *launcher_failure = NULL;
    if (!arguments->launcher.count) {
        on_event(
            &self, 0,
            &(rp_rank_event){.kind = RP_RANK_STARTED, .ranks = 1, .host = rp_host_name(arena)});
        rp_local_run(arguments, &batch, RP_ONLY_RANK, earlier, listener);
    } else if (batch.jobs.count) {
        RP_TRY(rp_launcher_run(arena, arguments, all, batch.jobs, earlier, listener,
                               &launcher_failure));
        /* What there was to resume from is worth more than a file that says only this. */
        if (earlier && !rp_collector_progress(self.collector).done)
            return rp_fail(RP_FAILED, "no rank reported a case: %s",
                           launcher_failure ? launcher_failure : "the launcher ended early");
    }
    return finish(arena, arguments, &self, batch.others, launcher_failure, out_status);
}
