/* Inline PTX, asynchronous copies, and atomics that name their scope and order. */
#include "target/source/features/family.h"

#include "base/text.h"

static const rp_feature FEATURES[] = {
    {"__pipeline_*", {NULL, "cuda_pipeline.h"}},
};

static const rp_refusal REFUSALS[] = {
    {"cuda", "::", "the libcu++ library", HOST | HIPRTC},
    {"__hip_atomic_*", "(", "an AMD built-in function", HOST | NVRTC},
    {"__nv_atomic_*", "(", "an NVIDIA built-in function", HOST | HIPRTC},
    {"__pipeline_*", "(", "asynchronous copies", HOST | HIPRTC},
};

/* PTX has a dot in nearly every instruction, and AMD's assembly in none. */
static bool is_ptx(const rp_translation *translation, size_t at)
{
    const rp_token *text = rp_token_at(translation, at + 2);
    if (text->kind != RP_TOKEN_LITERAL) text = rp_token_at(translation, at + 3);
    return text->kind == RP_TOKEN_LITERAL &&
           rp_is_any(text, "*.u32* *.s32* *.b32* *.f32* *.u64* *.b64* *.f64* *.sync*");
}

/* libcu++ has too many parts to list, so these come as the user named them. */
void rp_add_cuda_library(FILE *out, const rp_translation *translation)
{
    RP_EACH (name, translation->outside_headers)
        if (rp_starts_with(*name, "cuda/") &&
            !(*name)[strspn(*name, "abcdefghijklmnopqrstuvwxyz_/")])
            fprintf(out, "#include <%s>\n", *name);
}

static rp_error *check(const rp_translation *translation, size_t at)
{
    const rp_token *token = rp_token_at(translation, at);
    if (translation->dialect == RP_DIALECT_HIPRTC && rp_is_any(token, RP_ASSEMBLY_WORDS) &&
        is_ptx(translation, at))
        return rp_refuse(translation, token, "inline PTX assembly");
    return NULL;
}

const rp_family rp_instruction_family = {FEATURES, RP_COUNT(FEATURES), REFUSALS, RP_COUNT(REFUSALS),
                                         check};
