/* Writing the assembled text, with the line directives that keep diagnostics in place. */
#include "target/source/translation.h"

#include "base/text.h"
#include "target/embedded.h"

#include <ctype.h>

enum { MAX_BLANK_LINES = 8, MAX_INDENT = 200, MAX_OWN_DEPTH = 32 };

static void write_place(FILE *out, const char *file, unsigned line)
{
    RP_SCRATCH(scratch);
    fprintf(out, "#line %u %s\n", line, rp_quoted(scratch, file));
}

typedef struct {
    FILE *out;
    const char *file;
    uint32_t line;
    size_t column;
} cursor;

static void end_line(cursor *at)
{
    fputc_unlocked('\n', at->out);
    at->line++;
    at->column = 0;
}

static void move_to_line(cursor *at, const rp_token *token)
{
    if (at->file != token->file || token->line < at->line ||
        token->line > at->line + MAX_BLANK_LINES) {
        if (at->column) end_line(at);
        write_place(at->out, token->file, token->line);
        at->file = token->file;
        at->line = token->line;
    }
    while (at->line < token->line)
        end_line(at);
}

static void write_token(cursor *at, const rp_token *token, bool spaced)
{
    size_t column = RP_MAX(at->column + (at->column > 0), RP_MIN(token->column, MAX_INDENT));
    for (; spaced && at->column < column; at->column++)
        fputc_unlocked(' ', at->out);
    const char *text = rp_token_text(token);
    fputs_unlocked(text, at->out);
    at->column += strlen(text);
}

void rp_write_tokens(FILE *out, rp_tokens tokens)
{
    cursor at = {.out = out};
    bool gap = false;
    RP_EACH (token, tokens) {
        if (!token->dropped) {
            if (token->kind == RP_TOKEN_PRAGMA && at.column) end_line(&at);
            move_to_line(&at, token);
            write_token(&at, token, token->spaced || token->apart || gap);
            if (token->kind == RP_TOKEN_PRAGMA) end_line(&at);
        }
        gap = token->dropped;
    }
    end_line(&at);
}

/* The macro that stands for the #pragma once of a file of kernels/. */
static const char *guard_of(rp_arena *arena, const char *name)
{
    char *guard = rp_format(arena, "RP_ONCE_%s", name);
    for (char *at = guard; *at; at++)
        if (!isalnum((unsigned char)*at)) *at = '_';
    return guard;
}

typedef struct {
    FILE *out;
    rp_arena *arena;
    rp_strings *written;
    unsigned depth;
} own_writer;

static rp_error *write_own(own_writer *writer, const char *name, const char *text,
                           bool conditional);

static rp_error *write_embedded(own_writer *writer, const char *name, bool conditional)
{
    if (rp_strings_find(*writer->written, name) < writer->written->count) return NULL;
    const char *text = rp_embedded_file(name);
    if (!text) return rp_fail(RP_FAILED, "this build of reprise has no kernels/%s", name);
    if (writer->depth == MAX_OWN_DEPTH) return rp_fail(RP_FAILED, "%s includes itself", name);
    bool once = strstr(text, "#pragma once\n") != NULL;
    if (once && !conditional) *RP_PUSH(writer->arena, *writer->written) = name;
    const char *guard = guard_of(writer->arena, name);
    if (once) fprintf(writer->out, "#ifndef %s\n#define %s\n", guard, guard);
    writer->depth++;
    RP_TRY(write_own(writer, rp_format(writer->arena, "reprise/%s", name), text, conditional));
    writer->depth--;
    if (once) fputs("#endif\n", writer->out);
    return NULL;
}

/* Our own files are formatted alike, so whole lines will do, which is far quicker than tokens. */
static rp_error *write_own(own_writer *writer, const char *name, const char *text, bool conditional)
{
    static const char include[] = "#include <reprise/";
    unsigned line = 1, open_ifs = 0;
    write_place(writer->out, name, line);
    for (const char *at = text, *end; *at; at = *end ? end + 1 : end) {
        end = strchrnul(at, '\n');
        line++;
        if (*at == '#' && rp_starts_with(at, include)) {
            const char *path = at + strlen(include);
            RP_TRY(write_embedded(writer, rp_copy(writer->arena, path, strcspn(path, ">\n")),
                                  conditional || open_ifs));
            write_place(writer->out, name, line);
            continue;
        }
        if (*at != '#' || !rp_starts_with(at, "#pragma once"))
            fwrite_unlocked(at, 1, (size_t)(end - at), writer->out);
        fputc_unlocked('\n', writer->out);
        if (*at != '#') continue;
        open_ifs += rp_starts_with(at, "#if");
        open_ifs -= rp_starts_with(at, "#endif");
        if (rp_starts_with(at, "#e") && end[-1] != '\\') write_place(writer->out, name, line);
    }
    return NULL;
}

rp_error *rp_write_own_text(FILE *out, rp_arena *arena, rp_strings *written, const char *name,
                            const char *text)
{
    return write_own(&(own_writer){out, arena, written, 0}, name, text, false);
}
