/* Where the statements of a function's body start and end. It goes by their shape alone. */
#ifndef RP_TARGET_SOURCE_STATEMENTS_H
#define RP_TARGET_SOURCE_STATEMENTS_H

#include "target/source/translation.h"

typedef struct {
    size_t begin, end;
    size_t block; /* the '{' that they are directly in; 0 for the lone statement of a branch */
} rp_statements;

/* The statement that holds the token at `at`, and those that can be reached only through it. False
 * if it is in no block that starts after `outside`, or if that cannot be told. */
bool rp_find_dependent_statements(const rp_translation *translation, size_t outside, size_t at,
                                  rp_statements *out_found);

/* The bracket that is open at this token; else UINT32_MAX. */
size_t rp_enclosing_bracket(const rp_translation *translation, size_t at);
/* The token after the statement that starts at `at`; 0 if that is not found by `limit`. */
size_t rp_statement_end(const rp_translation *translation, size_t at, size_t limit);
/* The first token of the statement at `at`, after its labels, attributes and pragmas. */
size_t rp_statement_start(const rp_translation *translation, size_t at, size_t limit);
/* The comma, semicolon, colon or bracket that ends the expression at `at`. */
size_t rp_expression_end(const rp_translation *translation, size_t at);
/* The token after the template arguments that seem to open at `at`; else 0. */
size_t rp_template_arguments_end(const rp_translation *translation, size_t at);
/* How many of the tokens [begin, end) are this word, and are kept. */
size_t rp_count_words(const rp_translation *translation, size_t begin, size_t end,
                      const char *word);

#endif
