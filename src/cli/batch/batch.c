#include "cli/batch/batch.h"

#include "base/clock.h"
#include "base/interrupt.h"
#include "cli/batch/launcher.h"
#include "cli/batch/share.h"
#include "cli/output.h"
#include "collect/agreement.h"
#include "report/meter.h"
#include "target/open.h"

#include <errno.h>
#include <inttypes.h>
#include <unistd.h>

/* The files of results are kept up to date, should the process or its machine die. */
static const double SECONDS_BETWEEN_SAVES = 5, MOST_TIME_SAVING = 0.05;

typedef struct {
    rp_result_writer writer;
    rp_collector *collector;
    rp_meter meter;
    size_t failures, saved_cases;
    double next_save;
} collector;

static void save(collector *self)
{
    if (!rp_streams_have_files(&self->writer.streams)) return;
    double started = rp_now();
    rp_collector_fill(self->collector, "the run was still going", self->writer.document);
    rp_result_writer_save(&self->writer);
    self->saved_cases = rp_collector_headway(self->collector).done;
    self->next_save =
        rp_now() + RP_MAX(SECONDS_BETWEEN_SAVES, (rp_now() - started) / MOST_TIME_SAVING);
}

static void print_ready_cases(collector *self, bool at_end)
{
    for (json_t *results; (results = rp_collector_next_case(self->collector, at_end));) {
        rp_meter_clear(&self->meter);
        rp_text_report_results(&self->writer.text, results);
        json_decref(results);
    }
}

static void tick(void *context)
{
    collector *self = context;
    rp_headway headway = rp_collector_headway(self->collector);
    rp_meter_show(&self->meter, headway, self->failures);
    if (headway.done > self->saved_cases && rp_now() > self->next_save) save(self);
}

static void hear(void *context, size_t rank, json_t *event)
{
    collector *self = context;
    rp_collector_take(self->collector, rank, event);
    RP_JSON_EACH (result, json_object_get(event, "results"))
        self->failures += rp_result_standing(result.value, self->writer.text.policy) == RP_FAILURE;
    print_ready_cases(self, false);
}

static json_t *describe_run(const rp_arguments *arguments, const char *corpus)
{
    const rp_engine_options *engine = &arguments->engine;
    return json_pack("{ss ss s[] so sb sf sb sb}", "command", arguments->command, "corpus", corpus,
                     "targets", "repeat", rp_json_count(engine->repeats), "stored_binary",
                     engine->stored_binary, "max_slowdown", engine->max_slowdown, "every_device",
                     arguments->every_device, "only_failed", arguments->only_failed != NULL);
}

static rp_error *choose_jobs(rp_arena *arena, const rp_arguments *arguments, rp_jobs *jobs)
{
    rp_jobs all = *jobs;
    *jobs = rp_jobs_of_hand(arena, all, arguments->shard.index, arguments->shard.count);
    if (!arguments->only_failed) return NULL;
    RP_SCRATCH(scratch);
    json_t *earlier;
    RP_TRY(rp_results_read(scratch, arguments->only_failed, &earlier));
    const rp_history *history = rp_history_new(scratch, earlier);
    rp_history_keep_failed(history, arguments->policy, jobs);
    /* Of all the jobs, since the failures may all be another shard's. */
    return rp_wrap(rp_history_check_retry(history, arguments->policy, all), "%s",
                   arguments->only_failed);
}

/* A file that is not there yet is no error, so that a job which may be requeued has one command. */
static rp_error *read_earlier(rp_arena *arena, const char *path, const json_t *run,
                              json_t **out_document)
{
    *out_document = NULL;
    if (!path || (access(path, F_OK) != 0 && errno == ENOENT)) return NULL;
    RP_TRY(rp_results_read(arena, path, out_document));
    return rp_wrap(rp_history_check_run(*out_document, run), "%s", path);
}

static rp_error *open_collector(rp_arena *arena, const rp_arguments *arguments,
                                const rp_batch *batch, json_t *run, collector *self)
{
    RP_TRY(rp_result_writer_open(arena, arguments, &self->writer));
    json_object_set(self->writer.document, "run", run);
    rp_json_set_text(
        self->writer.document, "shard",
        rp_format(arena, "%" PRIu64 "/%" PRIu64, arguments->shard.index, arguments->shard.count));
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

/* `trouble` is what became of the launcher, or NULL. */
static rp_error *close_collector(rp_arena *arena, const rp_arguments *arguments, collector *self,
                                 const char *trouble, int *out_status)
{
    json_t *document = self->writer.document;
    print_ready_cases(self, true);
    rp_meter_clear(&self->meter);
    const char *why = rp_interrupted() ? "interrupted" : trouble;
    bool complete = rp_collector_fill(self->collector, why ? why : "it ended early", document);
    if (complete && trouble)
        rp_json_append(document, "results", rp_result_missing("launcher", trouble));
    const char *mixed = arguments->every_device ? NULL : rp_find_mixed_stacks(arena, document);
    if (mixed) rp_json_append(document, "results", rp_result_missing("stack", mixed));
    return rp_result_writer_close(&self->writer, out_status);
}

rp_error *rp_batch_run(rp_arena *arena, const rp_arguments *arguments, rp_batch batch,
                       int *out_status)
{
    for (size_t i = 0; i < batch.jobs.count; i++)
        batch.jobs.items[i].number = i;
    if (arguments->rank_folder) return rp_launcher_serve(arena, arguments, batch);
    if (arguments->launcher.count && !arguments->engine.targets.count && !batch.runs_no_code)
        return rp_fail(RP_INVALID, "--launcher needs --target, so that a machine which has lost "
                                   "its GPUs cannot pass on cpu");

    if (batch.of_archives) rp_jobs_survey(arena, batch.jobs, batch.makes_goldens);
    rp_jobs all = batch.jobs;
    json_t *run = rp_json_own(arena, describe_run(arguments, rp_jobs_id(arena, all))), *earlier;
    collector self = {0};
    RP_TRY(choose_jobs(arena, arguments, &batch.jobs));
    RP_TRY(read_earlier(arena, arguments->resume, run, &earlier));
    RP_TRY(open_collector(arena, arguments, &batch, run, &self));
    /* From here on, the file no longer holds some earlier run's pass. */
    if (!earlier) save(&self);

    rp_interrupt_catch();
    rp_listener listener = {hear, tick, &self};
    const char *trouble = NULL;
    if (!arguments->launcher.count) {
        hear(&self, 0, rp_json_own(arena, rp_share_greeting(RP_ONLY_RANK)));
        rp_share_run(arguments, &batch, RP_ONLY_RANK, earlier, listener);
    } else if (batch.jobs.count) {
        RP_TRY(rp_launcher_run(arena, arguments, all, batch.jobs, earlier, listener, &trouble));
        /* What there was to resume from is worth more than a file that says only this. */
        if (earlier && !rp_collector_headway(self.collector).done)
            return rp_fail(RP_FAILED, "no rank reported a case: %s",
                           trouble ? trouble : "the launcher ended early");
    }
    return close_collector(arena, arguments, &self, trouble, out_status);
}
