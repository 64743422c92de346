#include "cli/commands/commands.h"

#include "cli/output.h"
#include "diff/diff.h"

rp_error *rp_command_diff(rp_arena *arena, const rp_arguments *arguments, int *out_status)
{
    rp_path_pairs pairs;
    rp_result_writer writer;
    RP_TRY(rp_diff_plan(arena, arguments->operands.items[0], arguments->operands.items[1],
                        arguments->selection, &pairs));
    RP_TRY(rp_result_writer_open(arena, arguments, &writer));
    const rp_engine *engine = rp_engine_new(arena, arguments->engine);
    RP_EACH (pair, pairs) {
        RP_SCRATCH(scratch);
        rp_result_writer_add(&writer, rp_diff(scratch, engine, *pair));
    }
    return rp_result_writer_close(&writer, out_status);
}
