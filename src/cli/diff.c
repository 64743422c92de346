#include "cli/commands.h"

#include "bisect/diff.h"
#include "cli/output.h"

rp_error *rp_command_diff(rp_arena *arena, const rp_arguments *arguments, int *out_status)
{
    rp_path_pairs pairs;
    rp_ledger ledger;
    RP_TRY(rp_diff_plan(arena, arguments->operands.items[0], arguments->operands.items[1],
                        arguments->selection, &pairs));
    RP_TRY(rp_ledger_open(arena, arguments, &ledger));
    const rp_engine *engine = rp_engine_new(arena, arguments->engine);
    RP_EACH (pair, pairs) {
        RP_SCRATCH(scratch);
        rp_ledger_add(&ledger, rp_diff(scratch, engine, *pair));
    }
    return rp_ledger_close(&ledger, out_status);
}
