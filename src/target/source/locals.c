#include "target/source/locals.h"

#define AT(index) rp_token_at(translation, index)
/* A statement with one of these declares no variable of a thread's own. */
#define OTHER_STATEMENTS                                                                           \
    "return goto else do case default delete new throw using typedef namespace static extern "     \
    "thread_local constexpr __shared__ sizeof operator template if for while switch break "        \
    "continue static_assert not and or co_* " RP_ASSEMBLY_WORDS
#define TAKE_PARENTHESES "decltype typeof __typeof* alignas __align__ __attribute__"

typedef struct {
    const rp_word *name;
    size_t declared, scope_end;
    bool has_rows;
} local_array;

typedef struct {
    rp_translation *translation;
    RP_LIST(local_array) arrays; /* those in scope, the innermost last */
} function_body;

static void surround(rp_translation *translation, size_t at, const char *before, const char *after)
{
    const char *text = AT(at)->replacement ? AT(at)->replacement : AT(at)->word->text;
    rp_replace(translation, at, at, rp_format(translation->arena, "%s%s%s", before, text, after));
}

/* The token after the template arguments that open at `at`; else 0. */
static size_t after_arguments(const rp_translation *translation, size_t at, size_t end)
{
    for (int depth = 0; at < end && !rp_is_any(AT(at), "; { } ="); at++) {
        depth += rp_is(AT(at), "<") - rp_is(AT(at), ">") - 2 * rp_is(AT(at), ">>");
        if (depth <= 0) return depth ? 0 : at + 1;
        if (rp_opens(AT(at))) at = AT(at)->partner;
    }
    return 0;
}

/* The first name that the statement declares, if it starts as a declaration does; else 0. */
static size_t first_declared(const rp_translation *translation, size_t at, size_t end)
{
    size_t name = 0;
    bool has_type = false;
    while (at && at < end) {
        const rp_token *token = AT(at);
        if (rp_is_any(token, OTHER_STATEMENTS)) return 0;
        if (rp_is_any(token, TAKE_PARENTHESES) && rp_is(AT(at + 1), "(")) {
            has_type |= rp_is_any(token, "decltype *typeof*");
            at = AT(at + 1)->partner + 1;
        } else if (token->kind == RP_TOKEN_NAME) {
            has_type |= name != 0;
            name = at++;
        } else if (rp_is(token, "::")) {
            name = 0, at++;
            if (AT(at)->kind == RP_TOKEN_NAME) has_type = true, at++;
        } else if (rp_is(token, "<")) {
            has_type = true, name = 0;
            at = after_arguments(translation, at, end);
        } else if (rp_is(token, "*") && (has_type || name)) {
            has_type = true, name = 0, at++;
        } else {
            return has_type && rp_is_any(token, "; , = [ ( {") ? name : 0;
        }
    }
    return 0;
}

static size_t count_of(const rp_translation *translation, const rp_word *word, size_t at,
                       size_t end)
{
    size_t count = 0;
    for (; at < end; at++)
        count += AT(at)->word == word;
    return count;
}

static void mark_declaration(function_body *self, size_t begin, size_t scope_end)
{
    rp_translation *translation = self->translation;
    size_t name = first_declared(translation, begin, scope_end), end = name;
    if (!name) return;
    while (end < scope_end && !rp_is(AT(end), ";"))
        end = rp_opens(AT(end)) ? AT(end)->partner + 1 : end + 1;
    while (end < scope_end && AT(name)->kind == RP_TOKEN_NAME) {
        size_t at = name + 1, bounds = 0;
        for (; rp_is(AT(at), "["); bounds++)
            at = AT(at)->partner + 1;
        if (bounds)
            *RP_PUSH(translation->arena, self->arrays) =
                (local_array){AT(name)->word, name, scope_end, bounds > 1};
        while (rp_is_any(AT(at), TAKE_PARENTHESES) && rp_is(AT(at + 1), "("))
            at = AT(at + 1)->partner + 1;
        /* A later initialiser may set it. */
        if (rp_is_any(AT(at), "; ,") && !count_of(translation, AT(name)->word, at, end) &&
            !AT(name)->replacement)
            surround(translation, end, "",
                     rp_format(translation->arena, " RP_UNSET(%s)", AT(name)->word->text));
        /* After a "<", a comma may be one of a template's. */
        while (at < end && !rp_is_any(AT(at), ", <"))
            at = rp_opens(AT(at)) ? AT(at)->partner + 1 : at + 1;
        if (!rp_is(AT(at), ",")) return;
        for (name = at + 1; rp_is(AT(name), "*");)
            name++;
    }
}

