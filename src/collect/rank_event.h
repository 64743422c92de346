/* What the process that runs the cases, or each rank of a launcher, reports to the collector. */
#ifndef RP_COLLECT_RANK_EVENT_H
#define RP_COLLECT_RANK_EVENT_H

#include "base/rank_launch.h"
#include "collect/result_file.h"

typedef enum {
    RP_RANK_SAID_NOTHING,
    RP_RANK_STARTED,       /* comes first; has `ranks` and `host` */
    RP_RANK_FOUND_TARGETS, /* `targets` as they were named, and `columns` */
    RP_RANK_USED_DEVICE,   /* `device` */
    RP_RANK_FINISHED_CASE, /* `column`, `case_number` and `results` */
    RP_RANK_FAILED,        /* `failure` says why it stops */
} rp_rank_event_kind;

/* Targets that run each case together. Only --every-device gives a rank more than one column. */
typedef struct {
    rp_strings targets;
} rp_column;

typedef struct {
    rp_rank_event_kind kind;
    uint64_t ranks, column, case_number;
    const char *host, *failure;
    rp_strings targets;
    RP_LIST(rp_column) columns;
    const rp_used_device *device;
    rp_results results;
} rp_rank_event;

extern const rp_json_table rp_rank_event_json;

/* Called from any thread, one call at a time. An event lives only during its call. */
typedef struct {
    void (*on_event)(void *context, size_t rank, const rp_rank_event *event);
    void (*tick)(void *context); /* may be NULL */
    void *context;
} rp_listener;

#endif
