/* The parts of a function's declaration, and the code that a kernel reaches. */
#ifndef RP_TARGET_SOURCE_HEADS_H
#define RP_TARGET_SOURCE_HEADS_H

#include "program/names.h"
#include "target/source/translation.h"

/* The tokens from `begin` and before `end`. */
typedef struct {
    size_t begin, end;
} rp_span;
typedef RP_LIST(rp_span) rp_spans;

typedef struct {
    rp_span declarator;
    rp_span value; /* its default; empty if it has none */
} rp_head_parameter;
typedef RP_LIST(rp_head_parameter) rp_head_parameters;

typedef struct {
    const rp_declaration *declaration;
    rp_head_parameters template_parameters, parameters;
    size_t name, open; /* its name, and the bracket before its parameters */
    size_t body;       /* the '{', or the ';' of a declaration that has none */
    rp_span bounds;    /* the most threads that its block may have; empty if it does not say */
    bool is_specialisation;
} rp_head;
typedef RP_LIST(rp_head) rp_heads;

rp_head_parameters rp_template_parameters(const rp_translation *translation,
                                          const rp_declaration *declaration);
/* The first token after them. */
size_t rp_after_template_head(const rp_translation *translation, const rp_declaration *declaration);
/* False if it is no function with a name. */
bool rp_read_head(const rp_translation *translation, const rp_declaration *function,
                  rp_head *out_head);
/* Every declaration of a kernel, in order, without friends and explicit instantiations. */
rp_heads rp_find_kernel_heads(const rp_translation *translation);

/* The index after the token, or after the brackets or the template arguments that it opens. */
size_t rp_step_over(const rp_translation *translation, size_t at, size_t end);
/* The items between the commas. */
rp_spans rp_split_list(const rp_translation *translation, rp_span list);
/* Of the first token that is listed in `texts`; span.end if there is none. */
size_t rp_find_in_span(const rp_translation *translation, rp_span span, const char *texts);

typedef struct {
    RP_LIST(const rp_declaration *) declarations;
    rp_names *names; /* all that they mention */
} rp_reached;

/* The device code that has this name, what that names in turn, and so on. */
rp_reached rp_reach(const rp_translation *translation, const rp_word *name);

static inline bool rp_span_is_empty(rp_span span)
{
    return span.begin >= span.end;
}

#endif
