#include "target/target.h"

#include <stdarg.h>
#include <stdio.h>

void rp_trace(const rp_target *target, const char *format, ...)
{
    if (!target->options.trace) return;
    char line[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    fprintf(stderr, "trace %s: %s\n", target->family, line);
}
