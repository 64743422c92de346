#include "target/source/locals.h"

#include "target/source/statements.h"

#define AT(index) rp_token_at(translation, index)
/* A statement with one of these declares no variable. */
#define OTHER_STATEMENTS                                                                           \
    "return goto else do case default delete new throw using typedef namespace extern "            \
    "thread_local __shared__ sizeof operator template if for while switch break "                  \
    "continue static_assert not and or co_* " RP_ASSEMBLY_WORDS
#define TAKE_PARENTHESES "decltype typeof __typeof* alignas __align__ __attribute__"

#define TYPE_WORDS "struct class union enum"

typedef struct {
    const rp_word *name;
    size_t declared, scope_end;
    unsigned bounds;
} local;

typedef struct {
    rp_translation *translation;
    RP_LIST(local) locals; /* those in scope, the innermost last */
} function_body;

/* The end of a class or enumeration whose body follows its keyword at `at`; else `at`. */
static size_t skip_type_body(const rp_translation *translation, size_t at, size_t end)
{
    size_t open = at;
    while (open < end && !rp_is_any(AT(open), "; = { ) >"))
        open = rp_is(AT(open), "(") ? AT(open)->partner + 1 : open + 1;
    return rp_is(AT(open), "{") ? AT(open)->partner : at;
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
        } else if (rp_is_any(token, TYPE_WORDS)) {
            size_t body_end = skip_type_body(translation, at, end);
            has_type = body_end > at, name = 0, at = body_end + 1;
        } else if (rp_is_any(token, "static const constexpr volatile")) {
            at++;
        } else if (token->kind == RP_TOKEN_NAME) {
            has_type |= name != 0;
            name = at++;
        } else if (rp_is(token, "::")) {
            name = 0, at++;
            if (AT(at)->kind == RP_TOKEN_NAME) has_type = true, at++;
        } else if (rp_is(token, "<")) {
            has_type = true, name = 0;
            at = rp_template_arguments_end(translation, at);
        } else if (rp_is(token, "*") && (has_type || name)) {
            has_type = true, name = 0, at++;
        } else {
            return has_type && rp_is_any(token, "; , = [ ( {") ? name : 0;
        }
    }
    return 0;
}

static void mark_declaration(function_body *self, size_t begin, size_t scope_end)
{
    rp_translation *translation = self->translation;
    size_t name = first_declared(translation, begin, scope_end), end = name;
    if (!name) return;
    while (end < scope_end && !rp_is(AT(end), ";"))
        end = rp_skip_token(translation, end);
    bool may_be_unset =
        !rp_count_words(translation, begin, name, "static") && !rp_is_erased(AT(end));
    while (end < scope_end && AT(name)->kind == RP_TOKEN_NAME) {
        local it = {AT(name)->word, name, scope_end, 0};
        size_t at = name + 1;
        for (; rp_is(AT(at), "["); it.bounds++)
            at = AT(at)->partner + 1;
        *RP_PUSH(translation->arena, self->locals) = it;
        while (rp_is_any(AT(at), TAKE_PARENTHESES) && rp_is(AT(at + 1), "("))
            at = AT(at + 1)->partner + 1;
        /* A later initialiser may set it. And `a * b;` may be a product. */
        if (may_be_unset && rp_is_any(AT(at), "; ,") && !AT(name)->replacement &&
            !rp_count_words(translation, at, end, it.name->text))
            rp_surround(translation, end, "",
                        rp_format(translation->arena, " RP_UNSET(%s, %d)", it.name->text,
                                  rp_is(AT(name - 1), "*") && !it.bounds));
        at = rp_expression_end(translation, at);
        if (!rp_is(AT(at), ",")) return;
        for (name = at + 1; rp_is(AT(name), "*");)
            name++;
    }
}

/* A macro's arguments must stay on its line. */
static bool can_be_argument(const rp_translation *translation, size_t open)
{
    size_t close = AT(open)->partner;
    if (close == open + 1 || rp_is(AT(open + 1), "{") || rp_is_erased(AT(open)) ||
        rp_is_erased(AT(close)))
        return false;
    for (size_t at = open + 1; at < close; at++)
        if (AT(at)->kind == RP_TOKEN_PRAGMA || AT(at)->file != AT(open)->file ||
            AT(at)->line != AT(open)->line)
            return false;
    return true;
}

/* Of a cast to a pointer or a reference that ends at `last`: the type's text; else NULL. */
static const char *type_cast_to(const rp_translation *translation, size_t last)
{
    if (!rp_is_any(AT(last), ") >") || !(rp_is(AT(last - 1), "*") || rp_is(AT(last - 1), "&")))
        return NULL;
    const char *text = "";
    size_t at = last - 2;
    for (; (AT(at)->kind == RP_TOKEN_NAME || rp_is(AT(at), "::")) && !AT(at)->replacement; at--)
        text = rp_format(translation->arena, "%s %s", AT(at)->word->text, text);
    bool is_cast = rp_is(AT(last), ")")
                       ? AT(last)->partner == at
                       : rp_is(AT(at), "<") && rp_is(AT(at - 1), "reinterpret_cast");
    return is_cast && *text ? text : NULL;
}

