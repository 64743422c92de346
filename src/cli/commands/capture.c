/* record and check of a command, and what `accept` does with a capture that it left unfinished. */
#include "base/interrupt.h"
#include "base/text.h"
#include "capture/application.h"
#include "capture/baselines.h"
#include "capture/finish.h"
#include "cli/commands/commands.h"
#include "cli/output.h"
#include "diff/calls.h"
#include "program/names.h"
#include "report/meter.h"
#include "workflow/check_calls.h"

#include <unistd.h>

/* Learns now, not after the application's run, what would keep an archive from being written. */
static rp_error *check_destination(const rp_arguments *arguments, const char *folder,
                                   bool into_folder)
{
    RP_SCRATCH(scratch);
    const char *output = arguments->output;
    RP_TRY(rp_make_folders(folder));
    rp_strings archives = {0};
    if (into_folder) {
        rp_error_free(
            rp_plan_archives(scratch, (rp_strings){&output, 1, 1}, (rp_selection){0}, &archives));
    } else {
        rp_draft *draft;
        RP_TRY(rp_name_check(rp_path_stem(scratch, output)));
        RP_TRY(rp_draft_begin(scratch, output, &draft));
        if (access(output, F_OK) == 0) *RP_PUSH(scratch, archives) = output;
        rp_find_numbered(scratch, output, &archives);
        rp_strings left = rp_capture_folders_left(scratch, output);
        if (left.count && !arguments->engine.force)
            return rp_fail(RP_INVALID,
                           "%s holds an unfinished capture; `reprise accept %s` completes it, and "
                           "--force replaces it",
                           left.items[0], output);
    }
    if (!archives.count || arguments->engine.force) return NULL;
    return rp_fail(RP_INVALID, "%s exists, and a new capture would drop its goldens; --force %s",
                   archives.items[0], into_folder ? "writes beside or over it" : "replaces it");
}

static rp_error *nothing_captured(rp_arena *arena, const rp_capture_options *options,
                                  rp_application_exit exit)
{
    const char *failure = rp_application_failure(arena, exit);
    return rp_fail(
        RP_FAILED, "nothing was captured: %s%s%s%s", failure ? failure : "", failure ? "; " : "",
        options->kernels || options->launches.given
            ? "no launch was among those asked for"
            : "no process launched a kernel or read from a GPU",
        rp_application_has_cuda() ? "" : "; this build had no CUDA toolkit, and captures only HIP");
}

static rp_error *check_arguments(const rp_arguments *arguments)
{
    if (arguments->operands.count)
        return rp_fail(RP_INVALID, "a command after -- goes without programs");
    RP_EACH (option, arguments->given)
        if (rp_is_listed(option->name,
                         "size filter exclude jobs memory shard launcher only-failed"))
            return rp_fail(RP_INVALID, "a command after -- goes without --%s", option->name);
    return NULL;
}

typedef struct {
    rp_result_writer *writer;
    rp_meter meter;
    rp_strings *baselines; /* with --against, those that are not yet taken */
} reporter;

static void show_phase(void *context, const char *phase, double fraction)
{
    rp_meter_show_phase(&((reporter *)context)->meter, phase, fraction);
}

static void show_check(void *context, const rp_progress *progress, const rp_program *program)
{
    if (program && progress->step < program->steps.count)
        show_phase(context, progress->runs_done ? "tracing" : "checking",
                   (double)progress->step / (double)program->steps.count);
}

static rp_result *check(rp_arena *arena, reporter *self, const rp_result *recorded)
{
    rp_engine_options options = self->writer->arguments->engine;
    options.worker.observer = (rp_progress_observer){show_check, self};
    rp_engine *engine = rp_engine_for_captured(arena, options, recorded);
    rp_path_pair paths = {.b = recorded->archive};
    if (self->baselines) paths.a = rp_baselines_take(self->baselines, paths.b);
    rp_outcomes checked = {0};
    if (engine)
        checked = self->baselines ? rp_check_against_calls(arena, engine, paths)
                                  : rp_check_calls(arena, engine, paths.b);
    return rp_result_of_captured(arena, recorded, checked);
}

