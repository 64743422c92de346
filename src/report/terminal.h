/* Printing users' text so that it stays text. */
#ifndef RP_REPORT_TERMINAL_H
#define RP_REPORT_TERMINAL_H

#include "base/error.h"

#include <stdio.h>

/* One line. Control characters, newlines too, are shown as escapes. */
void rp_print_line(FILE *out, const char *format, ...) RP_PRINTF(2);

#endif
