/* C++ source as preprocessing tokens. No token holds a line break or is written as '#', so a
 * compiler that is given them again finds no directive among them. */
#ifndef RP_TARGET_SOURCE_TOKEN_H
#define RP_TARGET_SOURCE_TOKEN_H

#include "base/arena.h"
#include "base/text.h"

#include <string.h>

typedef struct rp_declaration rp_declaration;
typedef struct rp_lineage rp_lineage;
typedef struct rp_macro rp_macro;

/* One for each spelling, with what the passes have learnt about it. */
typedef struct rp_word {
    const char *text;
    struct rp_word *next;
    rp_macro *macro;
    const char *doubt;                    /* why the macro may not be what the user's build has */
    RP_LIST(rp_declaration *) dependants; /* which may be needed once it is used */
    size_t hidden_from, hidden_until;     /* tokens among which a local variable has this name */
    size_t lost_before;                   /* of the lost includes, when it was first written */
    bool written;                         /* outside a directive */
    bool settled;                         /* by some #define or #undef */
    bool for_host, for_device;            /* the user declares it so, outside any class */
    bool is_type, is_alias, is_value;     /* likewise */
    bool is_namespace;
    bool cleared;   /* of any macro that the toolchain has by this name */
    bool mentioned; /* by kept code, if only as a member */
    bool reached;   /* by kept code, as a name of its own */
    bool inspected; /* by kept code, with sizeof or decltype */
} rp_word;

enum { RP_WORD_BUCKETS = 16384, RP_MAX_TOKENS = 4 << 20, RP_MAX_NESTING = 200 };

typedef struct {
    rp_arena *arena;
    rp_word *buckets[RP_WORD_BUCKETS];
    RP_LIST(rp_word *) all;
} rp_word_table;

rp_word *rp_word_of(rp_word_table *words, const char *text, size_t length);
/* NULL if no token has this spelling. */
rp_word *rp_word_find(const rp_word_table *words, const char *text, size_t length);

typedef enum {
    RP_TOKEN_NAME,
    RP_TOKEN_NUMBER,
    RP_TOKEN_LITERAL,
    RP_TOKEN_MARK,
    RP_TOKEN_PRAGMA, /* a whole line */
} rp_token_kind;

typedef struct {
    rp_word *word;
    const char *replacement; /* written in its place */
    const char *file;
    const char *doubt; /* why the user's own build may have something else here */
    const char *gap;   /* why it may have something more before this */
    rp_lineage *lineage;
    uint32_t line, column;
    uint32_t directive_size; /* on a directive's first token: how many it has */
    uint32_t partner; /* the index of a bracket's other half; else of the bracket open here */
    rp_token_kind kind;
    bool spaced;  /* in the source */
    bool apart;   /* an expansion starts or ends before it, so it must not join its neighbour */
    bool painted; /* is never expanded again */
    bool dropped;
} rp_token;

typedef RP_LIST(rp_token) rp_tokens;

/* Takes a byte-order mark, any line ends, line splices, and any bytes in comments. */
rp_error *rp_tokenise(rp_word_table *words, const char *file, rp_bytes text, rp_tokens *out_tokens);

/* As a string literal. */
const char *rp_quoted(rp_arena *arena, const char *text);

static inline bool rp_is(const rp_token *token, const char *text)
{
    return token->word->text[0] == text[0] && strcmp(token->word->text, text) == 0;
}

/* As it is to be written. */
static inline const char *rp_token_text(const rp_token *token)
{
    return token->replacement ? token->replacement : token->word->text;
}

static inline bool rp_opens(const rp_token *token)
{
    char first = token->word->text[0];
    return first == '(' || first == '[' || first == '{';
}

/* `end` if there is none. */
static inline const rp_token *rp_closing_parenthesis(const rp_token *open, const rp_token *end)
{
    for (size_t depth = 0; open < end; open++) {
        depth = depth + rp_is(open, "(") - rp_is(open, ")");
        if (depth == 0) break;
    }
    return open;
}

static inline bool rp_is_any(const rp_token *token, const char *texts)
{
    return rp_is_listed(token->word->text, texts);
}

/* Whether `token` starts a directive with one of these names. */
static inline bool rp_is_directive(const rp_token *token, const char *names)
{
    return token->directive_size > 1 && rp_is_any(token + 1, names);
}

#define RP_ASSEMBLY_WORDS "asm __asm __asm__"
#define RP_IF_DIRECTIVES "if ifdef ifndef"
#define RP_ELSE_DIRECTIVES "else elif elifdef elifndef"

#endif
