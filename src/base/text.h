/* Small jobs on strings. */
#ifndef RP_BASE_TEXT_H
#define RP_BASE_TEXT_H

#include "base/arena.h"

#include <stdio.h>

/* A stream that collects text in memory. */
typedef struct {
    FILE *out;
    char *data;
    size_t size;
} rp_text_builder;

/* Returns the stream to write to. The builder must stay where it is until rp_text_end. */
FILE *rp_text_begin(rp_text_builder *builder);
char *rp_text_end(rp_arena *arena, rp_text_builder *builder);

/* strcmp == 0, where NULL equals only NULL. */
bool rp_same_text(const char *a, const char *b);
bool rp_starts_with(const char *text, const char *prefix);
bool rp_ends_with(const char *text, const char *suffix);
bool rp_bytes_start_with(rp_bytes bytes, const char *prefix);
/* Whether `text` is among the space-separated `patterns`, which may start or end with '*'. */
bool rp_is_listed(const char *text, const char *patterns);

/* The length of the character that starts `text`; 0 if it is not UTF-8 by RFC 3629. */
size_t rp_utf8_decode(const char *text, uint32_t *out_code);

/* The pieces between any of `separators`, without empty ones. NULL gives none. */
rp_strings rp_split(rp_arena *arena, const char *text, const char *separators);
char *rp_join(rp_arena *arena, rp_strings strings, const char *separator);
/* Each character of `set` becomes `format`, in which %c is that character. */
char *rp_escape(rp_arena *arena, const char *text, const char *set, const char *format);

/* The index of `text`, or strings.count. */
size_t rp_strings_find(rp_strings strings, const char *text);
/* The index of `text`, which is appended if it is not there. */
size_t rp_strings_intern(rp_arena *arena, rp_strings *strings, const char *text);
void rp_strings_extend(rp_arena *arena, rp_strings *strings, rp_strings more);
/* By their bytes. */
void rp_strings_sort(rp_strings strings);

typedef struct {
    const char *name, *value;
    rp_bytes unknown; /* for archives; see program/program.h */
} rp_pair;
typedef RP_LIST(rp_pair) rp_pairs;

/* The value with this name, or NULL. */
const char *rp_pairs_find(rp_pairs pairs, const char *name);
void rp_pairs_add(rp_arena *arena, rp_pairs *pairs, const char *name, const char *value);

#endif
