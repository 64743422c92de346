#include "cli/commands/commands.h"

#include "base/clock.h"
#include "base/interrupt.h"
#include "cli/batch/launcher.h"
#include "cli/batch/rank_files.h"
#include "cli/reproduce.h"
#include "collect/hunt_log.h"
#include "hunt/folder.h"
#include "hunt/hunt.h"
#include "report/finding.h"
#include "report/meter.h"

#include <inttypes.h>
#include <sys/random.h>

static const double DEFAULT_SECONDS = 600, SECONDS_BETWEEN_RANK_TOTALS = 5;

static rp_hunt_plan plan_of(const rp_arguments *arguments, rp_rank rank)
{
    bool is_bounded = arguments->duration > 0 || arguments->hunt.count;
    return (rp_hunt_plan){arguments->engine,
                          rank,
                          arguments->output,
                          arguments->hunt.seed,
                          arguments->hunt.count,
                          arguments->jobs,
                          .seconds = is_bounded ? arguments->duration : DEFAULT_SECONDS};
}

static rp_rank_event event_of(rp_result **result)
{
    return (rp_rank_event){.kind = RP_RANK_FINISHED_CASE, .results = {result, 1, 1}};
}

typedef struct {
    const char *folder;
    size_t index;
    double next_totals;
    rp_error *error;
} rank_writer;

static void tell_command(void *context, rp_result *result)
{
    rank_writer *self = context;
    if (result->hunt && result->unfinished) {
        if (rp_now() < self->next_totals) return;
        self->next_totals = rp_now() + SECONDS_BETWEEN_RANK_TOTALS;
    }
    result->rank = self->index;
    rp_rank_event event = event_of(&result);
    if (!self->error)
        self->error = rp_rank_files_write_event(self->folder, self->index, &event, false);
}

static rp_error *hunt_as_rank(const rp_arguments *arguments)
{
    rp_hunt_plan plan = plan_of(arguments, rp_rank_find());
    rank_writer writer = {arguments->rank_folder, plan.rank.index, 0, NULL};
    plan.tell = tell_command;
    plan.context = &writer;
    rp_interrupt_catch();
    rp_error *error = rp_hunt(&plan);
    return rp_error_first(error, writer.error);
}

typedef struct {
    rp_hunt_plan plan;
    rp_result_writer writer;
    rp_hunt_log *log;
    rp_meter meter;
    size_t new_kinds;
} coordinator;

static void save(const coordinator *self)
{
    RP_SCRATCH(scratch);
    rp_result_file so_far = self->writer.file;
    so_far.results = rp_hunt_log_results(scratch, self->log, "the hunt was still going");
    rp_result_writer_save(&self->writer, so_far);
}

static void on_event(void *context, size_t rank, const rp_rank_event *event)
{
    coordinator *self = context;
    rp_result *find = rp_hunt_log_take(self->log, rank, event);
    if (!find) return;
    self->new_kinds += find->find && find->find->state == RP_FIND_NEW;
    rp_reproduce_archive(self->writer.arguments, find);
    rp_meter_clear(&self->meter);
    rp_text_report_result(&self->writer.text, find);
    save(self);
}

static void tick(void *context)
{
    RP_SCRATCH(scratch);
    coordinator *self = context;
    rp_hunt_totals totals = rp_hunt_log_totals(self->log);
    uint64_t tested = totals.right + totals.failed;
    double of_time =
        self->plan.seconds > 0 ? (rp_now() - self->meter.started) / self->plan.seconds : 0;
    double of_count = self->plan.count ? (double)(tested + totals.left_out + totals.lost) /
                                             (double)self->plan.count
                                       : 0;
    rp_meter_show_text(&self->meter,
                       rp_format(scratch, "%" PRIu64 " tested, %" PRIu64 " failed, %zu new kind%s",
                                 tested, totals.failed, self->new_kinds,
                                 self->new_kinds == 1 ? "" : "s"),
                       RP_MAX(of_time, of_count));
}

