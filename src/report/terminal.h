/* Printing users' text so that it stays text. */
#ifndef RP_REPORT_TERMINAL_H
#define RP_REPORT_TERMINAL_H

#include "base/error.h"

#include <stdbool.h>
#include <stdio.h>

/* One line. Control characters, newlines too, are shown as escapes. */
void rp_print_line(FILE *out, const char *format, ...) RP_PRINTF(2);

/* Whether it is a terminal that can move its cursor. */
bool rp_is_terminal(FILE *stream);

typedef enum { RP_RED = 31, RP_GREEN, RP_YELLOW } rp_colour;

/* Part of a line, in colour on a terminal, or as NO_COLOR, CLICOLOR, CLICOLOR_FORCE and
 * FORCE_COLOR say. */
void rp_print_coloured(FILE *out, rp_colour colour, const char *text);

#endif
