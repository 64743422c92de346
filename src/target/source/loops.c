/* The host targets count the turns of a loop where its code ends, to know which lanes are in the
 * same one. Compilers let `continue` and the end of an `if` jump straight back to the top unless
 * there is something left to do, so each loop is given a last step.
 *
 * `ref` also needs to know when a thread is in a loop that counts nothing, since a volatile read
 * there may be waiting for a flag. */
#include "target/source/translation.h"

static void mark_while(rp_token *keyword, rp_token *close)
{
    /* A condition that declares a variable cannot be part of an expression. */
    bool may_declare = false;
    for (const rp_token *at = keyword + 2; at < close; at++)
        may_declare |= rp_is(at, "=") && at->partner == close->partner;
    keyword->replacement = "for";
    keyword[1].replacement = may_declare ? "(RP_OPEN_LOOPS(1);" : "(RP_OPEN_LOOPS(1); (";
    close->replacement =
        may_declare ? "; RP_LOOP_STEP)" : ") || (RP_OPEN_LOOPS(-1), false); RP_LOOP_STEP)";
}

static void mark_do(rp_token *body, rp_token *keyword, rp_token *close)
{
    body->replacement = "{ RP_OPEN_LOOPS(1);";
    keyword[1].replacement = "(RP_LOOP_STEP, (";
    close->replacement = ") ? (RP_OPEN_LOOPS(-1), true) : (RP_OPEN_LOOPS(-1), false))";
}

static void mark_for(size_t open, rp_token *tokens)
{
    rp_token *close = tokens + tokens[open].partner;
    unsigned clauses = 0;
    for (rp_token *at = tokens + open + 1; at < close; at++)
        if (rp_is(at, ";") && at->partner == open && ++clauses == 2)
            at->replacement = at + 1 == close ? "; RP_LOOP_STEP" : "; RP_LOOP_STEP, ";
    if (rp_is(tokens + open + 1, ";") && rp_is(close - 1, ";"))
        tokens[open].replacement = "(RP_OPEN_LOOPS(1)";
}

/* Whether the `while (...);` at `at` may be that of a `do` with no braces. */
static bool may_end_do(const rp_token *tokens, size_t at)
{
    size_t block = tokens[at].partner;
    for (size_t i = block; i < at; i++)
        if (rp_is(&tokens[i], "do") && !rp_is(&tokens[i + 1], "{") && tokens[i].partner == block)
            return true;
    return false;
}

void rp_mark_loops(rp_translation *translation)
{
    rp_token *tokens = translation->tokens.items;
    for (size_t i = 1; i + 1 < translation->tokens.count; i++) {
        size_t close = tokens[i + 1].partner;
        if (tokens[i].dropped || !rp_is(&tokens[i + 1], "(") || close <= i) continue;
        if (rp_is(&tokens[i], "for")) mark_for(i + 1, tokens);
        if (!rp_is(&tokens[i], "while")) continue;
        if (!rp_is(rp_token_at(translation, close + 1), ";"))
            mark_while(&tokens[i], &tokens[close]);
        else if (rp_is(&tokens[i - 1], "}") &&
                 rp_is(rp_token_at(translation, tokens[i - 1].partner - 1), "do"))
            mark_do(&tokens[tokens[i - 1].partner], &tokens[i], &tokens[close]);
        else if (!may_end_do(tokens, i))
            mark_while(&tokens[i], &tokens[close]);
    }
}
