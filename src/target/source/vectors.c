/* `float4{1}` sets x alone on NVIDIA's platform, where vectors are plain structs, and all four on
 * AMD's, where they have constructors. HIP source may be meant for either. */
#include "target/source/translation.h"

#define AT(index) rp_token_at(translation, index)

static bool names_vector(const rp_token *token)
{
    if (token->dropped || token->kind != RP_TOKEN_NAME) return false;
    const char *name = token->word->text + (*token->word->text == 'u');
    return !token->word->for_device &&
           rp_is_listed(
               name, "char2 char3 char4 short2 short3 short4 int2 int3 int4 long2 long3 long4 "
                     "longlong2 longlong3 longlong4 float2 float3 float4 double2 double3 double4");
}

/* The bracket of `float4 name(`, `float4{` and the like; else 0. */
static size_t initialiser(const rp_translation *translation, size_t type)
{
    size_t open = type + 1 + (AT(type + 1)->kind == RP_TOKEN_NAME);
    bool is_result_type = rp_is(AT(type - 1), "->");
    return !is_result_type && rp_is_any(AT(open), "( {") && AT(open)->partner > open + 1 ? open : 0;
}

static bool has_one_value(const rp_translation *translation, size_t open)
{
    for (size_t at = open + 1; at + 1 < AT(open)->partner; at++) {
        if (rp_is(AT(at), ",")) return false;
        if (rp_opens(AT(at))) at = RP_MAX(at, AT(at)->partner);
    }
    return true;
}

/* A name might be the type of a parameter. */
static bool starts_with_number(const rp_translation *translation, size_t open)
{
    return AT(open + 1)->kind == RP_TOKEN_NUMBER || rp_is_any(AT(open + 1), "- +");
}

/* Whether the source builds a vector in a way that only AMD's platform compiles. */
static bool calls_constructor(const rp_translation *translation)
{
    for (size_t at = 0; at < translation->tokens.count; at++) {
        size_t open = names_vector(AT(at)) ? initialiser(translation, at) : 0;
        if (!open || !rp_is(AT(open), "(")) continue;
        if (starts_with_number(translation, open) ||
            (open == at + 1 && !has_one_value(translation, open) && !rp_is(AT(at - 1), "<")))
            return true;
    }
    return false;
}

rp_error *rp_choose_vectors(const rp_translation *translation, const char **out_definition)
{
    bool for_amd =
        translation->is_hip && (translation->unit->wave == 64 || calls_constructor(translation));
    *out_definition = for_amd ? "#define RP_HIP_CONSTRUCTORS 1\n" : "";
    for (size_t at = 0; translation->is_hip && at < translation->tokens.count; at++) {
        size_t open = names_vector(AT(at)) ? initialiser(translation, at) : 0;
        if (!open || !rp_is(AT(open), "{") || !has_one_value(translation, open)) continue;
        bool is_zero =
            AT(open)->partner == open + 2 && rp_is_any(AT(open + 1), "0 0u 0. 0.f 0.0 0.0f");
        if (rp_is_any(AT(open + 1), "make_*")) continue;
        /* The type of threadIdx is a plain struct in any case. */
        if (is_zero || (for_amd && !rp_is(AT(at), "uint3"))) continue;
        return rp_fail(RP_DECLINED,
                       "%s:%u: %s from one value in braces has it in every element on AMD's GPUs, "
                       "but only in x on NVIDIA's; make_%s means the same on both",
                       AT(at)->file, AT(at)->line, AT(at)->word->text, AT(at)->word->text);
    }
    return NULL;
}
