#include "report/terminal.h"

#include "base/text.h"

#include <stdarg.h>
#include <stdlib.h>
#include <unistd.h>

/* Controls, and bytes that are not UTF-8, could drive the terminal. */
static void print_escaped(FILE *out, const char *text)
{
    for (size_t length; *text; text += RP_MAX(length, 1)) {
        uint32_t code;
        length = rp_utf8_decode(text, &code);
        if (!length || (code < ' ' && code != '\t') || (code >= 0x7f && code < 0xa0))
            fprintf(out, "\\x%02x", length ? code : (unsigned char)*text);
        else
            fwrite(text, 1, length, out);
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
