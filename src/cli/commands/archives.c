#include "cli/commands/commands.h"

#include "bisect/reduce/standalone.h"
#include "capture/folder.h"
#include "cli/batch/coordinator.h"
#include "cli/output.h"
#include "program/library_calls.h"
#include "report/inspect.h"
#include "report/inspect_calls.h"
#include "report/inspect_json.h"
#include "report/terminal.h"
#include "workflow/accept.h"
#include "workflow/check_calls.h"
#include "workflow/extract.h"
#include "workflow/extract_call.h"
#include "workflow/extract_library_calls.h"
#include "workflow/replay.h"
#include "workflow/soak.h"

#include <inttypes.h>
#include <unistd.h>

typedef struct {
    rp_outcomes (*act)(rp_arena *arena, rp_engine *engine, const char *path);
} archive_action;

static rp_outcomes run_archive(const void *action, rp_arena *arena, rp_engine *engine,
                               const rp_job *job)
{
    return ((const archive_action *)action)->act(arena, engine, job->path);
}

static rp_error *run_archives(rp_arena *arena, const rp_arguments *arguments, rp_strings paths,
                              archive_action action, rp_batch batch, int *out_status)
{
    RP_EACH (path, paths)
        *RP_PUSH(arena, batch.jobs) = (rp_job){.path = *path, .name = rp_path_stem(arena, *path)};
    batch.of_archives = true;
    batch.run = run_archive;
    batch.context = &action;
    return rp_batch_run(arena, arguments, batch, out_status);
}

static rp_error *for_each_archive(rp_arena *arena, const rp_arguments *arguments,
                                  archive_action action, rp_batch batch, int *out_status)
{
    rp_strings paths;
    RP_EACH (operand, arguments->operands) {
        if (arguments->rank_folder || !rp_capture_folders_left(arena, *operand).count) continue;
        const char *advice =
            rp_format(arena, "%s: a capture is unfinished; `reprise accept %s` completes it",
                      *operand, *operand);
        if (access(*operand, F_OK) != 0) return rp_fail(RP_INVALID, "%s", advice);
        rp_print_line(stderr, "reprise: warning: %s", advice);
    }
    RP_TRY(rp_plan_archives(arena, arguments->operands, arguments->selection, &paths));
    return run_archives(arena, arguments, paths, action, batch, out_status);
}

rp_error *rp_command_replay(rp_arena *arena, const rp_arguments *arguments, int *out_status)
{
    bool soaks = arguments->duration > 0;
    if (soaks && !rp_arguments_test_one_target(arguments))
        return rp_fail(RP_INVALID, "--for takes one target of cpu, hip and cuda");
    return for_each_archive(arena, arguments,
                            (archive_action){soaks ? rp_replay_and_soak : rp_replay}, (rp_batch){0},
                            out_status);
}

rp_error *rp_command_check_archives(rp_arena *arena, const rp_arguments *arguments, int *out_status)
{
    return for_each_archive(arena, arguments, (archive_action){rp_check_calls}, (rp_batch){0},
                            out_status);
}

/* Every part of a divided run must find the same archives. */
static bool has_unfinished_captures(rp_arena *arena, const rp_arguments *arguments)
{
    if (arguments->rank_folder || arguments->launcher.count || arguments->shard.count > 1)
        return false;
    RP_EACH (operand, arguments->operands)
        if (rp_capture_folders_left(arena, *operand).count) return true;
    return false;
}

static bool is_among(rp_results results, const char *archive)
{
    RP_EACH (result, results)
        if (rp_same_file((*result)->archive, archive)) return true;
    return false;
}

rp_error *rp_command_accept(rp_arena *arena, const rp_arguments *arguments, int *out_status)
{
    archive_action action = {rp_accept};
    rp_batch batch = {.makes_goldens = true};
    if (!has_unfinished_captures(arena, arguments))
        return for_each_archive(arena, arguments, action, batch, out_status);

    rp_result_writer writer;
    rp_strings operands = {0}, found = {0}, rest = {0};
    RP_TRY(rp_result_writer_open(arena, arguments, &writer));
    RP_EACH (operand, arguments->operands) {
        size_t before = writer.file.results.count;
        RP_TRY(rp_complete_captures(*operand, &writer));
        if (writer.file.results.count == before || rp_is_folder(*operand))
            *RP_PUSH(arena, operands) = *operand;
    }
    batch.others = writer.file.results;
    if (operands.count) RP_TRY(rp_plan_archives(arena, operands, arguments->selection, &found));
    RP_EACH (path, found)
        if (!is_among(batch.others, *path)) *RP_PUSH(arena, rest) = *path;
    return rest.count ? run_archives(arena, arguments, rest, action, batch, out_status)
                      : rp_result_writer_close(&writer, out_status);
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
    const rp_program *program = &it.recording.program;
    if (streams.text == stdout && arguments->lists_calls) rp_print_calls(stdout, program);
    if (streams.text == stdout && !arguments->lists_calls)
        rp_inspect_print(stdout, path, it.archives.items[0]);
    *out_status = RP_EXIT_PASSED;
    if (!arguments->reports[RP_FORMAT_JSON]) return NULL;
    json_t *document = rp_inspect_json(path, it.archives.items[0]);
    if (arguments->lists_calls)
        json_object_set_new(document, "calls", rp_inspect_calls_json(program));
    return rp_streams_write_json(&streams, document, path);
}

