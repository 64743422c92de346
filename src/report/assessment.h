/* What each result counts as, and what they all come to. JUnit XML and the page are made of this,
 * so that they agree with the exit status. */
#ifndef RP_REPORT_ASSESSMENT_H
#define RP_REPORT_ASSESSMENT_H

#include "collect/run_comparison.h"

typedef struct {
    rp_result *result;
    rp_grade grade;
    const char *note; /* how it compares with an earlier run, or NULL */
} rp_assessed;
typedef RP_LIST(rp_assessed) rp_assessed_list;

typedef struct {
    rp_assessed_list list;
    rp_policy policy;
    bool spans_hosts;
    int exit_status;
    const char *outcome;
} rp_assessment;

rp_assessment rp_assess_results(rp_arena *arena, rp_results results, rp_policy policy);

/* What is new fails, absent cases too, and what is known neither passes nor fails. */
rp_assessment rp_assess_changes(rp_arena *arena, rp_results results,
                                const rp_run_comparison *changes, rp_policy policy);

#endif
