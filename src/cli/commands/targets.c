#include "cli/commands/commands.h"

#include "base/text.h"
#include "cli/output.h"
#include "report/terminal.h"

#include <inttypes.h>

typedef enum { READY, ABSENT, BROKEN } target_state;
static const char *const STATE_NAMES[] = {"ready", "absent", "broken"};

typedef struct {
    const char *name, *reason; /* the latter unless it is ready */
    target_state state;
    rp_identity identity;
} listed_target;

typedef struct {
    RP_LIST(listed_target) targets;
} target_list;

// clang-format off
static const rp_json_table target_json = RP_JSON_TABLE(listed_target,
    RP_JSON_VALUE(listed_target, "target", name, RP_ALWAYS),
    RP_JSON_NAME(listed_target, "state", state, STATE_NAMES, RP_ALWAYS),
    RP_JSON_VALUE(listed_target, "reason", reason, RP_IF_SET),
    RP_JSON_VALUE(listed_target, "kind", identity.kind, RP_IF_SET),
    RP_JSON_VALUE(listed_target, "device", identity.model, RP_IF_SET),
    RP_JSON_OBJECTS(listed_target, "stack", identity.stack, rp_fact_json, RP_IF_SET));

static const rp_json_table list_json = RP_JSON_TABLE(target_list,
    RP_JSON_OBJECTS(target_list, "targets", targets, target_json, RP_ALWAYS));
// clang-format on

static const rp_identity *identify(rp_arena *arena, const rp_arguments *arguments, const char *name)
{
    RP_SCRATCH(worker);
    return rp_supervisor_identify(arena, rp_supervisor_new(worker, name, arguments->engine.worker));
}

static void add_target(rp_arena *arena, FILE *out, target_list *list, const char *name,
                       const rp_identity *identity)
{
    const rp_result *failure = identity->failure;
    listed_target it = {name, failure ? failure->reason : NULL, READY, *identity};
    if (failure) it.state = failure->cause == RP_CAUSE_NO_DEVICE ? ABSENT : BROKEN;
    rp_print_line(out, "%-7s %s: %s", name, STATE_NAMES[it.state],
                  failure ? it.reason : identity->kind);
    rp_print_stack(out, identity->stack, "          ");
    *RP_PUSH(arena, list->targets) = it;
}

rp_error *rp_command_targets(rp_arena *arena, const rp_arguments *arguments, int *out_status)
{
    rp_output_streams streams;
    RP_TRY(rp_streams_open(arena, arguments, &streams));
    target_list list = {0};
    rp_strings families = rp_split(arena, RP_TARGET_FAMILIES, " ");
    RP_EACH (family, families) {
        const rp_identity *first = identify(arena, arguments, *family);
        if (!first->devices) add_target(arena, streams.text, &list, *family, first);
        for (uint64_t i = 0; i < first->devices; i++) {
            const char *name = rp_format(arena, "%s:%" PRIu64, *family, i);
            add_target(arena, streams.text, &list, name,
                       i ? identify(arena, arguments, name) : first);
        }
    }
    *out_status = RP_EXIT_PASSED;
    return rp_streams_write_json(&streams, rp_json_encode(&list_json, &list), NULL);
}
