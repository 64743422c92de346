/* What `diff` and `bisect` add to a result, for people. */
#ifndef RP_REPORT_FINDING_H
#define RP_REPORT_FINDING_H

#include "result/result.h"

#include <stdio.h>

/* A line each; none for the result of another command. */
rp_strings rp_finding_lines(rp_arena *arena, const rp_result *result);

/* The cases that each stack was the first to break. */
void rp_print_culprits(FILE *out, rp_results results);
/* A row for each case, and a column for each stack. */
void rp_print_stack_matrix(FILE *out, rp_results results);
/* A line for each kind that a hunt met. */
void rp_print_finds(FILE *out, rp_results results);

#endif
