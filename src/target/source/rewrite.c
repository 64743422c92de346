#include "target/source/translation.h"

#include "base/text.h"
#include "target/source/extensions.h"
#include "target/source/features/instructions.h"

#define AT(index) rp_token_at(translation, index)

/* The last token of the attribute that starts at `at`; else 0. */
static size_t attribute_end(const rp_translation *translation, size_t at)
{
    if (rp_is(AT(at), "[") && rp_is(AT(at + 1), "[")) return AT(at)->partner;
    bool named = rp_is_any(AT(at), "__align__ alignas __attribute__ __builtin_align__");
    return named && rp_is(AT(at + 1), "(") ? AT(at + 1)->partner : 0;
}

/* Rewrites "name[]" and any further bounds, and gives the last token of those. */
static size_t rewrite_declarator(rp_translation *translation, size_t name)
{
    size_t last = AT(name + 1)->partner;
    rp_replace(translation, name, last,
               rp_format(translation->arena, " RP_DYNAMIC_SHARED(%s)", AT(name)->word->text));
    while (rp_is(AT(last + 1), "[") && !attribute_end(translation, last + 1))
        last = AT(last + 1)->partner;
    rp_replace(translation, last, last,
               AT(last)->replacement ? " RP_DYNAMIC_SHARED_INIT" : "] RP_DYNAMIC_SHARED_INIT");
    return last;
}

/* "extern __shared__ T name[];" has no counterpart in C++, so the host gets it in macros. */
static void rewrite_dynamic_shared(rp_translation *translation, size_t shared)
{
    enum { MAX_SPECIFIERS = 64 };
    size_t first = shared, end = shared;
    while (first > 0 && shared - first < MAX_SPECIFIERS && !AT(first - 1)->dropped &&
           !rp_is_any(AT(first - 1), "; { } #"))
        first--;
    bool is_extern = false;
    for (end = first; end < shared + MAX_SPECIFIERS && !rp_is_any(AT(end), "; { } ="); end++)
        is_extern |= rp_is(AT(end), "extern");
    end = RP_MIN(end, translation->tokens.count);
    for (size_t at = first; is_extern && at < end; at++) {
        size_t attribute = attribute_end(translation, at);
        if (attribute) {
            rp_replace(translation, at, attribute, "");
            at = attribute;
        } else if (rp_is_any(AT(at), "extern __device__ __shared__")) {
            rp_replace(translation, at, at, at == shared ? "RP_EXTERN_SHARED" : "");
        } else if (AT(at)->kind == RP_TOKEN_NAME && rp_is(AT(at + 1), "[") &&
                   !attribute_end(translation, at + 1)) {
            at = rewrite_declarator(translation, at);
        }
    }
}

/* In old releases of hiprtc, threadIdx.x is an object, and min(threadIdx.x, n) is ambiguous. */
static void rewrite_index(rp_translation *translation, size_t at)
{
    if (!rp_is_any(AT(at - 1), "( , =") || !rp_is(AT(at + 1), ".") ||
        !rp_is_any(AT(at + 2), "x y z") || !rp_is_any(AT(at + 3), ", ) ;"))
        return;
    rp_replace(
        translation, at, at + 2,
        rp_format(translation->arena, "(+%s.%s)", AT(at)->word->text, AT(at + 2)->word->text));
}

/* HIP's vectors have operators built in, where CUDA programs bring their own. The attribute makes
 * clang choose the program's, in a call that would otherwise be ambiguous. It comes twice, to outdo
 * the operators of kernels/hiprtc/half.h as well. */
static void prefer_own_operator(rp_translation *translation, const rp_declaration *function)
{
    if (!function->kept || function->parent || function->qualifier || function->is_template) return;
    for (size_t at = function->begin; at < function->head_end; at++) {
        if (!rp_is(AT(at), "operator") || AT(at + 1)->kind != RP_TOKEN_MARK) continue;
        /* One for the program's own class may have been declared there, as a friend. */
        for (size_t later = at; later < function->head_end; later++)
            if (AT(later)->word->is_type && !AT(later)->word->is_alias) return;
        rp_replace(translation, at, at,
                   "__attribute__((enable_if(true, \"\"), enable_if(true, \"\"))) operator");
    }
}

