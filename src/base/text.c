#include "base/text.h"

#include <stdlib.h>
#include <string.h>

FILE *rp_text_begin(rp_text_builder *builder)
{
    builder->out = open_memstream(&builder->data, &builder->size);
    if (!builder->out) rp_out_of_memory();
    return builder->out;
}

char *rp_text_end(rp_arena *arena, rp_text_builder *builder)
{
    if (ferror(builder->out) || fclose(builder->out) || !builder->data) rp_out_of_memory();
    rp_arena_defer(arena, free, builder->data);
    return builder->data;
}

bool rp_same_text(const char *a, const char *b)
{
    return a && b ? strcmp(a, b) == 0 : a == b;
}

bool rp_starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

bool rp_ends_with(const char *text, const char *suffix)
{
    size_t length = strlen(text), tail = strlen(suffix);
    return length >= tail && strcmp(text + length - tail, suffix) == 0;
}

bool rp_bytes_start_with(rp_bytes bytes, const char *prefix)
{
    return bytes.size >= strlen(prefix) && memcmp(bytes.data, prefix, strlen(prefix)) == 0;
}

static bool matches(const char *text, const char *pattern, size_t length)
{
    bool any_start = length > 1 && pattern[0] == '*';
    bool any_end = length > 1 && pattern[length - 1] == '*';
    size_t size = strlen(text), fixed = length - any_start - any_end;
    if (size < fixed) return false;
    if (any_start && any_end) return memmem(text, size, pattern + 1, fixed) != NULL;
    if (any_start) return memcmp(text + size - fixed, pattern + 1, fixed) == 0;
    return (any_end || size == fixed) && memcmp(text, pattern, fixed) == 0;
}

bool rp_is_listed(const char *text, const char *patterns)
{
    for (const char *at = patterns; *at;) {
        const char *end = at;
        while (*end && *end != ' ')
            end++;
        if ((*at == *text || *at == '*') && matches(text, at, (size_t)(end - at))) return true;
        at = *end ? end + 1 : end;
    }
    return false;
}

size_t rp_utf8_decode(const char *text, uint32_t *out_code)
{
    static const uint32_t least[] = {[2] = 0x80, [3] = 0x800, [4] = 0x10000};
    const uint8_t *at = (const uint8_t *)text;
    *out_code = *at;
    if (*at < 0x80) return 1;
    if (*at < 0xc0 || *at > 0xf4) return 0;
    size_t length = *at < 0xe0 ? 2 : *at < 0xf0 ? 3 : 4;
    uint32_t code = *at & (0x7fu >> length);
    for (size_t i = 1; i < length; i++) {
        if ((at[i] & 0xc0) != 0x80) return 0;
        code = code << 6 | (at[i] & 0x3f);
    }
    *out_code = code;
    bool surrogate = code >= 0xd800 && code <= 0xdfff;
    return code < least[length] || code > 0x10ffff || surrogate ? 0 : length;
}

rp_strings rp_split(rp_arena *arena, const char *text, const char *separators)
{
    rp_strings pieces = {0};
    if (!text) return pieces;
    char *copy = rp_copy(arena, text, strlen(text)), *rest = NULL;
    for (char *piece; (piece = strtok_r(copy, separators, &rest)); copy = NULL)
        *RP_PUSH(arena, pieces) = piece;
    return pieces;
}

char *rp_join(rp_arena *arena, rp_strings strings, const char *separator)
{
    rp_text_builder builder;
    FILE *out = rp_text_begin(&builder);
    for (size_t i = 0; i < strings.count; i++)
        fprintf(out, "%s%s", i ? separator : "", strings.items[i]);
    return rp_text_end(arena, &builder);
}

size_t rp_strings_find(rp_strings strings, const char *text)
{
    size_t at = 0;
    while (at < strings.count && strcmp(strings.items[at], text) != 0)
        at++;
    return at;
}

size_t rp_strings_intern(rp_arena *arena, rp_strings *strings, const char *text)
{
    size_t at = rp_strings_find(*strings, text);
    if (at == strings->count) *RP_PUSH(arena, *strings) = text;
    return at;
}

static int by_text(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

void rp_strings_sort(rp_strings strings)
{
    if (strings.count) qsort(strings.items, strings.count, sizeof *strings.items, by_text);
}

void rp_strings_extend(rp_arena *arena, rp_strings *strings, rp_strings more)
{
    RP_EXTEND(arena, *strings, more);
}

char *rp_escape(rp_arena *arena, const char *text, const char *set, const char *format)
{
    rp_text_builder builder;
    FILE *out = rp_text_begin(&builder);
    for (; *text; text++)
        fprintf(out, strchr(set, *text) ? format : "%c", *text);
    return rp_text_end(arena, &builder);
}

const char *rp_pairs_find(rp_pairs pairs, const char *name)
{
    RP_EACH (pair, pairs)
        if (strcmp(pair->name, name) == 0) return pair->value;
    return NULL;
}

void rp_pairs_add(rp_arena *arena, rp_pairs *pairs, const char *name, const char *value)
{
    *RP_PUSH(arena, *pairs) = (rp_pair){.name = name, .value = value};
}
