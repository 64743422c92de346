#include "target/source/statements.h"

#define AT(index) rp_token_at(translation, index)
#define UNKNOWN SIZE_MAX

size_t rp_enclosing_bracket(const rp_translation *translation, size_t at)
{
    while (rp_opens(AT(at)))
        at = rp_skip_token(translation, at);
    return at < translation->tokens.count ? AT(at)->partner : UINT32_MAX;
}

/* Braces may hold an initialiser instead. */
static bool is_block(const rp_translation *translation, size_t open)
{
    if (!rp_is(AT(open), "{")) return false;
    for (size_t at = open + 1; at < AT(open)->partner; at = rp_skip_token(translation, at))
        if (rp_is_any(AT(at), "; if for while switch")) return true;
    return false;
}

static size_t skip_hints(const rp_translation *translation, size_t at)
{
    while (AT(at)->kind == RP_TOKEN_PRAGMA || (rp_is(AT(at), "[") && rp_is(AT(at + 1), "[")))
        at = rp_skip_token(translation, at);
    return at;
}

static bool is_label(const rp_translation *translation, size_t at)
{
    return rp_is(AT(at), "case") || (AT(at)->kind == RP_TOKEN_NAME && rp_is(AT(at + 1), ":"));
}

/* The start of the statement that the one at `at` governs; else 0. */
static size_t governed(const rp_translation *translation, size_t at)
{
    if (rp_is(AT(at), "do")) return at + 1;
    if (!rp_is_any(AT(at), "if for while switch")) return 0;
    return rp_skip_token(translation, at + 1 + rp_is(AT(at + 1), "constexpr"));
}

/* A label counts as a statement of its own. */
static size_t statement_end(const rp_translation *translation, size_t at, size_t limit,
                            unsigned depth)
{
    at = skip_hints(translation, at);
    if (at >= limit || depth > RP_MAX_NESTING) return UNKNOWN;
    if (rp_is(AT(at), "{")) return rp_skip_token(translation, at);
    size_t body = governed(translation, at);
    if (body) {
        size_t end = statement_end(translation, body, limit, depth + 1);
        bool goes_on = rp_is(AT(at), "do") || (rp_is(AT(at), "if") && rp_is(AT(end), "else"));
        return goes_on && end != UNKNOWN ? statement_end(translation, end + 1, limit, depth + 1)
                                         : end;
    }
    const char *last = is_label(translation, at) ? ":" : ";";
    while (at < limit && !rp_is(AT(at), last))
        at = rp_skip_token(translation, at);
    return at < limit ? at + 1 : UNKNOWN;
}

/* Narrows `found` to the branch or the loop's body that holds `at`, if there is one. */
static bool enter_branch(const rp_translation *translation, size_t at, rp_statements *found)
{
    size_t first = skip_hints(translation, found->begin), body = governed(translation, first);
    if (!body || at < body) return false;
    size_t end = statement_end(translation, body, found->end, 0);
    if (at >= end && !rp_is(AT(first), "if")) return false;
    *found = at < end ? (rp_statements){body, end, 0} : (rp_statements){end + 1, found->end, 0};
    return true;
}

/* Whether a switch that starts before these statements can jump in among them. */
static bool can_be_entered(const rp_translation *translation, rp_statements found)
{
    for (size_t at = found.begin; at < found.end; at++) {
        if (rp_is_any(AT(at), "case default")) return true;
        if (rp_is(AT(at), "switch"))
            at = rp_skip_token(translation, rp_skip_token(translation, at + 1)) - 1;
    }
    return false;
}

bool rp_find_dependent_statements(const rp_translation *translation, size_t outside, size_t at,
                                  rp_statements *out_found)
{
    size_t open = rp_enclosing_bracket(translation, at);
    while (open != UINT32_MAX && open > outside && !is_block(translation, open))
        open = rp_enclosing_bracket(translation, open);
    if (open == UINT32_MAX || open <= outside) return false;
    size_t close = AT(open)->partner;
    rp_statements found = {.end = open + 1, .block = open};
    while (found.end <= at) {
        found.begin = found.end;
        found.end = statement_end(translation, found.begin, close, 0);
    }
    if (found.end == UNKNOWN || is_label(translation, found.begin)) return false;
    while (enter_branch(translation, at, &found)) {
    }
    while (found.block && found.end < close && !is_label(translation, found.end))
        found.end = statement_end(translation, found.end, close, 0);
    *out_found = found;
    return found.end != UNKNOWN && !can_be_entered(translation, found);
}

size_t rp_statement_end(const rp_translation *translation, size_t at, size_t limit)
{
    size_t end = statement_end(translation, at, limit, 0);
    return end == UNKNOWN ? 0 : end;
}

size_t rp_statement_start(const rp_translation *translation, size_t at, size_t limit)
{
    at = skip_hints(translation, at);
    while (at < limit && is_label(translation, at))
        at = skip_hints(translation, statement_end(translation, at, limit, 0));
    return RP_MIN(at, limit);
}

size_t rp_template_arguments_end(const rp_translation *translation, size_t at)
{
    for (int depth = 0; at < translation->tokens.count && !rp_is_any(AT(at), "; { } ) ] =");
         at = rp_skip_token(translation, at)) {
        depth += rp_is(AT(at), "<") - rp_is(AT(at), ">");
        if (!depth) return at + 1;
    }
    return 0;
}

size_t rp_expression_end(const rp_translation *translation, size_t at)
{
    for (int choices = 0; at < translation->tokens.count && !rp_is_any(AT(at), "; ) ] }");) {
        choices += rp_is(AT(at), "?") - rp_is(AT(at), ":");
        if (choices < 0 || (!choices && rp_is(AT(at), ","))) break;
        size_t after = rp_is(AT(at), "<") ? rp_template_arguments_end(translation, at) : 0;
        /* Else they were two comparisons. */
        bool is_template = after && AT(after)->kind == RP_TOKEN_MARK;
        at = is_template ? after : rp_skip_token(translation, at);
    }
    return at;
}

size_t rp_count_words(const rp_translation *translation, size_t begin, size_t end, const char *word)
{
    size_t count = 0;
    for (size_t at = begin; at < end; at++)
        count += !AT(at)->dropped && rp_is(AT(at), word);
    return count;
}
