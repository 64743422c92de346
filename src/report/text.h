/* Results for people. */
#ifndef RP_REPORT_TEXT_H
#define RP_REPORT_TEXT_H

#include "collect/score.h"

#include <stdio.h>

typedef struct {
    FILE *out;
    rp_policy policy;
    bool shows_hosts;
    bool folds_devices;     /* those that say the same of a case share a line */
    const json_t *previous; /* so that what several results share is said once */
    const json_t *last_stack_changes;
} rp_text_report;

/* Bad input goes to standard error, and what is unfinished waits for the summary. The results must
 * outlive the report. */
void rp_text_report_result(rp_text_report *report, const json_t *result);
/* The indented lines under a result's first. */
void rp_text_report_explanation(rp_text_report *report, const json_t *result);
void rp_text_report_results(rp_text_report *report, const json_t *results);
void rp_text_report_summary(const rp_text_report *report, const json_t *results,
                            const rp_score *score);

/* A list of {what, value}, a line each. */
void rp_print_stack(FILE *out, const json_t *stack, const char *indent);

#endif
