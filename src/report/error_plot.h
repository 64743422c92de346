/* The error along the calls, in text: a row for each scope, as a tree. */
#ifndef RP_REPORT_ERROR_PLOT_H
#define RP_REPORT_ERROR_PLOT_H

#include "result/calls.h"

rp_strings rp_error_plot_lines(rp_arena *arena, rp_call_errors errors);

#endif
