#include "target/source/token.h"

#include "base/text.h"

#include <ctype.h>

static size_t bucket_of(const char *text, size_t length)
{
    size_t hash = 0;
    for (size_t i = 0; i < length; i++)
        hash = hash * 31 + (unsigned char)text[i];
    return hash % RP_WORD_BUCKETS;
}

rp_word *rp_word_find(const rp_word_table *words, const char *text, size_t length)
{
    rp_word *word = words->buckets[bucket_of(text, length)];
    while (word && (strncmp(word->text, text, length) != 0 || word->text[length]))
        word = word->next;
    return word;
}

rp_word *rp_word_of(rp_word_table *words, const char *text, size_t length)
{
    rp_word *word = rp_word_find(words, text, length);
    if (word) return word;
    rp_word **bucket = &words->buckets[bucket_of(text, length)];
    word = RP_NEW(words->arena, rp_word, 1);
    *word = (rp_word){.text = rp_copy(words->arena, text, length), .next = *bucket};
    *RP_PUSH(words->arena, words->all) = *bucket = word;
    return word;
}

const char *rp_quoted(rp_arena *arena, const char *text)
{
    char *quoted = RP_NEW(arena, char, 2 * strlen(text) + 3), *out = quoted;
    *out++ = '"';
    for (const char *at = text; *at; at++) {
        if (strchr("\"\\?", *at)) *out++ = '\\';
        *out++ = (char)((unsigned char)*at < ' ' ? ' ' : *at);
    }
    *out = '"';
    return quoted;
}

typedef struct {
    rp_word_table *words;
    const char *at, *line_start;
    RP_LIST(const char *) splices; /* where a backslash and a line break were taken out */
    size_t splices_passed;
    uint32_t line;
} scanner;

static size_t line_break_size(const uint8_t *at, const uint8_t *end)
{
    if (at == end || (*at != '\r' && *at != '\n')) return 0;
    return *at == '\r' && at + 1 < end && at[1] == '\n' ? 2 : 1;
}

/* Leaves the scanner at a copy that has only '\n' for line breaks, no splices, and no NUL. */
static void join_lines(scanner *scan, rp_bytes text)
{
    char *out = RP_NEW(scan->words->arena, char, text.size + 1);
    scan->at = scan->line_start = out;
    const uint8_t *at = text.data, *end = at + text.size;
    if (rp_bytes_start_with(text, "\xef\xbb\xbf")) at += 3;
    while (at < end) {
        const uint8_t *after = at + 1;
        while (*at == '\\' && after < end && (*after == ' ' || *after == '\t'))
            after++;
        if (*at == '\\' && line_break_size(after, end)) {
            *RP_PUSH(scan->words->arena, scan->splices) = out;
            at = after + line_break_size(after, end);
        } else if (line_break_size(at, end)) {
            *out++ = '\n';
            at += line_break_size(at, end);
        } else {
            *out++ = (char)(*at && *at != '\x1a' ? *at : ' ');
            at++;
        }
    }
}

static bool pass_splice(scanner *scan, const char *up_to)
{
    if (scan->splices_passed == scan->splices.count) return false;
    if (scan->splices.items[scan->splices_passed] > up_to) return false;
    scan->line_start = scan->splices.items[scan->splices_passed++];
    scan->line++;
    return true;
}

static void advance(scanner *scan, const char *to)
{
    for (const char *at = scan->at; (at = memchr(at, '\n', (size_t)(to - at)));) {
        scan->line++;
        while (pass_splice(scan, at)) {
        }
        scan->line_start = ++at;
    }
    while (pass_splice(scan, to)) {
    }
    scan->at = to;
}

static size_t name_character_size(const char *at)
{
    if (*at == '\\') return at[1] == 'u' || at[1] == 'U' ? 2 : 0;
    return isalnum((unsigned char)*at) || *at == '_' || *at == '$' || (*at & 0x80);
}

static const char *name_end(const char *at)
{
    while (name_character_size(at))
        at += name_character_size(at);
    return at;
}

static const char *number_end(const char *at)
{
    for (at++;; at++) {
        bool sign = (*at == '+' || *at == '-') && strchr("eEpP", at[-1]);
        bool separator = *at == '\'' && isalnum((unsigned char)at[1]);
        if (!sign && !separator && *at != '.' && *at != '_' && !isalnum((unsigned char)*at))
            return at;
    }
}

static void take(scanner *scan, rp_token *token, rp_token_kind kind, const char *end,
                 const char *spelling)
{
    token->kind = kind;
    token->word = spelling ? rp_word_of(scan->words, spelling, strlen(spelling))
                           : rp_word_of(scan->words, scan->at, (size_t)(end - scan->at));
    advance(scan, end);
}

/* Respells it as an ordinary string. False if it is malformed. */
static bool take_raw_string(scanner *scan, rp_token *token, const char *quote)
{
    size_t tag = strcspn(quote + 1, "() \\\n");
    if (tag > 16 || quote[1 + tag] != '(') return false;
    const char *close = rp_format(scan->words->arena, ")%.*s\"", (int)tag, quote + 1);
    const char *body = quote + tag + 2, *end = strstr(body, close);
    if (!end) return false;
    rp_text_builder builder;
    FILE *out = rp_text_begin(&builder);
    fprintf(out, "%.*s\"", (int)(quote - 1 - scan->at), scan->at);
    advance(scan, body - 1);
    for (const char *at = body; at <= end; at++) {
        while (pass_splice(scan, at))
            fputs("\\\\\\n", out);
        if (at < end && strchr("\\\"?\n", *at)) fputc('\\', out);
        fputc(at == end ? '"' : *at == '\n' ? 'n' : *at, out);
    }
    take(scan, token, RP_TOKEN_LITERAL, end + tag + 2, rp_text_end(scan->words->arena, &builder));
    return true;
}

