#include "ops/token.h"

#include "base/text.h"
#include "ops/fft/fft.h"
#include "ops/grammar.h"
#include "ops/ops.h"
#include "program/document.h"
#include "program/names.h"

#include <ctype.h>
#include <string.h>

#define TOKEN_CHARACTERS "0123456789_abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"

/* With `known`, also lists every first word there. */
static const rp_grammar *grammar_of(rp_arena *arena, const char *token, rp_strings *known)
{
    const char *first = rp_copy(arena, token, strcspn(token, "_"));
    for (const rp_grammar *const *grammar = rp_grammar_table; *grammar; grammar++) {
        rp_strings marks = rp_split(arena, (*grammar)->first_words, " ");
        if (rp_strings_find(marks, first) < marks.count) return *grammar;
        if (known) rp_strings_extend(arena, known, marks);
    }
    return NULL;
}

bool rp_is_token(const char *text)
{
    RP_SCRATCH(scratch);
    return strchr(text, '_') && grammar_of(scratch, text, NULL);
}

bool rp_token_spans_devices(const char *text)
{
    if (!text) return false;
    RP_SCRATCH(scratch);
    rp_fft fft;
    rp_error *error = rp_fft_parse(scratch, text, &fft);
    bool spans = !error && rp_fft_is_distributed(&fft);
    rp_error_free(error);
    return spans;
}

const char *rp_token_nearest(rp_arena *arena, const char *text)
{
    static const char digits[] = "0123456789";
    char *subject = rp_copy(arena, text, strcspn(text, "_-0123456789"));
    for (char *at = subject; *at; at++)
        *at = (char)tolower((unsigned char)*at);
    /* The last number, unless it is part of a word such as f32. */
    const char *size = "256";
    rp_strings words = rp_split(arena, text + strlen(subject), "_-x");
    RP_EACH (word, words)
        if (**word != '0' && !(*word)[strspn(*word, digits)]) size = *word;
    for (const rp_grammar *const *it = rp_grammar_table; *it; it++)
        if (rp_is_listed(subject, (*it)->first_words) || rp_is_listed(subject, (*it)->subjects))
            return rp_format(arena, (*it)->example, size);
    return NULL;
}

const char *rp_token_case_name(rp_arena *arena, const char *token)
{
    enum { KEPT = RP_MAX_NAME - 20 };
    size_t length = strlen(token), plain = strspn(token, TOKEN_CHARACTERS);
    if (length == plain && length <= RP_MAX_NAME) return token;
    rp_digest digest = rp_sha256(token, length);
    return rp_format(arena, "%.*s-%.16s", (int)RP_MIN(plain, KEPT), token,
                     rp_digest_hex(&digest).text);
}

static rp_error *load(rp_arena *arena, const char *token, uint64_t capacity,
                      rp_program *out_program, rp_store **out_store)
{
    RP_SCRATCH(scratch);
    size_t plain = strspn(token, TOKEN_CHARACTERS);
    if (token[plain])
        return rp_fail(RP_INVALID, "character %zu is not a letter, a digit or '_'", plain + 1);
    rp_strings known = {0};
    rp_words words = rp_words_of(scratch, token);
    const rp_grammar *grammar = grammar_of(scratch, token, &known);
    if (!grammar) return rp_fail_unknown("first word", words.words.items[0], known);

    rp_text_builder builder;
    FILE *out = rp_text_begin(&builder);
    fprintf(out, "name: %s\n", rp_token_case_name(scratch, token));
    rp_error *error = grammar->expand(&words, out);
    const char *text = rp_text_end(scratch, &builder);
    RP_TRY(error);
    RP_TRY(rp_words_end(&words));

    rp_program_file *file;
    RP_TRY(rp_program_file_parse(scratch, "its program", text, &file));
    rp_program_file_allow_operators(file, &rp_ops_rules);
    RP_TRY(rp_program_file_load(arena, file, 0, (rp_sizes){0}, capacity, out_program, out_store));
    out_program->origin = RP_TOKEN;
    const char *printed = grammar->print(scratch, out_program);
    return rp_same_text(printed, token) ? NULL : rp_fail(RP_INVALID, "write it as %s", printed);
}

rp_error *rp_token_load(rp_arena *arena, const char *token, uint64_t capacity,
                        rp_program *out_program, rp_store **out_store)
{
    rp_error *error = load(arena, token, capacity, out_program, out_store);
    if (!error || error->code != RP_INVALID) return error;
    return rp_wrap(error, "token %s",
                   rp_is_plain_text(token) ? token : rp_token_case_name(arena, token));
}