static void tell_coordinator(void *context, rp_result *result)
{
    rp_rank_event event = event_of(&result);
    on_event(context, 0, &event);
    tick(context);
}

static void hunt_here(coordinator *self)
{
    self->plan.tell = tell_coordinator;
    self->plan.context = self;
    on_event(self, 0, &(rp_rank_event){.kind = RP_RANK_STARTED, .ranks = 1});
    rp_error *error = rp_hunt(&self->plan);
    if (error) on_event(self, 0, &(rp_rank_event){.kind = RP_RANK_FAILED, .failure = error->text});
    rp_error_free(error);
}

static rp_error *check_arguments(const rp_arguments *arguments)
{
    if (!arguments->output) return rp_fail(RP_INVALID, "hunt needs -o FOLDER, for its finds");
    if (!rp_arguments_test_one_target(arguments))
        return rp_fail(RP_INVALID, "hunt takes one target of cpu, hip and cuda; ref is its judge");
    if (arguments->jobs > RP_MOST_HUNT_JOBS)
        return rp_fail(RP_INVALID, "hunt takes at most %d --jobs", RP_MOST_HUNT_JOBS);
    return rp_launcher_check_target(arguments);
}

/* Learn now, and not at the first find, that it cannot be written. */
static rp_error *open_folder(rp_arena *arena, const char *folder, rp_strings *out_earlier)
{
    RP_SCRATCH(scratch);
    const char *inside;
    rp_error *error = rp_make_folders(folder);
    if (!error) error = rp_scratch_folder(scratch, folder, &inside);
    if (!error) error = rp_finds_list(arena, folder, out_earlier);
    if (error) error->code = RP_INVALID;
    return error;
}

/* The ranks must all have the same. */
static void settle_seed(rp_arena *arena, rp_arguments *arguments)
{
    uint32_t seed = 0;
    if (arguments->hunt.seed != RP_NONE || getrandom(&seed, sizeof seed, 0) < 0) return;
    arguments->hunt.seed = seed;
    RP_UNSHARE(arena, arguments->words);
    *RP_PUSH(arena, arguments->words) = rp_format(arena, "--seed=%" PRIu32, seed);
}

rp_error *rp_command_hunt(rp_arena *arena, const rp_arguments *arguments, int *out_status)
{
    RP_TRY(check_arguments(arguments));
    if (arguments->rank_folder) return hunt_as_rank(arguments);
    rp_arguments seeded = *arguments;
    settle_seed(arena, &seeded);
    rp_strings earlier;
    RP_TRY(open_folder(arena, arguments->output, &earlier));
    /* The hunt's threads add to the log, so it has an arena of its own. */
    coordinator self = {plan_of(&seeded, RP_ONLY_RANK),
                        .log = rp_hunt_log_new(rp_arena_child(arena), earlier),
                        .meter = rp_meter_begin()};
    RP_TRY(rp_result_writer_open(arena, arguments, &self.writer));
    self.writer.text.shows_hosts = arguments->launcher.count;
    save(&self);

    rp_interrupt_catch();
    const char *failure = NULL;
    if (arguments->launcher.count)
        RP_TRY(rp_launcher_run(arena, &seeded, (rp_jobs){0}, (rp_jobs){0}, NULL,
                               (rp_listener){on_event, tick, &self}, &failure));
    else
        hunt_here(&self);
    rp_meter_clear(&self.meter);
    const char *why = rp_interrupted() ? "interrupted" : failure ? failure : "it ended early";
    rp_results results = rp_hunt_log_results(arena, self.log, why);
    if ((failure || rp_interrupted()) && !results.items[results.count - 1]->unfinished)
        *RP_PUSH(arena, results) = rp_result_missing(arena, "hunt", why);
    self.writer.text.shows_hosts = false;
    RP_EACH (it, results) {
        rp_reproduce_archive(arguments, *it);
        if ((*it)->hunt) rp_text_report_result(&self.writer.text, *it);
    }
    rp_print_finds(self.writer.text.out, results);
    self.writer.file.results = results;
    return rp_result_writer_close(&self.writer, out_status);
}
