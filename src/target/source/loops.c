/* The host targets count the turns of a loop where its code ends, to know which lanes are in the
 * same one. Compilers let `continue` and the end of an `if` jump straight back to the top unless
 * there is something left to do, so each loop is given a last step. */
#include "target/source/translation.h"

static void mark_while(rp_token *keyword, rp_token *close, bool ends_do)
{
    keyword->replacement = ends_do ? NULL : "for";
    keyword[1].replacement = ends_do ? "(RP_LOOP_STEP, " : "(;";
    close->replacement = ends_do ? NULL : "; RP_LOOP_STEP)";
}

static void mark_for(size_t open, rp_token *tokens)
{
    rp_token *close = tokens + tokens[open].partner;
    unsigned clauses = 0;
    for (rp_token *at = tokens + open + 1; at < close; at++)
        if (rp_is(at, ";") && at->partner == open && ++clauses == 2)
            at->replacement = at + 1 == close ? "; RP_LOOP_STEP" : "; RP_LOOP_STEP, ";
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
            mark_while(&tokens[i], &tokens[close], false);
        else if (rp_is(&tokens[i - 1], "}"))
            mark_while(&tokens[i], &tokens[close], true);
    }
}
