#include "collect/rank_event.h"

static const char *const KIND_NAMES[] = {NULL, "started", "targets", "device", "case", "failure"};

// clang-format off
static const rp_json_table column = RP_JSON_TABLE(rp_column,
    RP_JSON_VALUES(rp_column, "targets", targets, RP_ALWAYS));

const rp_json_table rp_rank_event_json = RP_JSON_TABLE(rp_rank_event,
    RP_JSON_NAME(rp_rank_event, "event", kind, KIND_NAMES, RP_IF_SET),
    RP_JSON_VALUE(rp_rank_event, "ranks", ranks, RP_IF_SET),
    RP_JSON_VALUE(rp_rank_event, "host", host, RP_IF_SET),
    RP_JSON_VALUES(rp_rank_event, "targets", targets, RP_IF_SET),
    RP_JSON_OBJECTS(rp_rank_event, "columns", columns, column, RP_IF_SET),
    RP_JSON_POINTER(rp_rank_event, "device", device, rp_used_device_json, RP_IF_SET),
    RP_JSON_VALUE(rp_rank_event, "column", column, RP_IF_SET),
    RP_JSON_VALUE(rp_rank_event, "case", case_number, RP_IF_SET),
    RP_JSON_POINTERS(rp_rank_event, "results", results, rp_result_json, RP_IF_SET),
    RP_JSON_VALUE(rp_rank_event, "failure", failure, RP_IF_SET));
// clang-format on
