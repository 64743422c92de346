/* check of captures against earlier ones. */
#include "cli/batch/coordinator.h"
#include "cli/commands/commands.h"
#include "diff/calls.h"

static rp_outcomes run_pair(const void *pairs, rp_arena *arena, rp_engine *engine,
                            const rp_job *job)
{
    return rp_check_against_calls(arena, engine,
                                  ((const rp_path_pairs *)pairs)->items[job->number]);
}

rp_error *rp_command_check_pairs(rp_arena *arena, const rp_arguments *arguments, int *out_status)
{
    const char *against = arguments->against;
    bool has_several = arguments->operands.count > 1;
    rp_path_pairs pairs = {0};
    RP_EACH (operand, arguments->operands) {
        rp_path_pairs more;
        if (has_several && rp_is_folder(*operand))
            return rp_fail(RP_INVALID, "with --against, the folder %s goes without other paths",
                           *operand);
        RP_TRY(rp_diff_plan(arena, against, *operand, arguments->selection, &more));
        RP_EXTEND(arena, pairs, more);
    }
    rp_batch batch = {.of_archives = true, .run = run_pair, .context = &pairs};
    RP_EACH (pair, pairs) {
        const char *path = pair->b ? pair->b : pair->a;
        *RP_PUSH(arena, batch.jobs) = (rp_job){.path = path, .name = rp_path_stem(arena, path)};
    }
    return rp_batch_run(arena, arguments, batch, out_status);
}
