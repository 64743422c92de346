#include "cli/commands/commands.h"

#include "base/text.h"
#include "cli/output.h"
#include "report/terminal.h"

#include <inttypes.h>

static json_t *ask(rp_arena *arena, const rp_engine_options *options, const char *name)
{
    RP_SCRATCH(worker);
    rp_supervisor *supervisor =
        rp_supervisor_new(worker, name, options->target_options, options->timeout);
    rp_supervisor_ask(supervisor, (rp_request){.question = RP_ASK_STACK});
    return rp_json_own(arena, rp_supervisor_wait(supervisor, NULL));
}

static json_t *describe(const char *name, json_t *answer)
{
    if (rp_json_get_text(answer, "verdict"))
        return json_pack("{ss ss sO}", "target", name, "state",
                         rp_json_get_flag(answer, "absent") ? "absent" : "broken", "reason",
                         json_object_get(answer, "reason"));
    return json_pack("{ss ss sO sO sO}", "target", name, "state", "ready", "kind",
                     json_object_get(answer, "kind"), "device", json_object_get(answer, "device"),
                     "stack", json_object_get(answer, "stack"));
}

static void add_target(FILE *out, json_t *document, const char *name, json_t *answer)
{
    json_t *entry = describe(name, answer);
    const char *reason = rp_json_get_text(entry, "reason");
    rp_print_line(out, "%-7s %s: %s", name, rp_json_get_text(entry, "state"),
                  reason ? reason : rp_json_get_text(entry, "kind"));
    rp_print_stack(out, json_object_get(entry, "stack"), "          ");
    rp_json_append(document, "targets", entry);
}

rp_error *rp_command_targets(rp_arena *arena, const rp_arguments *arguments, int *out_status)
{
    rp_output_streams streams;
    RP_TRY(rp_streams_open(arena, arguments, &streams));
    json_t *document = rp_json_own(arena, json_pack("{si}", "version", 1));
    rp_strings families = rp_split(arena, "ref cpu hip cuda", " ");
    RP_EACH (family, families) {
        json_t *first = ask(arena, &arguments->engine, *family);
        uint64_t devices = rp_json_get_count(first, "devices");
        if (!devices) add_target(streams.text, document, *family, first);
        for (uint64_t i = 0; i < devices; i++) {
            const char *name = rp_format(arena, "%s:%" PRIu64, *family, i);
            add_target(streams.text, document, name,
                       i ? ask(arena, &arguments->engine, name) : first);
        }
    }
    *out_status = RP_EXIT_PASSED;
    return rp_streams_write_json(&streams, document);
}
