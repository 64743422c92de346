#include "cli/batch/launcher.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/interrupt.h"
#include "base/text.h"
#include "cli/batch/local_run.h"
#include "cli/batch/rank_files.h"
#include "report/terminal.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static const double SECONDS_BETWEEN_READS = 0.2, SECONDS_TO_STOP = 15;
enum { NAP_MICROSECONDS = 10000, STATUS_NOT_STARTED = 127 };

rp_error *rp_launcher_check_target(const rp_arguments *arguments)
{
    if (!arguments->launcher.count || arguments->engine.targets.count) return NULL;
    return rp_fail(RP_INVALID, "--launcher needs --target, so that a machine which has lost its "
                               "GPUs cannot pass on cpu");
}

static int follow(pid_t launcher, rp_rank_logs *logs, rp_listener listener)
{
    int status = 0;
    double next_read = 0, stopping_since = 0;
    while (waitpid(launcher, &status, WNOHANG) == 0) {
        if (rp_interrupted() && stopping_since == 0) {
            stopping_since = rp_now();
            kill(-launcher, SIGTERM);
        }
        if (stopping_since > 0 && rp_now() - stopping_since > SECONDS_TO_STOP)
            kill(-launcher, SIGKILL);
        if (rp_now() > next_read) {
            rp_rank_files_read_events(logs, listener, false);
            listener.tick(listener.context);
            next_read = rp_now() + SECONDS_BETWEEN_READS;
        }
        usleep(NAP_MICROSECONDS);
    }
    rp_rank_files_read_events(logs, listener, true);
    return status;
}

rp_error *rp_launcher_run(rp_arena *arena, const rp_arguments *arguments, rp_jobs all,
                          rp_jobs chosen, const rp_result_file *earlier, rp_listener listener,
                          const char **out_failure)
{
    RP_SCRATCH(scratch);
    rp_ranks_folder shared;
    rp_error *error = rp_ranks_folder_new(scratch, arguments->engine.worker.ranks.folder, &shared);
    if (error) error->code = RP_INVALID;
    RP_TRY(error);
    const char *folder = shared.path;
    RP_TRY(rp_rank_files_write_command(folder, arguments->words));
    RP_TRY(rp_rank_files_write_plan(folder, all, chosen, earlier));

    pid_t launcher;
    error = rp_ranks_launch(arguments->launcher, RP_RANK_ARGUMENT, shared, &launcher);
    if (error) rp_print_line(stderr, "reprise: %s", error->text);
    int status = error ? W_EXITCODE(STATUS_NOT_STARTED, 0)
                       : follow(launcher, rp_rank_logs_new(scratch, folder), listener);
    rp_error_free(error);
    if (status)
        *out_failure =
            rp_format(arena, "%s %s", arguments->launcher.items[0], rp_ending_text(arena, status));
    return NULL;
}

rp_error *rp_launcher_join(rp_arena *arena, const char *folder, rp_dispatch *dispatch)
{
    rp_rank rank = rp_rank_find();
    rp_rank_event event = {
        .kind = RP_RANK_STARTED, .ranks = rank.count, .host = rp_host_name(arena)};
    RP_TRY(rp_wrap(rp_rank_files_write_event(folder, rank.index, &event, true),
                   "rank %zu on %s needs a number of its own, and a folder that all ranks share",
                   rank.index, event.host));
    rp_strings words;
    int status;
    rp_error *error = rp_rank_files_read_command(arena, folder, &words);
    if (!error) error = dispatch(arena, words, folder, &status);
    if (!error && rp_interrupted()) error = rp_fail(RP_FAILED, "it was told to stop");
    if (!error) return NULL;
    event = (rp_rank_event){.kind = RP_RANK_FAILED, .failure = rp_format(arena, "%s", error->text)};
    rp_error_free(error);
    return rp_rank_files_write_event(folder, rank.index, &event, false);
}

typedef struct {
    const char *folder;
    rp_error *error; /* after one, a line may be cut short, so no more are written */
} event_writer;

static void write_event(void *context, size_t rank, const rp_rank_event *event)
{
    event_writer *self = context;
    if (!self->error) self->error = rp_rank_files_write_event(self->folder, rank, event, false);
}

rp_error *rp_launcher_serve(rp_arena *arena, const rp_arguments *arguments, rp_batch batch)
{
    const rp_result_file *earlier = NULL;
    RP_TRY(rp_rank_files_read_plan(arena, arguments->rank_folder, &batch.jobs, &earlier));
    event_writer self = {.folder = arguments->rank_folder};
    rp_interrupt_catch();
    rp_local_run(arguments, &batch, rp_rank_find(), earlier,
                 (rp_listener){write_event, NULL, &self});
    return self.error;
}