/* Compilers take a quote that is never closed, with the rest of its line, as one stray token. */
static void take_quoted(scanner *scan, rp_token *token, const char *quote)
{
    const char *at = quote + 1;
    while (*at && *at != '\n' && *at != *quote)
        at += *at == '\\' && at[1] && at[1] != '\n' ? 2 : 1;
    if (*at == *quote) {
        take(scan, token, RP_TOKEN_LITERAL, at[1] == '_' ? name_end(at + 1) : at + 1, NULL);
        return;
    }
    char *stray = rp_copy(scan->words->arena, scan->at, (size_t)(at - scan->at));
    for (char *unsafe = stray; (unsafe = strpbrk(unsafe, "'\"\\/?"));)
        *unsafe = '`';
    take(scan, token, RP_TOKEN_MARK, at, stray);
}

static void take_mark(scanner *scan, rp_token *token)
{
    /* '>' stays single, since it may close a template's arguments. */
    static const struct {
        const char *text, *spelling;
    } marks[] = {{"<<<", NULL}, {"...", NULL}, {"%:%:", "##"}, {"::", NULL}, {"->", NULL},
                 {"##", NULL},  {"<<", NULL},  {"<=", NULL},   {"==", NULL}, {"!=", NULL},
                 {"&&", NULL},  {"%:", "#"},   {"<%", "{"},    {"%>", "}"},  {"\\", "@"}};
    for (size_t i = 0; i < RP_COUNT(marks); i++) {
        if (*scan->at != *marks[i].text || !rp_starts_with(scan->at, marks[i].text)) continue;
        take(scan, token, RP_TOKEN_MARK, scan->at + strlen(marks[i].text), marks[i].spelling);
        return;
    }
    /* Under an older -std, two question marks could start a trigraph. */
    take(scan, token, RP_TOKEN_MARK, scan->at + 1, rp_starts_with(scan->at, "??") ? "? " : NULL);
}

static void take_token(scanner *scan, rp_token *token)
{
    const char *at = scan->at;
    if (isdigit((unsigned char)at[*at == '.'])) {
        take(scan, token, RP_TOKEN_NUMBER, number_end(at), NULL);
        return;
    }
    const char *end = name_end(at);
    if (*end == '"' || *end == '\'') {
        const char *prefix = rp_copy(scan->words->arena, at, (size_t)(end - at));
        bool raw = *end == '"' && rp_is_listed(prefix, "R LR uR UR u8R");
        if (raw && take_raw_string(scan, token, end)) return;
        if (raw) {
            take(scan, token, RP_TOKEN_MARK, end, "@");
            return;
        }
        if (end == at || rp_is_listed(prefix, "L u U u8")) {
            take_quoted(scan, token, end);
            return;
        }
    }
    if (end > at)
        take(scan, token, RP_TOKEN_NAME, end, NULL);
    else
        take_mark(scan, token);
}

/* Where the blank or the comment at `at` ends; NULL if it never does. */
static const char *blank_end(const char *at)
{
    if (at[0] == '/' && at[1] == '/') return strchrnul(at, '\n');
    if (at[0] != '/' || at[1] != '*') return at + strspn(at, " \t\f\v");
    const char *close = strstr(at + 2, "*/");
    return close ? close + 2 : NULL;
}

rp_error *rp_tokenise(rp_word_table *words, const char *file, rp_bytes text, rp_tokens *out_tokens)
{
    if (rp_bytes_start_with(text, "\xff\xfe") || rp_bytes_start_with(text, "\xfe\xff"))
        return rp_fail(RP_COMPILE, "%s is UTF-16; save it as UTF-8", file);
    scanner scan = {.words = words, .line = 1};
    join_lines(&scan, text);
    advance(&scan, scan.at);
    rp_tokens tokens = {0};
    size_t directive = 0;
    bool starts_line = true, spaced = true, in_directive = false;
    while (*scan.at) {
        const char *end = *scan.at == '\n' ? scan.at + 1 : blank_end(scan.at);
        if (!end) return rp_fail(RP_COMPILE, "%s:%u: this comment never ends", file, scan.line);
        if (end > scan.at) {
            starts_line |= *scan.at == '\n';
            spaced = true;
            advance(&scan, end);
            continue;
        }
        rp_token *token = RP_PUSH(words->arena, tokens);
        *token = (rp_token){.file = file,
                            .line = scan.line,
                            .column = (uint32_t)(scan.at - scan.line_start),
                            .spaced = spaced};
        take_token(&scan, token);
        if (starts_line) {
            in_directive = rp_is(token, "#");
            directive = tokens.count - 1;
        }
        if (in_directive) tokens.items[directive].directive_size++;
        if (token->word->text[0] == '#') token->replacement = "@";
        if (tokens.count > RP_MAX_TOKENS)
            return rp_fail(RP_INVALID, "%s has more than %d tokens", file, RP_MAX_TOKENS);
        starts_line = spaced = false;
    }
    *out_tokens = tokens;
    return NULL;
}
