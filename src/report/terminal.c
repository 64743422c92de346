#include "report/terminal.h"

#include "base/text.h"

#include <stdarg.h>
#include <stdlib.h>
#include <unistd.h>

static void print_escaped(FILE *out, const char *text)
{
    for (const unsigned char *at = (const unsigned char *)text; *at; at++) {
        /* U+0080 to U+009F are controls too. */
        if (at[0] == 0xc2 && at[1] >= 0x80 && at[1] < 0xa0)
            fprintf(out, "\\x%02x", *++at);
        else if ((*at < ' ' && *at != '\t') || *at == 0x7f)
            fprintf(out, "\\x%02x", *at);
        else
            fputc(*at, out);
    }
}

void rp_print_line(FILE *out, const char *format, ...)
{
    char *text = NULL;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    if (length < 0) rp_out_of_memory();
    print_escaped(out, text);
    fputc('\n', out);
    free(text);
}

bool rp_is_terminal(FILE *stream)
{
    return isatty(fileno(stream)) && !rp_same_text(getenv("TERM"), "dumb");
}

static bool is_on(const char *variable)
{
    const char *value = getenv(variable);
    return value && *value && !rp_same_text(value, "0");
}

static bool wants_colour(FILE *out)
{
    const char *refusal = getenv("NO_COLOR");
    if (refusal && *refusal) return false;
    if (is_on("CLICOLOR_FORCE") || is_on("FORCE_COLOR")) return true;
    return !rp_same_text(getenv("CLICOLOR"), "0") && rp_is_terminal(out);
}

void rp_print_coloured(FILE *out, rp_colour colour, const char *text)
{
    bool coloured = wants_colour(out);
    if (coloured) fprintf(out, "\033[%dm", (int)colour);
    print_escaped(out, text);
    if (coloured) fputs("\033[0m", out);
}