static rp_error *extract_call(const rp_arguments *arguments, const rp_case *it,
                              const rp_output_streams *streams)
{
    RP_SCRATCH(scratch);
    const char *folder = arguments->output;
    bool has_program;
    RP_TRY(rp_wrap(rp_extract_call(rp_engine_new(scratch, arguments->engine), it, arguments->call,
                                   folder, &has_program),
                   "extracting call %" PRIu64 " of %s", arguments->call, it->path));
    const char *call = rp_format(scratch, "%s/" RP_CALL_FILE, folder);
    const char *program = has_program ? rp_format(scratch, "%s/program.yaml", folder) : NULL;
    rp_print_line(streams->text, "%s", call);
    if (program) rp_print_line(streams->text, "%s", program);
    return rp_streams_write_json(streams,
                                 json_pack("{so so so}", "archive", rp_json_text(it->path), "call",
                                           rp_json_text(call), "program", rp_json_text(program)),
                                 it->path);
}

static rp_error *extract_library_calls(const rp_arguments *arguments, const rp_case *it,
                                       const rp_output_streams *streams)
{
    RP_SCRATCH(scratch);
    rp_distinct_calls calls;
    RP_TRY(rp_wrap(rp_extract_library_calls(rp_engine_new(scratch, arguments->engine), it,
                                            arguments->output, &calls),
                   "extracting %s", it->path));
    json_t *list = json_array();
    RP_EACH (call, calls) {
        const char *name = it->recording.program.calls.items[call->call].name;
        const char *alike = rp_format(scratch, "%s, %" PRIu64 " call%s", name, call->alike,
                                      call->alike == 1 ? "" : "s");
        if (call->program)
            rp_print_line(streams->text, "%s  %s  (%s)", call->program, call->token, alike);
        else
            rp_print_line(streams->text, "no operator does call %" PRIu64 "  (%s)", call->call,
                          alike);
        json_array_append_new(
            list, json_pack("{so so so so so}", "index", rp_json_count(call->call), "name",
                            rp_json_text(name), "alike", rp_json_count(call->alike), "token",
                            rp_json_text(call->token), "program", rp_json_text(call->program)));
    }
    return rp_streams_write_json(
        streams, json_pack("{so so}", "archive", rp_json_text(it->path), "calls", list), it->path);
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
    *out_status = RP_EXIT_PASSED;
    bool has_call = arguments->call != RP_NONE;
    if (has_call && arguments->lists_calls)
        return rp_fail(RP_INVALID, "extract takes --call or --calls, and not both");
    if ((has_call || arguments->lists_calls) && arguments->engine.targets.count > 1)
        return rp_fail(RP_INVALID, "extract takes one target at a time");
    if (has_call) return extract_call(arguments, &it, &streams);
    if (arguments->lists_calls) return extract_library_calls(arguments, &it, &streams);
    RP_EACH (option, arguments->given)
        if (rp_is_listed(option->name, "target timeout"))
            return rp_fail(RP_INVALID,
                           "--%s needs --call or --calls, without which extract runs no code",
                           option->name);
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
    if (rp_program_has_library_calls(&it.recording.program))
        rp_print_line(streams.text, "with --calls, its libraries' calls become programs");
    json_t *document =
        json_pack("{so so}", "archive", rp_json_text(path), "program", rp_json_text(program));
    if (stands_alone) {
        const char *source = rp_format(arena, "%s/" RP_STANDALONE_FOLDER "/main.cu", folder);
        rp_print_line(streams.text, "%s", source);
        rp_json_set_text(document, "standalone", source);
    }
    return rp_streams_write_json(&streams, document, path);
}
