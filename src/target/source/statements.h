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

#endif
