#include "base/error.h"

#include "base/memory.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* "formatted: tail", or the formatted text alone. */
static char *join(const char *format, va_list arguments, const char *tail)
{
    char *head = NULL, *text = NULL;
    if (vasprintf(&head, format, arguments) < 0) rp_out_of_memory();
    if (!tail) return head;
    if (asprintf(&text, "%s: %s", head, tail) < 0) rp_out_of_memory();
    free(head);
    return text;
}

static rp_error *make(rp_code code, char *text)
{
    rp_error *error = rp_allocate(1, sizeof *error);
    *error = (rp_error){code, text};
    return error;
}

rp_error *(rp_fail)(rp_code code, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = join(format, arguments, NULL);
    va_end(arguments);
    return make(code, text);
}

rp_error *(rp_fail_errno)(rp_code code, const char *format, ...)
{
    const char *cause = strerror(errno);
    va_list arguments;
    va_start(arguments, format);
    char *text = join(format, arguments, cause);
    va_end(arguments);
    return make(code, text);
}

void rp_error_prefix(rp_error *error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = join(format, arguments, error->text);
    va_end(arguments);
    free(error->text);
    error->text = text;
}

rp_error *rp_error_first(rp_error *first, rp_error *second)
{
    if (!first) return second;
    rp_error_free(second);
    return first;
}

void rp_error_free(rp_error *error)
{
    if (!error) return;
    free(error->text);
    free(error);
}
