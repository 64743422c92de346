/* What is new in a run's results since an earlier run. */
#ifndef RP_COLLECT_CHANGES_H
#define RP_COLLECT_CHANGES_H

#include "collect/score.h"

typedef enum {
    RP_NEWLY_FAILING,
    RP_NEWLY_SKIPPED,
    RP_MENDED,
    RP_KNOWN_FAILURE,
    RP_KNOWN_SKIP,
    RP_STILL_PASSES, /* or passes, and is new */
    RP_CHANGE_KIND_COUNT
} rp_change_kind;

typedef struct {
    rp_change_kind kind;
    json_t *result;     /* where the later run has none, a `skipped` one that says so */
    bool absent;        /* from the later run */
    const char *before; /* the earlier verdict, or NULL */
    const char *worse;  /* how, where the verdicts do not show it; or NULL */
} rp_result_change;

typedef struct {
    const char *against;
    RP_LIST(rp_result_change) list; /* the later results in order, then the absent cases */
    size_t of_kind[RP_CHANGE_KIND_COUNT];
    int exit_status;
} rp_result_changes;

/* Both lists are judged by one policy, so that an option alone mends and breaks nothing. */
rp_result_changes rp_find_result_changes(rp_arena *arena, const char *against,
                                         const json_t *earlier, const json_t *later,
                                         rp_policy policy);

#endif
