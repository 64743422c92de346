/* Results for people. */
#ifndef RP_REPORT_TEXT_H
#define RP_REPORT_TEXT_H

#include "collect/score.h"

#include <stdio.h>

typedef struct {
    FILE *out;
    rp_policy policy;
    bool shows_hosts;
    bool folds_devices;      /* those that say the same of a case share a line */
    const char *last_reason; /* so that what several results share is said once */
    rp_stack_changes last_stack_changes;
} rp_text_report;

/* Bad input goes to standard error, and what is unfinished waits for the summary. The results must
 * outlive the report. */
void rp_text_report_result(rp_text_report *report, const rp_result *result);
/* The indented lines under a result's first. */
void rp_text_report_explanation(rp_text_report *report, const rp_result *result);
void rp_text_report_results(rp_text_report *report, rp_results results);
void rp_text_report_summary(const rp_text_report *report, rp_results results,
                            const rp_score *score);

void rp_print_reproducibility(FILE *out, rp_reproducibilities totals);
/* A line for each fact. */
void rp_print_stack(FILE *out, rp_pairs stack, const char *indent);

#endif
