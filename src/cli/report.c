#include "cli/commands.h"

#include "cli/output.h"
#include "report/merge.h"

rp_error *rp_command_report(rp_arena *arena, const rp_arguments *arguments, int *out_status)
{
    rp_ledger ledger;
    RP_TRY(rp_ledger_open(arena, arguments, &ledger));
    ledger.document = rp_merge(arena, arguments->operands, arguments->policy);
    const json_t *results = json_object_get(ledger.document, "results");
    ledger.streams.policy = ledger.text.policy =
        rp_results_policy(ledger.document, arguments->policy);
    ledger.text.shows_hosts = rp_results_span_hosts(results);
    ledger.text.folds_devices =
        rp_json_get_flag(json_object_get(ledger.document, "run"), "every_device");
    rp_text_report_results(&ledger.text, results);
    return rp_ledger_close(&ledger, out_status);
}
