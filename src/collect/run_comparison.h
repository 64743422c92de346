/* What is new in a run's results since an earlier run. */
#ifndef RP_COLLECT_RUN_COMPARISON_H
#define RP_COLLECT_RUN_COMPARISON_H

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

#define RP_NO_VERDICT RP_VERDICT_COUNT

typedef struct {
    rp_change_kind kind;
    rp_result *result; /* where the later run has none, a `skipped` one that says so */
    const char *archive, *name, *target, *host; /* that result's */
    uint64_t index;                             /* among the later results, or RP_NONE */
    rp_verdict before, now;                     /* RP_NO_VERDICT where that run has no result */
    const char *worse; /* how, where the verdicts do not show it; or NULL */
} rp_result_change;

typedef struct {
    const char *against;
    RP_LIST(rp_result_change) list; /* the later results in order, then the absent cases */
    RP_LIST(rp_result_change) of_kind[RP_CHANGE_KIND_COUNT];
    int exit_status;
} rp_run_comparison;

/* Both lists are judged by one policy, so that an option alone mends and breaks nothing. */
rp_run_comparison rp_compare_runs(rp_arena *arena, const char *against, rp_results earlier,
                                  rp_results later, rp_policy policy);

#endif
