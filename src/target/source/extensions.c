#include "target/source/extensions.h"

#include "base/text.h"
#include "target/source/features/family.h"

#define AT(index) rp_token_at(translation, index)
#define SPACE_WORDS "__host__ __device__"

/* The last token of __attribute__((name(…))), if it stands alone around `name`; else 0. */
static size_t lone_attribute_end(const rp_translation *translation, size_t name)
{
    if (!rp_is_any(AT(name - 3), "__attribute__ __attribute") || !rp_is(AT(name - 2), "(") ||
        !rp_is(AT(name + 1), "("))
        return 0;
    size_t last = AT(name - 2)->partner;
    return AT(name + 1)->partner + 2 == last ? last : 0;
}

bool rp_is_attribute(const rp_translation *translation, size_t name)
{
    size_t open = AT(name)->partner;
    return rp_is_any(AT(open - 2), "__attribute__ __attribute") && rp_is(AT(name + 1), "(");
}

/* The attribute gets a name that no compiler knows. Its arguments stay, since they may be a
 * kernel's launch bounds, but g++ can read one that starts with A:: only in parentheses. */
static void disarm_attribute(rp_translation *translation, size_t name)
{
    size_t close = AT(name + 1)->partner;
    if (rp_is(AT(name), "address_space")) {
        rp_replace(translation, name, close, "");
    } else if (close > name + 2) {
        rp_surround(translation, name, "rp_", "");
        rp_replace(translation, name + 1, name + 1, "((");
        rp_replace(translation, close, close, "))");
    }
}

static bool is_in_type(const rp_token *token)
{
    return rp_is(token, "::") ||
           (token->kind == RP_TOKEN_NAME && !rp_is_any(token, "typedef const __attribute*"));
}

/* The attribute may come before the element's type, after it, or after the name in a typedef. */
static void rewrite_vector(rp_translation *translation, size_t name)
{
    enum { MAX_COUNT_TOKENS = 100 };
    size_t attribute = name - 3, last = lone_attribute_end(translation, name);
    if (!last || last - name > MAX_COUNT_TOKENS) return;
    size_t begin = attribute, end = attribute;
    while (is_in_type(AT(begin - 1)))
        begin--;
    size_t before = begin - 1;
    if (begin == end)
        for (begin = end = last + 1; is_in_type(AT(end));)
            end++;
    bool ends_with_name =
        rp_is(AT(before), "typedef") && rp_is(AT(RP_MAX(end, last + 1)), ";") && end > begin;
    end -= ends_with_name;
    if (begin == end || !rp_is_any(AT(before), "typedef const = < ,")) return;
    if (begin > last && !rp_is(AT(end + ends_with_name), ";")) return;
    const char *count = "";
    for (size_t at = name + 2; at < AT(name + 1)->partner; at++)
        count = rp_format(translation->arena, "%s%s%s", count,
                          AT(at)->spaced || AT(at)->apart ? " " : "", rp_token_text(AT(at)));
    if (strpbrk(count, "\"'[")) return;
    bool is_sized = rp_is_any(AT(name), RP_SIZE_ATTRIBUTES);
    rp_surround(translation, begin,
                is_sized ? " ::reprise::sized_vector<" : " ::reprise::clang_vector<", "");
    rp_surround(translation, end - 1, "",
                rp_format(translation->arena, is_sized ? ", (%s)> " : ", char[%s]> ", count));
    rp_replace(translation, attribute, last, "");
}

static bool starts_statement(const rp_translation *translation, size_t at)
{
    const rp_token *before = AT(at - 1);
    if (rp_is(before, ")")) return rp_is_any(AT(before->partner - 1), "if constexpr for while");
    if (!rp_is(before, "}")) return rp_is_any(before, "; { else");
    /* A variable's name may follow the body of its class. */
    for (size_t i = before->partner; i-- && !rp_is_any(AT(i), "; { }");)
        if (rp_is_any(AT(i), "struct class union enum")) return false;
    return true;
}

/* A statement such as "a[i].b = {0, 1};" may be one that g++ cannot do, if it is for a vector. */
static void mark_braces(rp_translation *translation, size_t equals)
{
    if (AT(equals)->dropped || !rp_is(AT(equals + 1), "{") ||
        !rp_is(AT(AT(equals + 1)->partner + 1), ";"))
        return;
    size_t first = equals - 1;
    while (rp_is(AT(first), "]") || rp_is_any(AT(first - 1), ". ->"))
        first = rp_is(AT(first), "]") ? AT(first)->partner - 1 : first - 2;
    if (AT(first)->kind != RP_TOKEN_NAME || !starts_statement(translation, first)) return;
    rp_surround(translation, first, "::reprise::for_braces(", "");
    rp_surround(translation, equals, ", 0) ", "");
}

