/* record -o OUT -- COMMAND */
#include "base/text.h"
#include "capture/seal.h"
#include "cli/commands/commands.h"
#include "cli/output.h"
#include "program/names.h"

#include <dirent.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef RP_LIST(rp_capture) captures;

/* Those that a capture of several processes or devices would be named as. */
static void find_numbered(rp_arena *arena, const char *folder, const char *stem,
                          rp_strings *archives)
{
    DIR *entries = opendir(folder);
    for (const struct dirent *entry; entries && (entry = readdir(entries));)
        if (rp_starts_with(entry->d_name, stem) &&
            !fnmatch("-[0-9]*-gpu[0-9]*" RP_ARCHIVE_SUFFIX, entry->d_name + strlen(stem), 0))
            *RP_PUSH(arena, *archives) = rp_format(arena, "%s/%s", folder, entry->d_name);
    if (entries) closedir(entries);
}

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
        find_numbered(scratch, folder, rp_path_stem(scratch, output), &archives);
    }
    if (!archives.count || arguments->engine.force) return NULL;
    return rp_fail(RP_INVALID, "%s exists, and a new capture would drop its goldens; --force %s",
                   archives.items[0], into_folder ? "writes beside or over it" : "replaces it");
}

static int compare_origins(const void *a, const void *b)
{
    const rp_spool_origin *left = &((const rp_capture *)a)->origin;
    const rp_spool_origin *right = &((const rp_capture *)b)->origin;
    if (left->started != right->started) return left->started < right->started ? -1 : 1;
    return (left->device > right->device) - (left->device < right->device);
}

/* Leaves out the processes that only looked at a device. */
static rp_error *read_captures(rp_arena *arena, const rp_application *application, captures *list)
{
    RP_EACH (path, application->spools) {
        rp_capture *capture = RP_PUSH(arena, *list);
        RP_TRY(rp_capture_read(arena, *path, capture));
        bool stopped = capture->ending && capture->ending != RP_SPOOL_END;
        if (!*capture->origin.family ||
            (!capture->launches && !capture->recording.reference.count && !stopped))
            list->count--;
    }
    if (list->count) qsort(list->items, list->count, sizeof *list->items, compare_origins);
    return NULL;
}

static rp_error *nothing_captured(rp_arena *arena, const rp_capture_options *options,
                                  const rp_application *application)
{
    const char *failure = rp_application_failure(arena, application);
    return rp_fail(
        RP_FAILED, "nothing was captured: %s%s%s%s", failure ? failure : "", failure ? "; " : "",
        options->kernels || options->launches.given
            ? "no launch was among those asked for"
            : "no process launched a kernel or read from a GPU",
        rp_application_has_cuda() ? "" : "; this build had no CUDA toolkit, and captures only HIP");
}

/* STEM-PROCESS-gpuDEVICE, with processes in the order in which they first used a GPU. */
static const char *numbered_path(rp_arena *arena, const char *folder, const char *stem,
                                 captures list, const rp_capture *capture)
{
    size_t process = 0;
    for (const rp_capture *it = list.items; it < capture; it++)
        process += it[0].origin.started != it[1].origin.started;
    if (!stem) stem = capture->origin.program;
    rp_error *unusable = rp_name_check(stem);
    if (unusable) stem = "application";
    rp_error_free(unusable);
    return rp_format(arena, "%s%s%s-%zu-gpu%" PRIu64 RP_ARCHIVE_SUFFIX, folder,
                     rp_ends_with(folder, "/") ? "" : "/", stem, process, capture->origin.device);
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

rp_error *rp_command_capture(rp_arena *arena, const rp_arguments *arguments, int *out_status)
{
    const char *output = arguments->output;
    RP_TRY(check_arguments(arguments));
    bool into_folder = rp_is_folder(output) || !rp_has_archive_suffix(output);
    const char *folder = into_folder ? output : rp_path_folder(arena, output);
    rp_result_writer writer;
    RP_TRY(check_destination(arguments, folder, into_folder));
    RP_TRY(rp_result_writer_open(arena, arguments, &writer));

    rp_capture_options options = arguments->capture;
    options.output_to_errors = writer.streams.text != stdout;
    rp_application application;
    captures list = {0};
    RP_TRY(rp_application_run(arena, &options, folder, &application));
    RP_TRY(read_captures(arena, &application, &list));
    if (!list.count) return nothing_captured(arena, &options, &application);

    const char *stem = into_folder ? NULL : rp_path_stem(arena, output);
    RP_EACH (capture, list) {
        RP_SCRATCH(scratch);
        const char *path = into_folder || list.count > 1
                               ? numbered_path(scratch, folder, stem, list, capture)
                               : output;
        rp_result_writer_add(
            &writer, rp_capture_seal(scratch, arguments->engine, capture, &application, path));
    }
    return rp_result_writer_close(&writer, out_status);
}
