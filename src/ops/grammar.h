/* How a family of tokens is read. To add one, define an rp_grammar beside its operator and list it
 * in ops/table.c. */
#ifndef RP_OPS_GRAMMAR_H
#define RP_OPS_GRAMMAR_H

#include "program/program.h"

#include <stdio.h>

/* A token's words, which have an underscore between each two, and the next to be read. */
typedef struct {
    const char *token; /* letters, digits and underscores */
    rp_strings words;
    size_t next;
} rp_words;

typedef struct {
    const char *first_words; /* that mark this grammar: "complex real" */
    /* What people call its subject, and a token to show them, with %1$s for the size they gave. */
    const char *subjects, *example;
    /* Reads every word, from the first, and writes the program as a program file with no `name`.
     * RP_INVALID if it is malformed; RP_DECLINED, naming the feature, if no target can run it. */
    rp_error *(*expand)(rp_words *words, FILE *out);
    /* The token of a program that `expand` wrote. One that comes back changed is refused. */
    const char *(*print)(rp_arena *arena, const rp_program *program);
} rp_grammar;
extern const rp_grammar *const rp_grammar_table[]; /* ends with NULL */

/* Any text will do for `token`. */
rp_words rp_words_of(rp_arena *arena, const char *token);
/* Takes the next word if it is this one. */
bool rp_words_take(rp_words *words, const char *word);
bool rp_words_at_number(const rp_words *words);
/* These take the next word, or give RP_INVALID with what was expected there. */
rp_error *rp_words_choice(rp_words *words, const char *choices, size_t *out_index);
/* Decimal, with no leading zero, and below 2^63. */
rp_error *rp_words_number(rp_words *words, uint64_t *out_number);
/* `name`, then a number: "m_512". */
rp_error *rp_words_named_number(rp_words *words, const char *name, uint64_t *out_number);
rp_error *rp_words_end(const rp_words *words);

/* RP_NO_MEMORY if this host has not that much memory for an oracle, whatever the target has. */
rp_error *rp_token_needs_memory(double bytes);

#endif
