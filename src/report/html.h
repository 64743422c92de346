/* Results as one page that needs no other file. */
#ifndef RP_REPORT_HTML_H
#define RP_REPORT_HTML_H

#include "report/score.h"

#include <stdio.h>

void rp_html_write(FILE *out, const json_t *results, rp_policy policy);

#endif