static void rewrite_bit_int(rp_translation *translation, size_t at)
{
    if (!rp_is(AT(at + 1), "(") || !rp_is(AT(at + 2), "8") || !rp_is(AT(at + 3), ")")) return;
    rp_replace(translation, at - rp_is_any(AT(at - 1), "signed unsigned"), at + 3,
               rp_is(AT(at - 1), "unsigned") ? " ::reprise::unsigned_bit_int8"
                                             : " ::reprise::signed_bit_int8");
}

static bool is_only_member_template(const rp_word *word)
{
    bool found = false;
    RP_EACH (it, word->dependants) {
        if (!(*it)->parent || !(*it)->kept) continue;
        if (!(*it)->is_template) return false;
        found = true;
    }
    return found;
}

/* nvcc takes A<T>::f<N>(…) without the keyword that says that f is a template. */
static void mark_member_templates(rp_translation *translation, const rp_declaration *function)
{
    for (size_t at = function->head_end; at < function->end; at++)
        if (rp_is(AT(at), "::") && rp_is(AT(at - 1), ">") && !AT(at)->spaced &&
            rp_is(AT(at + 2), "<") && is_only_member_template(AT(at + 1)->word) &&
            rp_is(AT(rp_skip_angles(translation, at + 2, function->end)), "("))
            rp_surround(translation, at, "", "template ");
}

/* How many kept function templates of this name start before `at`; 0 if it names anything else. */
static size_t templates_before(const rp_word *word, size_t at)
{
    size_t count = 0;
    RP_EACH (it, word->dependants) {
        if (!(*it)->kept || !(*it)->names.count || (*it)->names.items[0] != word) continue;
        if ((*it)->kind != RP_DECLARES_FUNCTION) return 0;
        count += (*it)->is_template && (*it)->begin < at;
    }
    return count;
}

/* g++ 12 takes each A<f<T>()> for the first one that it saw, and so misses the overloads of f that
 * have come since. Their number tells the calls apart. */
static void tell_calls_apart(rp_translation *translation, const rp_declaration *function)
{
    for (size_t at = function->head_end; at < function->end; at++) {
        if (AT(at)->kind != RP_TOKEN_NAME || !rp_is(AT(at - 1), "<") || !rp_is(AT(at + 1), "<") ||
            AT(at)->replacement)
            continue;
        size_t overloads = templates_before(AT(at)->word, at);
        size_t open = overloads > 1 ? rp_skip_angles(translation, at + 1, function->end) : at;
        if (!rp_is(AT(open), "(")) continue;
        rp_surround(translation, at, rp_format(translation->arena, "(void(%zu), ", overloads), "");
        rp_surround(translation, AT(open)->partner, "", ")");
    }
}

/* NVRTC does not let a lambda say where it runs. */
static bool is_on_lambda(const rp_translation *translation, size_t at)
{
    const rp_token *before = AT(at - 1 - rp_is_any(AT(at - 1), SPACE_WORDS));
    const rp_token *after = AT(at + 1 + rp_is_any(AT(at + 1), SPACE_WORDS));
    return rp_is_any(before, "] )") && rp_is_any(after, "( { -> mutable");
}

/* nvcc ignores __host__ on a variable, and NVRTC does not. */
static void drop_host_word(rp_translation *translation, const rp_declaration *variable)
{
    for (size_t at = variable->begin; at < variable->end; at = rp_skip_token(translation, at))
        if (rp_is(AT(at), "__host__")) rp_replace(translation, at, at, "");
}

/* Only nvcc lets alignas come after __shared__. */
static void move_alignment(rp_translation *translation, size_t at)
{
    size_t first = at;
    bool is_shared = false;
    while (rp_is_any(AT(first - 1), "__shared__ __device__ static volatile") &&
           !AT(first - 1)->replacement)
        is_shared |= rp_is(AT(--first), "__shared__");
    if (!is_shared || !rp_is(AT(at + 1), "(")) return;
    for (size_t i = first; i < at; i++)
        rp_surround(translation, AT(at + 1)->partner, "",
                    rp_format(translation->arena, " %s", AT(i)->word->text));
    rp_replace(translation, first, at - 1, "");
}

