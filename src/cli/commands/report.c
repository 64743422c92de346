#include "cli/commands/commands.h"

#include "base/text.h"
#include "cli/output.h"
#include "collect/merge.h"
#include "report/change_list.h"

/* An earlier run with a part left out could not show which cases have gone. */
static rp_error *read_earlier_run(rp_arena *arena, const rp_arguments *arguments,
                                  const json_t **out_results)
{
    const char *path = arguments->against;
    RP_EACH (option, arguments->given)
        if (rp_same_text(option->name, "against") && option->value != path)
            return rp_fail(RP_INVALID, "it takes one file; merge several with `report --json`");
    RP_EACH (operand, arguments->operands)
        if (arguments->operands.count > 1 && rp_same_file(*operand, path))
            return rp_fail(RP_INVALID, "%s is among the new results too", path);
    json_t *document;
    RP_TRY(rp_results_read(arena, path, &document));
    const json_t *results = json_object_get(document, "results");
    rp_shard shard;
    if (rp_shard_parse(rp_json_get_text(document, "shard"), &shard) && shard.count > 1)
        return rp_fail(RP_INVALID, "%s is one shard; merge them all with `report --json`", path);
    if (json_array_size(results) < rp_json_get_count(document, "planned"))
        return rp_fail(RP_INVALID, "%s has fewer results than it planned", path);
    *out_results = results;
    return NULL;
}

static rp_error *report_changes(rp_arena *arena, rp_result_writer *writer, const json_t *earlier,
                                int *out_status)
{
    rp_result_changes changes =
        rp_find_result_changes(arena, writer->arguments->against, earlier,
                               json_object_get(writer->document, "results"), writer->text.policy);
    writer->text.shows_hosts |= rp_results_span_hosts(earlier);
    rp_changes_print(&writer->text, &changes);
    json_object_set_new(writer->document, "changes", rp_changes_json(&changes));
    *out_status = changes.exit_status;
    return rp_result_writer_write_changes(writer, &changes);
}

rp_error *rp_command_report(rp_arena *arena, const rp_arguments *arguments, int *out_status)
{
    const json_t *earlier = NULL;
    if (arguments->against)
        RP_TRY(rp_wrap(read_earlier_run(arena, arguments, &earlier), "--against"));
    rp_result_writer writer;
    RP_TRY(rp_result_writer_open(arena, arguments, &writer));
    writer.document = rp_merge(arena, arguments->operands, arguments->policy);
    const json_t *results = json_object_get(writer.document, "results");
    writer.text.policy = rp_results_policy(writer.document, arguments->policy);
    writer.text.shows_hosts = rp_results_span_hosts(results);
    if (earlier) return report_changes(arena, &writer, earlier, out_status);
    writer.text.folds_devices =
        rp_json_get_flag(json_object_get(writer.document, "run"), "every_device");
    rp_text_report_results(&writer.text, results);
    return rp_result_writer_close(&writer, out_status);
}
