/* "extern __shared__ T name[];" has no counterpart in C++, so the host gets it in macros. */
#include "target/source/translation.h"

/* The token after `at` in the same #define, or in the code outside directives; else NULL. */
static rp_token *following(const rp_translation *translation, rp_token *at)
{
    const rp_token *end = translation->tokens.items + translation->tokens.count;
    bool in_directive = at->in_directive;
    for (at++; at < end; at++) {
        if (in_directive) return at->in_directive && !at->directive_size ? at : NULL;
        if (!at->in_directive) return at;
    }
    return NULL;
}

/* The bracket that closes `open`, or NULL. */
static rp_token *closing(const rp_translation *translation, rp_token *open)
{
    int depth = 0;
    for (rp_token *at = open; at; at = following(translation, at)) {
        depth += rp_is_any(at, "( [") - rp_is_any(at, ") ]");
        if (depth <= 0) return at;
    }
    return NULL;
}

static void blank(rp_token *first, const rp_token *last)
{
    for (rp_token *at = first; at <= last; at++)
        if (at->in_directive == first->in_directive) at->replacement = "";
}

/* Whether it is `word`, or a macro for it. */
static bool spells(const rp_token *token, const char *word)
{
    return rp_is(token, word);
}

/* The last token of the alignment attribute that starts at `at`, or NULL. */
static rp_token *attribute_end(const rp_translation *translation, rp_token *at)
{
    rp_token *next = following(translation, at);
    if (!next) return NULL;
    if (rp_is(at, "[") && rp_is(next, "[")) return closing(translation, at);
    bool named = rp_is_any(at, "__align__ alignas __attribute__ __builtin_align__");
    return named && rp_is(next, "(") ? closing(translation, next) : NULL;
}

/* Rewrites "name[]" and any further bounds, and gives the last token of those. */
static rp_token *rewrite_declarator(rp_translation *translation, rp_token *name, rp_token *open)
{
    rp_token *last = closing(translation, open);
    if (!last) return open;
    rp_token *first = name;
    while (name->in_directive && rp_is(first - 1, "##"))
        first -= 2;
    first->replacement = rp_format(translation->arena, " RP_DYNAMIC_SHARED(%s", first->word->text);
    blank(open, last);
    open->replacement = ")";
    for (rp_token *next; (next = following(translation, last)) && rp_is(next, "[");) {
        if (attribute_end(translation, next) || !(next = closing(translation, next))) break;
        last = next;
    }
    last->replacement = last->replacement ? " RP_DYNAMIC_SHARED_INIT" : "] RP_DYNAMIC_SHARED_INIT";
    return last;
}

static bool is_dynamic_shared(const rp_translation *translation, rp_token *first)
{
    bool is_extern = false, is_shared = false;
    for (rp_token *at = first; at && !rp_is_any(at, "; { } ="); at = following(translation, at)) {
        is_extern |= spells(at, "extern");
        is_shared |= spells(at, "__shared__");
        rp_token *attribute = attribute_end(translation, at);
        if (attribute)
            at = attribute;
        else if (rp_is(at, "["))
            return is_extern && is_shared;
    }
    return false;
}

static void rewrite_declaration(rp_translation *translation, rp_token *first)
{
    rp_token *previous = NULL;
    for (rp_token *at = first; at && !rp_is(at, ";"); at = following(translation, at)) {
        rp_token *attribute = attribute_end(translation, at);
        if (attribute) {
            blank(at, attribute);
            at = attribute;
        } else if (spells(at, "extern") || spells(at, "__shared__") || rp_is(at, "__device__")) {
            at->replacement = spells(at, "__shared__") ? "RP_EXTERN_SHARED" : "";
        } else if (rp_is(at, "[") && previous && previous->kind == RP_TOKEN_NAME) {
            previous = at = rewrite_declarator(translation, previous, at);
        } else {
            previous = at;
        }
    }
}

/* The first token of the statement that holds `at`, within its #define if it is in one. */
static rp_token *statement_start(const rp_translation *translation, rp_token *at)
{
    for (; at > translation->tokens.items; at--) {
        const rp_token *before = at - 1;
        if (before->in_directive != at->in_directive || rp_is_any(before, "; { }")) break;
        if (at->in_directive && at - translation->tokens.items >= 3 && at[-3].directive_size) break;
    }
    return at;
}

void rp_rewrite_dynamic_shared(rp_translation *translation)
{
    RP_EACH (token, translation->tokens) {
        if (token->dropped || token->replacement || !spells(token, "__shared__")) continue;
        rp_token *first = statement_start(translation, token);
        if (is_dynamic_shared(translation, first)) rewrite_declaration(translation, first);
    }
}