/* HIP gives these another meaning, as docs/language.md says. A name must fit both lists. */
static const struct {
    const char *starts, *ends;
} NAMESAKES[] = {
    {"__fadd_* __fsub_* __fmul_* __dadd_* __dsub_* __dmul_* __fsqrt_* __frsqrt_*", "*_rn"},
    {"__float2ll_* __float2ull_* __double2int_* __double2uint_* __double2ll_* __double2ull_* "
     "__half2short_* __half2ushort_* __half2int_* __half2uint_* __half2ll_* __half2ull_*",
     "*_rn *_rz *_ru *_rd"},
    {"__short2half_* __ushort2half_* __int2half_* __uint2half_* __ll2half_* __ull2half_*",
     "*_rz *_ru *_rd"},
    {"__hadd* __hsub* __hmul* __hfma*", "*_sat"},
    {"__hbeq* __hbne* __hblt* __hble* __hbgt* __hbge*", "*u2"},
    {"__sad __mul24 __saturatef __hne __hne2 __hbne2 __hisinf __hmin __hmax __hmin_nan __hmax_nan",
     "_*"},
};

/* Source that never mentions HIP means CUDA's function, which kernels/hiprtc/ has. */
static void rewrite_namesake(rp_translation *translation, size_t at)
{
    const rp_token *token = AT(at);
    if (token->word->for_device || rp_is_any(AT(at - 1), ". ->")) return;
    for (size_t i = 0; i < RP_COUNT(NAMESAKES); i++)
        if (rp_is_any(token, NAMESAKES[i].starts) && rp_is_any(token, NAMESAKES[i].ends))
            rp_replace(translation, at, at,
                       rp_format(translation->arena, "rp_cuda::%s", token->word->text));
}

void rp_rewrite(rp_translation *translation)
{
    rp_rewrite_instructions(translation);
    if (translation->dialect == RP_DIALECT_HIPRTC)
        RP_EACH (declaration, translation->declarations)
            prefer_own_operator(translation, *declaration);
    bool on_host = translation->dialect == RP_DIALECT_HOST;
    for (size_t at = 0; at < translation->tokens.count; at++) {
        const rp_token *token = AT(at);
        if (token->dropped || token->replacement || token->kind != RP_TOKEN_NAME) continue;
        if (on_host && rp_is(token, "__shared__")) rewrite_dynamic_shared(translation, at);
        if (translation->dialect == RP_DIALECT_HIPRTC &&
            rp_is_any(token, "threadIdx blockIdx blockDim gridDim"))
            rewrite_index(translation, at);
        if (translation->dialect == RP_DIALECT_HIPRTC && translation->only_cuda)
            rewrite_namesake(translation, at);
        /* C++17 has no "register", though the vendors' compilers let it by. */
        if (rp_is(token, "register")) rp_replace(translation, at, at, "");
        /* Source for the run-time compilers often declares these itself, its own way. */
        if (token->word->is_alias && token->word->for_device &&
            rp_is_any(token, "*int64_t size_t") && !rp_is(AT(at - 1), "::"))
            rp_replace(translation, at, at,
                       rp_format(translation->arena, "own_%s", token->word->text));
        if (!rp_is(token, "std")) continue;
        /* The run-time compilers each have some scraps of std, so ours has a name of its own. */
        bool of_cuda = rp_is(AT(at - 1), "::") && rp_is(AT(at - 2), "cuda");
        if (of_cuda && translation->dialect == RP_DIALECT_NVRTC && !rp_is_any(AT(at + 2), "rp_*"))
            continue;
        rp_replace(translation, of_cuda ? at - 2 : at, at, on_host ? "std" : "rp_std");
    }
    rp_rewrite_extensions(translation);
}
