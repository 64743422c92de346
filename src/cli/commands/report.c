#include "cli/commands/commands.h"

#include "base/text.h"
#include "cli/output.h"
#include "collect/merge.h"

/* An earlier run with a part left out could not show which cases have gone. */
static rp_error *read_earlier_run(rp_arena *arena, const rp_arguments *arguments,
                                  rp_result_file **out_file)
{
    const char *path = arguments->against;
    RP_EACH (option, arguments->given)
        if (rp_same_text(option->name, "against") && option->value != path)
            return rp_fail(RP_INVALID, "it takes one file; merge several with `report --json`");
    RP_EACH (operand, arguments->operands)
        if (arguments->operands.count > 1 && rp_same_file(*operand, path))
            return rp_fail(RP_INVALID, "%s is among the new results too", path);
    RP_TRY(rp_result_file_read(arena, path, out_file));
    if ((*out_file)->shard.count > 1)
        return rp_fail(RP_INVALID, "%s is one shard; merge them all with `report --json`", path);
    if ((*out_file)->results.count < (*out_file)->planned)
        return rp_fail(RP_INVALID, "%s has fewer results than it planned", path);
    return NULL;
}

rp_error *rp_command_report(rp_arena *arena, const rp_arguments *arguments, int *out_status)
{
    rp_result_file *earlier = NULL;
    if (arguments->against)
        RP_TRY(rp_wrap(read_earlier_run(arena, arguments, &earlier), "--against"));
    rp_result_writer writer;
    RP_TRY(rp_result_writer_open(arena, arguments, &writer));
    rp_result_file *file = &writer.file;
    *file = rp_merge(arena, arguments->operands, arguments->policy);
    writer.text.policy = file->policy;
    writer.text.shows_hosts = rp_results_span_hosts(file->results);
    rp_run_comparison changes;
    if (earlier) {
        changes = rp_compare_runs(arena, arguments->against, earlier->results, file->results,
                                  file->policy);
        file->changes = &changes;
        writer.text.shows_hosts |= rp_results_span_hosts(earlier->results);
    } else {
        writer.text.folds_devices = file->run && file->run->every_device;
        rp_text_report_results(&writer.text, file->results);
    }
    return rp_result_writer_close(&writer, out_status);
}