static void mark_index(function_body *self, size_t name)
{
    rp_translation *translation = self->translation;
    size_t close = AT(name + 1)->partner, before = name - 1 - rp_is(AT(name - 1), "(");
    /* An address may be that of the array's end. */
    if (close == name + 2 || rp_is_any(AT(name - 1), ". -> ::") || rp_is(AT(before), "&")) return;
    for (size_t at = name + 2; at < close; at++)
        if (AT(at)->kind == RP_TOKEN_PRAGMA || AT(at)->file != AT(name)->file ||
            AT(at)->line != AT(name)->line)
            return;
    for (size_t i = self->arrays.count; i--;) {
        const local_array *array = &self->arrays.items[i];
        if (array->name != AT(name)->word) continue;
        if (array->declared >= name) return;
        if (array->has_rows && !rp_is(AT(close + 1), "[")) return;
        surround(translation, name + 1, "",
                 rp_format(translation->arena, "RP_INDEX(%s, ", array->name->text));
        surround(translation, close, ")", "");
        return;
    }
}

/* The end of a class or enumeration whose body follows its keyword at `at`; else `at`. */
static size_t skip_type_body(const rp_translation *translation, size_t at, size_t end)
{
    size_t open = at;
    while (open < end && !rp_is_any(AT(open), "; = { ) >"))
        open = rp_is(AT(open), "(") ? AT(open)->partner + 1 : open + 1;
    return rp_is(AT(open), "{") ? AT(open)->partner : at;
}

static void mark_function(rp_translation *translation, size_t begin, size_t end)
{
    function_body self = {.translation = translation};
    RP_LIST(size_t) open = {0};
    for (size_t at = begin; at < end; at++) {
        const rp_token *token = AT(at);
        while (self.arrays.count && self.arrays.items[self.arrays.count - 1].scope_end < at)
            self.arrays.count--;
        while (open.count && AT(open.items[open.count - 1])->partner < at)
            open.count--;
        if (token->dropped) continue;
        size_t block = open.count ? open.items[open.count - 1] : 0;
        if (block && rp_is(AT(block), "{") &&
            (rp_is_any(AT(at - 1), "; { }") || AT(at - 1)->kind == RP_TOKEN_PRAGMA))
            mark_declaration(&self, at, AT(block)->partner);
        if (rp_is_any(token, "struct class union enum"))
            at = skip_type_body(translation, at, end);
        else if (rp_opens(token))
            *RP_PUSH(translation->arena, open) = at;
        else if (token->kind == RP_TOKEN_NAME && rp_is(AT(at + 1), "["))
            mark_index(&self, at);
        else if (rp_is_any(token, "__builtin_memcpy __builtin_memmove __builtin_memset") &&
                 !token->replacement)
            rp_replace(translation, at, at,
                       rp_format(translation->arena, "RP_WATCHED(%s)",
                                 token->word->text + strlen("__builtin_")));
    }
}

void rp_mark_locals(rp_translation *translation)
{
    RP_EACH (it, translation->declarations)
        if ((*it)->kept && (*it)->kind == RP_DECLARES_FUNCTION && (*it)->has_body)
            mark_function(translation, (*it)->head_end, (*it)->end);
}
