/* What kernels take from PyTorch's headers, CUTLASS's arrays and Thrust's tuples. */
#include "target/source/features/family.h"

#include "base/text.h"

#define SPACES "c10 at torch"
#define FLOATS "Half BFloat16 Float8_e4m3fn Float8_e5m2 Float8_e4m3fnuz Float8_e5m2fnuz"
#define TRAITS "acc_type AccumulateType opmath_type OpMathType numeric_limits"
#define INDICES "*TensorAccessor *TensorAccessor32 *TensorAccessor64 *PtrTraits ceil_div round_up"
#define ATOMICS                                                                                    \
    "gpuAtomicAdd gpuAtomicAddNoReturn gpuAtomicMax gpuAtomicMin gpuAtomicMul fastAtomicAdd"
#define WARPS "WARP_SHFL WARP_SHFL_UP WARP_SHFL_DOWN WARP_SHFL_XOR WARP_BALLOT"
#define TORCH_NAMES FLOATS " complex " TRAITS " " INDICES " " ATOMICS " " WARPS
#define ARRAYS "Array AlignedArray"
#define TUPLES "tuple make_tuple tie get pair make_pair swap tuple_size tuple_element"

static const struct {
    const char *names, *header;
} PARTS[] = {
    {FLOATS, "floats"},   {"complex", "complex"}, {TRAITS, "traits"},
    {INDICES, "indices"}, {ATOMICS, "atomics"},   {WARPS, "warps"},
};

static const rp_refusal REFUSALS[] = {
    {"WARP_SYNC", "( <", "a part of PyTorch", HOST | NVRTC | HIPRTC},
};

static bool is_in_space(const rp_namespace *space, const char *spaces)
{
    while (space && space->outer)
        space = space->outer;
    return space && rp_is_listed(space->name->text, spaces);
}

/* Whether the source brings its own, from the library's headers or as a stand-in. */
static bool defines(const rp_word *word, const char *spaces)
{
    RP_EACH (it, word->dependants)
        if ((*it)->names.count && (*it)->names.items[0] == word && !(*it)->parent &&
            (*it)->kind != RP_USES_NAMESPACE && is_in_space((*it)->space, spaces))
            return true;
    return false;
}

/* The first part of the qualified name that ends at `name`. */
static const rp_token *outermost(const rp_token *first, const rp_token *name)
{
    while (name - first >= 2 && rp_is(name - 1, "::") && name[-2].kind == RP_TOKEN_NAME)
        name -= 2;
    return name;
}

static bool names_in(rp_tokens tokens, const char *spaces, const char *names, bool are_open)
{
    RP_EACH (token, tokens) {
        if (token->dropped || token->kind != RP_TOKEN_NAME || !token->word->reached ||
            !rp_is_any(token, names) || defines(token->word, spaces))
            continue;
        const rp_token *start = outermost(tokens.items, token);
        if (start == token
                ? !token->word->for_device && (are_open || rp_is_any(token, "gpu* WARP_*"))
                : rp_is_any(start, spaces) && !start->word->for_device)
            return true;
    }
    return false;
}

/* Whether the library's names can be written without their namespace. */
static bool is_open(const rp_translation *translation, const char *spaces)
{
    RP_EACH (each, translation->declarations) {
        const rp_declaration *it = *each;
        if (it->kind == RP_USES_NAMESPACE
                ? it->names.count && rp_is_listed(it->names.items[0]->text, spaces)
                : it->kept && is_in_space(it->space, spaces))
            return true;
    }
    return false;
}

/* The names are too ordinary to go by their spelling alone. */
static bool uses(const rp_translation *translation, const char *spaces, const char *names)
{
    bool are_open = is_open(translation, spaces);
    return names_in(translation->tokens, spaces, names, are_open) ||
           names_in(translation->roots, spaces, names, are_open);
}

bool rp_uses_frameworks(const rp_translation *translation, const char *name)
{
    if (rp_is_listed(name, "cutlass")) return uses(translation, name, ARRAYS);
    if (rp_is_listed(name, "thrust")) return uses(translation, name, TUPLES);
    return rp_is_listed(name, SPACES) && uses(translation, SPACES, TORCH_NAMES);
}

void rp_add_frameworks(FILE *out, const rp_translation *translation)
{
    static const char *const basics[] = {
        "#include <reprise/host/language/bfloat16.h>\n",
        "#include <reprise/nvrtc/numbers.h>\n#include <reprise/nvrtc/bfloat16.h>\n",
        "#include <reprise/hiprtc/half.h>\n#include <reprise/hiprtc/bfloat16.h>\n"};
    if (uses(translation, "thrust", TUPLES)) fputs("#include <reprise/thrust.h>\n", out);
    bool has_array = uses(translation, "cutlass", ARRAYS);
    if (!has_array && !uses(translation, SPACES, TORCH_NAMES)) return;
    fputs(basics[translation->dialect], out);
    if (has_array) fputs("#include <reprise/cutlass_array.h>\n", out);
    for (size_t i = 0; i < RP_COUNT(PARTS); i++)
        if (uses(translation, SPACES, PARTS[i].names))
            fprintf(out, "#include <reprise/torch/%s.h>\n", PARTS[i].header);
    if (uses(translation, SPACES, FLOATS) && rp_code_uses(translation, "atomicAdd"))
        fputs("#include <reprise/torch/atomics.h>\n", out);
}

/* Otherwise "at" may be a local name for a class. */
static bool includes_torch(const rp_translation *translation)
{
    RP_EACH (name, translation->outside_headers)
        if (rp_is_listed(*name, RP_TORCH_HEADERS)) return true;
    return false;
}

static rp_error *check_thrust(const rp_translation *translation, const rp_token *part)
{
    return rp_is_any(part, TUPLES) ? NULL : rp_refuse(translation, part, "the Thrust library");
}

rp_error *rp_check_framework_roots(const rp_translation *translation)
{
    const rp_token *roots = translation->roots.items;
    for (size_t at = 0; at + 2 < translation->roots.count; at++)
        if (rp_is(&roots[at], "thrust") && rp_is(&roots[at + 1], "::"))
            RP_TRY(check_thrust(translation, &roots[at + 2]));
    return NULL;
}

static rp_error *check(const rp_translation *translation, size_t at)
{
    const rp_token *token = rp_token_at(translation, at), *part = token;
    if (rp_is(token, "thrust")) {
        if (rp_is(rp_token_at(translation, at + 1), "::"))
            return check_thrust(translation, rp_token_at(translation, at + 2));
        /* What is named through an alias of the namespace would go unchecked. */
        if (rp_is(rp_token_at(translation, at - 3), "namespace"))
            return check_thrust(translation, token);
    }
    if (!rp_is_any(token, SPACES " cutlass") || rp_is(rp_token_at(translation, at - 1), "::"))
        return NULL;
    while (rp_is(rp_token_at(translation, at + 1), "::") &&
           (part == token || rp_is_any(part, "native headeronly cuda detail")))
        part = rp_token_at(translation, at += 2);
    if (part == token) return NULL;
    if (rp_is(token, "cutlass"))
        return rp_is_any(part, ARRAYS) ? NULL : rp_refuse(translation, part, "the CUTLASS library");
    if (rp_is_any(part, TORCH_NAMES) || !includes_torch(translation)) return NULL;
    return rp_refuse(translation, part, "a part of PyTorch");
}

const rp_family rp_framework_family = {NULL, 0, REFUSALS, RP_COUNT(REFUSALS), check};
