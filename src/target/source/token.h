/* C++ source as preprocessing tokens. No token holds a line break, and only directives start with
 * '#', so a compiler that is given them again finds the same directives and no others. */
#ifndef RP_TARGET_SOURCE_TOKEN_H
#define RP_TARGET_SOURCE_TOKEN_H

#include "base/arena.h"

#include <string.h>

typedef struct rp_declaration rp_declaration;
typedef struct rp_macro rp_macro;

/* One for each spelling, with what the passes have learnt about it. */
typedef struct rp_word {
    const char *text;
    struct rp_word *next;
    RP_LIST(rp_macro *) macros; /* every #define of it, whatever the #if around it */
    RP_LIST(rp_declaration *) declarations;
    unsigned traits; /* of a macro: what its expansions may hold */
    bool undefined;  /* by some #undef */
    bool mentioned;  /* by kept code, if only as a member */
    bool reached;    /* by kept code, as a name of its own */
    bool inspected;  /* by kept code, inside sizeof or decltype */
} rp_word;

enum { RP_WORD_BUCKETS = 4096 };

typedef struct {
    rp_arena *arena;
    rp_word *buckets[RP_WORD_BUCKETS];
    RP_LIST(rp_word *) all;
} rp_words;

rp_word *rp_word_of(rp_words *words, const char *text, size_t length);
/* NULL if no token has this spelling. */
rp_word *rp_word_find(const rp_words *words, const char *text, size_t length);

typedef enum {
    RP_TOKEN_NAME,
    RP_TOKEN_NUMBER,
    RP_TOKEN_LITERAL,
    RP_TOKEN_MARK,
    RP_TOKEN_LINE, /* a whole directive that reprise wrote */
} rp_token_kind;

typedef struct {
    rp_word *word;
    const char *replacement; /* written in its place */
    const char *file;
    rp_declaration *owner;
    uint32_t line, column;
    uint32_t directive_size; /* on a directive's first token: how many it has */
    rp_token_kind kind;
    bool spaced, in_directive, dropped;
} rp_token;

typedef RP_LIST(rp_token) rp_tokens;

/* Takes a byte-order mark, any line ends, line splices, and any bytes in comments. */
rp_error *rp_tokenise(rp_words *words, const char *file, rp_bytes text, rp_tokens *out_tokens);

/* Whether `text` is among the space-separated `patterns`, which may start or end with '*'. */
bool rp_listed(const char *text, const char *patterns);

static inline bool rp_is(const rp_token *token, const char *text)
{
    return token->word->text[0] == text[0] && strcmp(token->word->text, text) == 0;
}

static inline bool rp_is_any(const rp_token *token, const char *texts)
{
    return rp_listed(token->word->text, texts);
}

/* Whether `token` starts a directive with one of these names. */
static inline bool rp_is_directive(const rp_token *token, const char *names)
{
    return token->directive_size > 1 && rp_is_any(token + 1, names);
}

#define RP_IF_DIRECTIVES "if ifdef ifndef"
#define RP_ELSE_DIRECTIVES "else elif elifdef elifndef"

#endif
