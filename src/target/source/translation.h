/* A module's source on its way to one text, and the passes over it, in their order.
 *
 * No pass expands a macro or decides an #if: only the compiler knows its own macros. So the passes
 * see every branch at once, and what they write holds whichever branch is taken. */
#ifndef RP_TARGET_SOURCE_TRANSLATION_H
#define RP_TARGET_SOURCE_TRANSLATION_H

#include "target/source/source.h"
#include "target/source/token.h"

#include <stdio.h>

/* An #include of something that is not in the module. */
typedef struct {
    const char *name;
    size_t token;     /* holds its place, and is dropped unless a pass has a line to put there */
    bool conditional; /* under an #if that is no include guard */
} rp_outside_header;

typedef struct {
    rp_arena *arena;
    const rp_unit *unit;
    rp_dialect dialect;
    rp_words words;
    rp_tokens tokens;
    RP_LIST(rp_outside_header) outside_headers;
} rp_translation;

/* inline.c: fills `tokens` from the first file and the headers it includes. */
rp_error *rp_inline_headers(rp_translation *translation);

/* rewrite.c: respells what the host's compiler cannot take. */
void rp_rewrite_dynamic_shared(rp_translation *translation);

/* casts.c: makes the casts of floats to integers saturate on the host. */
void rp_rewrite_casts(rp_translation *translation);

/* write.c */
void rp_write_tokens(FILE *out, rp_tokens tokens);
/* Copies reprise's own text, with each <reprise/PATH> in place. `written` lists those so far. */
rp_error *rp_write_own_text(FILE *out, rp_arena *arena, rp_strings *written, const char *name,
                            const char *text);
/* The macro that stands for the #pragma once of a file of kernels/. */
const char *rp_embedded_guard(rp_arena *arena, const char *name);
/* As a string literal. */
const char *rp_quoted(rp_arena *arena, const char *text);

#endif