static void report(void *context, rp_outcomes outcomes)
{
    RP_SCRATCH(scratch);
    reporter *self = context;
    for (size_t i = 0; self->writer->arguments->kind == RP_COMMAND_CHECK && i < outcomes.count; i++)
        outcomes.items[i].result = check(scratch, self, outcomes.items[i].result);
    rp_meter_clear(&self->meter);
    rp_result_writer_add(self->writer, outcomes);
}

static rp_error *finish(const rp_capture_folder *folder, rp_packer *packer,
                        rp_result_writer *writer, rp_strings *baselines, size_t *out_archives)
{
    reporter self = {writer, rp_meter_begin(), baselines};
    rp_interrupt_catch();
    rp_error *error =
        rp_capture_finish(folder, packer, writer->arguments->engine,
                          (rp_capture_listener){{show_phase, &self}, report, &self}, out_archives);
    rp_meter_clear(&self.meter);
    return error;
}

static rp_error *capture(const rp_arguments *arguments, const char *output,
                         rp_result_writer *writer, rp_strings *baselines)
{
    RP_SCRATCH(scratch);
    rp_capture_options options = arguments->capture;
    options.output_to_errors = writer->streams.text != stdout;
    rp_capture_folder folder = {.output = output,
                                .into_folder = rp_output_is_folder(output),
                                .force = arguments->engine.force,
                                .rules = arguments->engine.rules,
                                .is_temporary = arguments->kind == RP_COMMAND_CHECK};
    RP_TRY(rp_capture_folder_create(scratch, &folder));
    rp_packer *packer = rp_packer_new(scratch, folder.path);
    rp_packer_start(packer);
    rp_error *error = rp_application_run(&options, &folder);
    if (error) {
        rp_capture_folder_remove(folder.path);
        return error;
    }
    size_t archives;
    RP_TRY(finish(&folder, packer, writer, baselines, &archives));
    if (!archives) return nothing_captured(scratch, &options, folder.exit);
    if (!folder.into_folder && folder.force && writer->file.results.items[0]->stored)
        rp_capture_folder_remove_older(&folder);
    return NULL;
}

rp_error *rp_command_capture(rp_arena *arena, const rp_arguments *arguments, int *out_status)
{
    const char *output = arguments->output;
    RP_TRY(check_arguments(arguments));
    bool into_folder = rp_output_is_folder(output);
    rp_result_writer writer;
    RP_TRY(check_destination(arguments, into_folder ? output : rp_path_folder(arena, output),
                             into_folder));
    RP_TRY(rp_result_writer_open(arena, arguments, &writer));
    RP_TRY(capture(arguments, output, &writer, NULL));
    return rp_result_writer_close(&writer, out_status);
}

rp_error *rp_command_check_application(rp_arena *arena, const rp_arguments *arguments,
                                       int *out_status)
{
    RP_SCRATCH(scratch);
    const char *folder;
    rp_result_writer writer;
    rp_strings baselines = {0};
    RP_TRY(check_arguments(arguments));
    if (arguments->against) RP_TRY(rp_baselines_find(arena, arguments->against, &baselines));
    RP_TRY(rp_result_writer_open(arena, arguments, &writer));
    RP_TRY(rp_scratch_folder(scratch, rp_temporary_root(), &folder));
    RP_TRY(capture(arguments, folder, &writer, arguments->against ? &baselines : NULL));
    RP_EACH (left, baselines)
        rp_result_writer_add(&writer, rp_diff(scratch, rp_engine_new(scratch, arguments->engine),
                                              (rp_path_pair){.a = *left}));
    return rp_result_writer_close(&writer, out_status);
}

static rp_error *complete(const char *path, rp_result_writer *writer)
{
    RP_SCRATCH(scratch);
    rp_capture_folder folder;
    RP_TRY(rp_capture_folder_open(scratch, path, &folder));
    RP_EXTEND(scratch, folder.rules, writer->arguments->engine.rules);
    size_t archives;
    RP_TRY(finish(&folder, rp_packer_new(scratch, path), writer, NULL, &archives));
    return archives ? NULL : rp_fail(RP_FAILED, "%s: nothing had been captured", path);
}

rp_error *rp_complete_captures(const char *operand, rp_result_writer *writer)
{
    RP_SCRATCH(scratch);
    rp_strings left = rp_capture_folders_left(scratch, operand);
    RP_EACH (path, left)
        RP_TRY(complete(*path, writer));
    return NULL;
}