/* What is used at the element that tokens [name, end) spell: a type, or "void" for an address,
 * which may be that of the array's end. NULL for the element itself. */
static const char *use_of_element(const rp_translation *translation, size_t name, size_t end,
                                  bool heeds_cast)
{
    size_t before = name - 1;
    for (; rp_is(AT(before), "(") && AT(before)->partner == end; end++)
        before--;
    bool is_address = rp_is(AT(before), "&") || rp_is_any(AT(before), "*addressof");
    if (rp_is(AT(before), "&"))
        for (before--; rp_is(AT(before), "(") && AT(before)->partner == end; end++)
            before--;
    bool is_pointer = rp_is(AT(before - 1), "*");
    const char *type =
        heeds_cast && is_address == is_pointer ? type_cast_to(translation, before) : NULL;
    return type ? type : is_address ? "void" : NULL;
}

/* Follows a name through the rows of its array, and on to an array that is a member. */
static void mark_indices(rp_translation *translation, size_t name, unsigned bounds)
{
    const char *array = AT(name)->word->text, *shown = array;
    /* Kernels run through all the rows from the first: `tile[0][i]`. */
    bool is_flat = false;
    for (size_t at = name + 1; !is_flat;) {
        if (!bounds && rp_is(AT(at), ".") && AT(at + 1)->kind == RP_TOKEN_NAME &&
            !AT(at)->replacement && !AT(at + 1)->replacement) {
            array = rp_format(translation->arena, "%s.%s", array, AT(at + 1)->word->text);
            shown = rp_format(translation->arena, "%s.%s", shown, AT(at + 1)->word->text);
            at += 2;
            /* Its element may be of any type, so nothing further is followed. */
            if (!rp_is(AT(at), "[")) continue;
            is_flat = true, bounds = 1;
        }
        if (!bounds-- || !rp_is(AT(at), "[")) return;
        size_t end = AT(at)->partner + 1;
        /* A wider type may span rows and members, and a pointer leads elsewhere. */
        bool heeds_cast = at == name + 1 && (bounds || !rp_is_any(AT(end), "[ . -> ("));
        const char *use = use_of_element(translation, name, end, heeds_cast);
        if (can_be_argument(translation, at)) {
            rp_surround(translation, at, "",
                        rp_format(translation->arena, "RP_INDEX(%s, \"%s\", %s, ", array, shown,
                                  use ? use : "char"));
            rp_surround(translation, end - 1, ")", "");
        }
        is_flat |= end == at + 3 && rp_is(AT(at + 1), "0");
        array = rp_format(translation->arena, "%s[0]", array);
        shown = rp_format(translation->arena, "%s[]", shown);
        at = end;
    }
}

static void mark_use(function_body *self, size_t name)
{
    rp_translation *translation = self->translation;
    if (rp_is_any(AT(name - 1), ". -> ::") || AT(name)->replacement) return;
    for (size_t i = self->locals.count; i--;) {
        const local *it = &self->locals.items[i];
        if (it->name != AT(name)->word) continue;
        if (it->declared < name) mark_indices(translation, name, it->bounds);
        return;
    }
}

static void mark_function(rp_translation *translation, size_t begin, size_t end)
{
    function_body self = {.translation = translation};
    for (size_t at = begin; at < end; at++) {
        const rp_token *token = AT(at);
        while (self.locals.count && self.locals.items[self.locals.count - 1].scope_end < at)
            self.locals.count--;
        if (token->dropped) continue;
        if (rp_is_any(token, "; { }")) {
            size_t block = rp_is(token, "{") ? at : rp_enclosing_bracket(translation, at + 1);
            if (block >= begin && rp_is(AT(block), "{")) {
                size_t close = AT(block)->partner;
                mark_declaration(&self, rp_statement_start(translation, at + 1, close), close);
            }
        } else if (rp_is_any(token, TYPE_WORDS)) {
            at = skip_type_body(translation, at, end);
        } else if (token->kind == RP_TOKEN_NAME && rp_is_any(AT(at + 1), "[ .")) {
            mark_use(&self, at);
        } else if (rp_is_any(token, "__builtin_memcpy __builtin_memmove __builtin_memset") &&
                   !token->replacement) {
            rp_replace(translation, at, at,
                       rp_format(translation->arena, "RP_WATCHED(%s)",
                                 token->word->text + strlen("__builtin_")));
        }
    }
}

void rp_mark_locals(rp_translation *translation)
{
    RP_EACH (it, translation->declarations)
        if ((*it)->kept && (*it)->kind == RP_DECLARES_FUNCTION && (*it)->has_body)
            mark_function(translation, (*it)->head_end, (*it)->end);
}
