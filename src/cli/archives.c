#include "cli/commands.h"

#include "cli/output.h"
#include "engine/accept.h"
#include "engine/extract.h"
#include "engine/replay.h"
#include "report/inspect.h"
#include "report/terminal.h"

typedef rp_outcomes archive_action(rp_arena *arena, rp_engine *engine, const char *path);

static rp_error *for_each_archive(rp_arena *arena, const rp_arguments *arguments,
                                  archive_action *act, int *out_status)
{
    rp_strings paths;
    rp_ledger ledger;
    RP_TRY(rp_plan_archives(arena, arguments->operands, arguments->selection, &paths));
    RP_TRY(rp_ledger_open(arena, arguments, &ledger));
    rp_engine *engine = rp_engine_new(arena, arguments->engine);
    RP_EACH (path, paths) {
        RP_SCRATCH(scratch);
        rp_ledger_add(&ledger, act(scratch, engine, *path));
    }
    return rp_ledger_close(&ledger, out_status);
}

rp_error *rp_command_replay(rp_arena *arena, const rp_arguments *arguments, int *out_status)
{
    return for_each_archive(arena, arguments, rp_replay, out_status);
}

rp_error *rp_command_accept(rp_arena *arena, const rp_arguments *arguments, int *out_status)
{
    return for_each_archive(arena, arguments, rp_accept, out_status);
}

rp_error *rp_command_verify(rp_arena *arena, const rp_arguments *arguments, int *out_status)
{
    return for_each_archive(arena, arguments, rp_verify, out_status);
}

rp_error *rp_command_inspect(rp_arena *arena, const rp_arguments *arguments, int *out_status)
{
    const char *path = arguments->operands.items[0];
    rp_output_streams streams;
    rp_case it;
    RP_TRY(rp_streams_open(arena, arguments, &streams));
    RP_TRY(rp_case_open(arena, path, &it));
    const json_t *description = rp_json_own(arena, rp_inspect_json(path, it.archives.items[0]));
    if (streams.text == stdout) rp_inspect_print(stdout, description);
    *out_status = RP_EXIT_PASSED;
    return rp_streams_write_json(&streams, description);
}

rp_error *rp_command_extract(rp_arena *arena, const rp_arguments *arguments, int *out_status)
{
    const char *path = arguments->operands.items[0], *folder = arguments->output;
    if (!folder) return rp_fail(RP_INVALID, "extract needs -o FOLDER");
    rp_output_streams streams;
    rp_case it;
    RP_TRY(rp_streams_open(arena, arguments, &streams));
    RP_TRY(rp_case_open(arena, path, &it));
    const char *why_not;
    RP_TRY(
        rp_wrap(rp_extract(arena, it.archives.items[0], folder, &why_not), "extracting %s", path));
    const char *program = why_not ? NULL : rp_format(arena, "%s/program.yaml", folder);
    if (program)
        rp_print_line(streams.text, "%s", program);
    else
        rp_print_line(streams.text, "%s has the goldens only: %s", folder, why_not);
    *out_status = RP_EXIT_PASSED;
    json_t *document = json_pack("{si so so}", "version", 1, "archive", rp_json_text(path),
                                 "program", rp_json_text(program));
    return rp_streams_write_json(&streams, rp_json_own(arena, document));
}
