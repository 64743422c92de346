/* What a list of results comes to: counts, and an exit status. */
#ifndef RP_COLLECT_SCORE_H
#define RP_COLLECT_SCORE_H

#include "result/result.h"

enum { RP_EXIT_PASSED, RP_EXIT_FAILED, RP_EXIT_BAD_INPUT, RP_EXIT_UNTESTED = 125 };

/* What a result counts as under a policy, best first. */
typedef enum { RP_PASSED, RP_NEITHER, RP_BROKEN, RP_BAD_INPUT, RP_FAILURE } rp_grade;

rp_grade rp_result_grade(const rp_result *result, rp_policy policy);

typedef struct {
    size_t of_verdict[RP_VERDICT_COUNT];
    size_t failures;
    size_t untested;               /* unchecked, or skipped although this model has a golden */
    const rp_result *without_pass; /* a result of a target that passed nothing, or NULL */
    int exit_status;
} rp_score;

rp_score rp_score_results(rp_results results, rp_policy policy);
/* "passed", "3 FAILED", "nothing passed on hip" */
const char *rp_score_outcome(rp_arena *arena, const rp_score *score);

bool rp_results_span_hosts(rp_results results);

#endif
