#include "bisect/stack/child_output.h"

#include "result/result_json.h"

#include <string.h>

static const char *const STATE_NAMES[] = {"absent", "broken", "ready"};

// clang-format off
static const rp_json_table target = RP_JSON_TABLE(rp_listed_target,
    RP_JSON_VALUE(rp_listed_target, "target", name, RP_ALWAYS),
    RP_JSON_VALUE(rp_listed_target, "reason", reason, RP_IF_SET),
    RP_JSON_NAME(rp_listed_target, "state", state, STATE_NAMES, RP_ALWAYS),
    RP_JSON_OBJECTS(rp_listed_target, "stack", facts, rp_fact_json, RP_IF_SET));

static const rp_json_table output = RP_JSON_TABLE(rp_child,
    RP_JSON_POINTERS(rp_child, "results", results, rp_result_json, RP_IF_SET),
    RP_JSON_OBJECTS(rp_child, "targets", targets, target, RP_IF_SET));
// clang-format on

void rp_child_read_output(rp_arena *arena, const char *text, rp_child *child)
{
    for (const char *at = text; !child->has_output && (at = strchr(at, '{')); at++) {
        json_t *json = json_loads(at, JSON_DISABLE_EOF_CHECK, NULL);
        child->has_output = rp_json_get_count(json, "version") &&
                            (json_object_get(json, "results") || json_object_get(json, "targets"));
        if (child->has_output) rp_json_decode(arena, &output, json, RP_KEEP_UNKNOWN_KEYS, child);
        json_decref(json);
    }
}
