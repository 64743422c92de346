/* Defining and expanding macros, and working out conditions. */
#ifndef RP_TARGET_SOURCE_PREPROCESS_MACRO_H
#define RP_TARGET_SOURCE_PREPROCESS_MACRO_H

#include "target/source/token.h"

struct rp_macro {
    RP_LIST(rp_word *) parameters;
    const rp_token *body, *end;
    bool takes_arguments, variadic;
    bool active; /* is being expanded */
};

typedef struct rp_expander rp_expander;
struct rp_expander {
    rp_word_table *words;
    /* The next token of the text, after obeying any directives; false at its end. */
    bool (*read)(rp_expander *expander, rp_token *out_token);
    rp_error *error; /* the first; everything stops there */
    size_t work;     /* tokens and bytes made so far */
    unsigned depth, counter;
    bool in_condition; /* the operands of `defined` and __has_include stay as they are */
};

/* Notes an error at a token, unless there is one already. */
void rp_expander_fail(rp_expander *expander, const rp_token *place, const char *format, ...)
    RP_PRINTF(3);
/* Counts work against the limit. False once there is an error. */
bool rp_expander_spend(rp_expander *expander, const rp_token *place, size_t work);

/* Takes the tokens after "#define". */
void rp_define_macro(rp_expander *expander, const rp_token *name, const rp_token *end);

/* All that `read` gives. */
rp_tokens rp_expand_text(rp_expander *expander);
rp_tokens rp_expand(rp_expander *expander, const rp_token *first, const rp_token *end);

/* The tokens as text, with one space where they had any. */
char *rp_spell(rp_arena *arena, const rp_token *first, const rp_token *end);

/* condition.c: the value of an #if whose names have all become numbers. */
bool rp_condition_holds(rp_expander *expander, const rp_token *place, rp_tokens tokens);

/* abilities.c: the value of a test such as __has_builtin(subject), or NULL where it depends on the
 * release or on what is installed. */
const char *rp_known_ability(const char *test, const char *subject, bool for_amd);

#endif