/* Newer compilers let static_assert(false) stand in a branch or template that is not instantiated.
 * Older ones do so if the value comes from a lambda. */
static void delay_assertion(rp_translation *translation, size_t at)
{
    if (rp_is_any(AT(at + 2), "false 0") && rp_is_any(AT(at + 3), ", ) &&"))
        rp_replace(translation, at + 2, at + 2, "[] { return false; }()");
}

/* AMD's instructions that only wait, for something that elsewhere has already happened. */
static void drop_amd_hint(rp_translation *translation, size_t at)
{
    size_t open = at + 1 + rp_is_any(AT(at + 1), "volatile __volatile*");
    const rp_token *text = AT(open + 1);
    if (translation->dialect == RP_DIALECT_HIPRTC || !rp_is(AT(open), "(") ||
        !rp_is_any(text, "\"s_nop* \"s_waitcnt* \"s_setprio*") || strpbrk(text->word->text, "\\;"))
        return;
    for (size_t i = open + 2; i < AT(open)->partner; i++)
        if (!rp_is_any(AT(i), ": :: \"memory\"")) return;
    rp_replace(translation, at, AT(open)->partner, "(void)0");
}

static bool is_macro(const rp_translation *translation, const char *name)
{
    const rp_word *word = rp_word_find(&translation->words, name, strlen(name));
    return word && word->macro;
}

/* The same instruction takes other 8-bit floats on gfx942 than on gfx950. */
static void name_gpu(rp_translation *translation, size_t at)
{
    rp_surround(translation, at, "",
                is_macro(translation, "__gfx942__")   ? "<942>"
                : is_macro(translation, "__gfx950__") ? "<950>"
                                                      : "<0>");
}

void rp_rewrite_extensions(rp_translation *translation)
{
    bool has_sized_vectors =
        translation->dialect == RP_DIALECT_HOST && rp_code_uses(translation, RP_SIZE_ATTRIBUTES);
    RP_EACH (it, translation->declarations) {
        if ((*it)->kept && (*it)->has_body) mark_member_templates(translation, *it);
        if ((*it)->kept && (*it)->has_body && translation->dialect == RP_DIALECT_HOST)
            tell_calls_apart(translation, *it);
        if ((*it)->kept && (*it)->kind == RP_DECLARES_VARIABLE) drop_host_word(translation, *it);
    }
    for (size_t at = 0; at < translation->tokens.count; at++) {
        const rp_token *token = AT(at);
        if (has_sized_vectors && rp_is(token, "=")) mark_braces(translation, at);
        if (token->dropped || token->kind != RP_TOKEN_NAME) continue;
        if (rp_is_any(token, RP_ASSEMBLY_WORDS)) drop_amd_hint(translation, at);
        if (token->replacement) continue;
        if (rp_is(token, "alignas")) move_alignment(translation, at);
        if (rp_is(token, "static_assert")) delay_assertion(translation, at);
        if (translation->dialect == RP_DIALECT_HIPRTC) continue;
        if (rp_is_any(token, SPACE_WORDS) && is_on_lambda(translation, at))
            rp_replace(translation, at, at, "");
        if (rp_is_any(token, RP_VECTOR_ATTRIBUTES) ||
            (has_sized_vectors && rp_is_any(token, RP_SIZE_ATTRIBUTES)))
            rewrite_vector(translation, at);
        /* The host follows the lanes' paths if it finds the name of a shuffle with no mask. */
        if (translation->dialect == RP_DIALECT_HOST && translation->unit->wave == 64 &&
            rp_is_any(token, "WARP_SHFL* WARP_BALLOT") && !token->word->for_device)
            rp_surround(translation, at, " /* __shfl */ ", "");
        if (translation->dialect == RP_DIALECT_HOST && rp_is_any(token, "*_fp8 *_bf8") &&
            rp_is_any(token, "__builtin_amdgcn_mfma_f32_*"))
            name_gpu(translation, at);
        if (rp_is(token, "_BitInt") && translation->dialect == RP_DIALECT_HOST)
            rewrite_bit_int(translation, at);
        if (rp_is_any(token, "address_space amdgpu_*") && rp_is_attribute(translation, at))
            disarm_attribute(translation, at);
    }
}
