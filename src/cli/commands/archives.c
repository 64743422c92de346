#include "cli/commands/commands.h"

#include "bisect/reduce/standalone.h"
#include "cli/batch/coordinator.h"
#include "cli/output.h"
#include "report/inspect.h"
#include "report/inspect_json.h"
#include "report/terminal.h"
#include "workflow/accept.h"
#include "workflow/extract.h"
#include "workflow/replay.h"

typedef struct {
    rp_outcomes (*act)(rp_arena *arena, rp_engine *engine, const char *path);
} archive_action;

static rp_outcomes run_archive(const void *action, rp_arena *arena, rp_engine *engine,
                               const rp_job *job)
{
    return ((const archive_action *)action)->act(arena, engine, job->path);
}

static rp_error *for_each_archive(rp_arena *arena, const rp_arguments *arguments,
                                  archive_action action, rp_batch batch, int *out_status)
{
    rp_strings paths;
    RP_TRY(rp_plan_archives(arena, arguments->operands, arguments->selection, &paths));
    RP_EACH (path, paths)
        *RP_PUSH(arena, batch.jobs) = (rp_job){.path = *path, .name = rp_path_stem(arena, *path)};
    batch.of_archives = true;
    batch.run = run_archive;
    batch.context = &action;
    return rp_batch_run(arena, arguments, batch, out_status);
}

rp_error *rp_command_replay(rp_arena *arena, const rp_arguments *arguments, int *out_status)
{
    return for_each_archive(arena, arguments, (archive_action){rp_replay}, (rp_batch){0},
                            out_status);
}

rp_error *rp_command_accept(rp_arena *arena, const rp_arguments *arguments, int *out_status)
{
    return for_each_archive(arena, arguments, (archive_action){rp_accept},
                            (rp_batch){.makes_goldens = true}, out_status);
}

rp_error *rp_command_verify(rp_arena *arena, const rp_arguments *arguments, int *out_status)
{
    return for_each_archive(arena, arguments, (archive_action){rp_verify},
                            (rp_batch){.runs_no_code = true}, out_status);
}

rp_error *rp_command_inspect(rp_arena *arena, const rp_arguments *arguments, int *out_status)
{
    const char *path = arguments->operands.items[0];
    rp_output_streams streams;
    rp_case it;
    RP_TRY(rp_streams_open(arena, arguments, &streams));
    RP_TRY(rp_case_open(arena, path, &it));
    if (streams.text == stdout) rp_inspect_print(stdout, path, it.archives.items[0]);
    *out_status = RP_EXIT_PASSED;
    return rp_streams_write_json(&streams, rp_inspect_json(path, it.archives.items[0]), path);
}

rp_error *rp_command_extract(rp_arena *arena, const rp_arguments *arguments, int *out_status)
{
    const char *path = arguments->operands.items[0], *folder = arguments->output;
    if (!folder) return rp_fail(RP_INVALID, "extract needs -o FOLDER");
    rp_output_streams streams;
    rp_case it;
    RP_TRY(rp_streams_open(arena, arguments, &streams));
    RP_TRY(rp_case_open(arena, path, &it));
    rp_derive_from(arena, path);
    const char *why_not;
    bool stands_alone = rp_can_stand_alone(&it.recording);
    RP_TRY(rp_wrap(rp_extract(arena, it.archives.items[0], folder,
                              stands_alone ? rp_write_standalone : NULL, &why_not),
                   "extracting %s", path));
    const char *program = why_not ? NULL : rp_format(arena, "%s/program.yaml", folder);
    if (program)
        rp_print_line(streams.text, "%s", program);
    else
        rp_print_line(streams.text, "%s has the goldens only: %s", folder, why_not);
    *out_status = RP_EXIT_PASSED;
    json_t *document =
        json_pack("{so so}", "archive", rp_json_text(path), "program", rp_json_text(program));
    if (stands_alone) {
        const char *source = rp_format(arena, "%s/" RP_STANDALONE_FOLDER "/main.cu", folder);
        rp_print_line(streams.text, "%s", source);
        rp_json_set_text(document, "standalone", source);
    }
    return rp_streams_write_json(&streams, document, path);
}
