/* Inline PTX, asynchronous copies, and atomics that name their scope and order. */
#include "target/source/features/instructions.h"

#include "base/text.h"
#include "target/source/assembly.h"
#include "target/source/features/family.h"

#define AT(index) rp_token_at(translation, index)

/* A name of libcu++ is listed here as "cuda::NAME", whether or not it is in cuda::std. */
#define ATOMIC_NAMES                                                                               \
    "cuda::atomic cuda::atomic_ref cuda::atomic_thread_fence cuda::atomic_signal_fence "           \
    "cuda::atomic_bool cuda::atomic_int cuda::atomic_uint cuda::memory_order* cuda::thread_scope*"
#define SEMAPHORE_NAMES "cuda::counting_semaphore cuda::binary_semaphore"
#define FUNCTOR_NAMES "cuda::maximum cuda::minimum"
#define DIVISION_NAMES "cuda::ceil_div cuda::round_up cuda::round_down"
#define BUILT_INS "rp__hip_atomic rp__nv_atomic rp__scoped_atomic rp__atomic"

static const rp_feature FEATURES[] = {
    {BUILT_INS " " ATOMIC_NAMES " " SEMAPHORE_NAMES,
     {"reprise/host/language/scoped_atomics.h", "reprise/nvrtc/scoped_atomics.h",
      "reprise/hiprtc/scoped_atomics.h"}},
    {BUILT_INS,
     {"reprise/scoped/built_ins.h", "reprise/scoped/built_ins.h", "reprise/scoped/built_ins.h"}},
    {ATOMIC_NAMES " " SEMAPHORE_NAMES, {"reprise/libcu/atomic.h", NULL, "reprise/libcu/atomic.h"}},
    {SEMAPHORE_NAMES, {NULL, "cuda/semaphore"}},
    {FUNCTOR_NAMES " " DIVISION_NAMES, {NULL, NULL, "reprise/hiprtc/numbers.h"}},
    {FUNCTOR_NAMES,
     {"reprise/libcu/functional.h", "cuda/functional", "reprise/libcu/functional.h"}},
    {DIVISION_NAMES, {"reprise/libcu/functional.h", "cuda/cmath", "reprise/libcu/functional.h"}},
    {"__pipeline_*", {NULL, "cuda_pipeline.h"}},
};

static const rp_refusal REFUSALS[] = {
    {"__hip_atomic_*", "(", "an AMD built-in function", HOST | NVRTC},
    {"__nv_atomic_*", "(", "an NVIDIA built-in function", HOST | HIPRTC},
    {"__scoped_atomic_*", "(", "a built-in function of Clang", HOST | NVRTC},
    {"__pipeline_*", "(", "asynchronous copies", HOST | HIPRTC},
};

#define OWN_NAMES ATOMIC_NAMES " " SEMAPHORE_NAMES " " FUNCTOR_NAMES " " DIVISION_NAMES
/* Of cuda::std: those that are their namesakes in cuda, and those that no std here has. */
#define STANDARD_NAMESAKES "atomic* memory_order*"
#define LACKING_STANDARD                                                                           \
    "barrier latch *_semaphore span mdspan *extents layout_* optional nullopt variant expected "   \
    "bitset chrono inplace_vector"

#define UPDATES "fetch_add fetch_sub fetch_and fetch_or fetch_xor fetch_min fetch_max"
#define AS_IN_GCC                                                                                  \
    UPDATES " load load_n store store_n exchange exchange_n compare_exchange compare_exchange_n "  \
            "thread_fence add_fetch sub_fetch and_fetch or_fetch xor_fetch"

/* Those of kernels/scoped/built_ins.h, and the compilers that get them from there. */
static const struct {
    const char *prefix, *operations;
    unsigned dialects;
} BUILT_IN_FAMILIES[] = {
    {"__hip_atomic", UPDATES " load store exchange compare_exchange_strong compare_exchange_weak",
     HOST | NVRTC | HIPRTC},
    {"__nv_atomic", AS_IN_GCC " add sub and or xor min max", HOST | HIPRTC},
    {"__scoped_atomic", AS_IN_GCC, HOST | NVRTC | HIPRTC},
    {"__atomic", AS_IN_GCC, HOST | NVRTC},
};

/* Each list counts up from `first`. */
static const struct {
    const char *prefix, *names;
    size_t first;
} CONSTANTS[] = {
    {"__ATOMIC_", "RELAXED CONSUME ACQUIRE RELEASE ACQ_REL SEQ_CST", 0},
    {"__NV_ATOMIC_", "RELAXED CONSUME ACQUIRE RELEASE ACQ_REL SEQ_CST", 0},
    {"__NV_THREAD_SCOPE_", "THREAD BLOCK CLUSTER DEVICE SYSTEM", 0},
    {"__HIP_MEMORY_SCOPE_", "SINGLETHREAD WAVEFRONT WORKGROUP AGENT SYSTEM", 1},
    {"__MEMORY_SCOPE_", "SYSTEM DEVICE WRKGRP WVFRNT SINGLE", 0},
};

void rp_note_feature(rp_translation *translation, const char *name)
{
    rp_word_of(&translation->words, name, strlen(name))->reached = true;
}

static void rewrite_built_in(rp_translation *translation, size_t at)
{
    const char *name = AT(at)->word->text;
    for (size_t i = 0; i < RP_COUNT(BUILT_IN_FAMILIES); i++) {
        const char *prefix = BUILT_IN_FAMILIES[i].prefix;
        if (!(BUILT_IN_FAMILIES[i].dialects & 1U << translation->dialect) ||
            !rp_starts_with(name, prefix) || name[strlen(prefix)] != '_' ||
            !rp_is_listed(name + strlen(prefix) + 1, BUILT_IN_FAMILIES[i].operations))
            continue;
        rp_replace(translation, at, at, rp_format(translation->arena, "rp%s", name));
        rp_note_feature(translation, rp_format(translation->arena, "rp%s", prefix));
    }
    for (size_t i = 0; i < RP_COUNT(CONSTANTS); i++) {
        if (!rp_starts_with(name, CONSTANTS[i].prefix)) continue;
        rp_strings names = rp_split(translation->arena, CONSTANTS[i].names, " ");
        size_t index = rp_strings_find(names, name + strlen(CONSTANTS[i].prefix));
        if (index < names.count)
            rp_replace(translation, at, at,
                       rp_format(translation->arena, "%zu", CONSTANTS[i].first + index));
    }
}

/* Whether this is the "cuda" of "cuda::", and not that of "at::cuda::". */
static bool starts_library_name(const rp_translation *translation, size_t at)
{
    if (!rp_is(AT(at), "cuda") || !rp_is(AT(at + 1), "::")) return false;
    return !rp_is(AT(at - 1), "::") ||
           !(AT(at - 2)->word->is_namespace || rp_is_any(AT(at - 2), "at c10 torch"));
}

static bool is_own(const char *name)
{
    RP_SCRATCH(scratch);
    return rp_is_listed(rp_format(scratch, "cuda::%s", name), OWN_NAMES);
}

static void rewrite_library_name(rp_translation *translation, size_t at)
{
    bool is_standard = rp_is(AT(at + 2), "std") && rp_is(AT(at + 3), "::");
    const rp_token *name = AT(at + (is_standard ? 4 : 2));
    if (name->word->for_device && AT(at)->word->is_namespace) return;
    if (is_standard && !rp_is_any(name, STANDARD_NAMESAKES " " LACKING_STANDARD)) return;
    rp_note_feature(translation, rp_format(translation->arena, "cuda::%s", name->word->text));
    if (!is_standard || translation->dialect == RP_DIALECT_NVRTC) return;
    /* One that is lacking stays as it is, to be refused. */
    if (rp_is_any(name, STANDARD_NAMESAKES) && is_own(name->word->text))
        rp_replace(translation, at + 2, at + 3, "");
    else
        rp_replace(translation, at + 2, at + 2, "std");
}

void rp_rewrite_instructions(rp_translation *translation)
{
    for (size_t at = 0; at < translation->tokens.count; at++) {
        const rp_token *token = AT(at);
        if (token->dropped || token->replacement || token->kind != RP_TOKEN_NAME) continue;
        if (starts_library_name(translation, at)) rewrite_library_name(translation, at);
        if (rp_starts_with(token->word->text, "__") && !token->word->for_device)
            rewrite_built_in(translation, at);
        if (translation->dialect == RP_DIALECT_HOST && rp_is_any(token, RP_ASSEMBLY_WORDS))
            rp_rewrite_assembly(translation, at);
    }
}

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
    const rp_token *token = AT(at);
    if (translation->dialect == RP_DIALECT_NVRTC) return NULL;
    if (rp_is_any(token, RP_ASSEMBLY_WORDS) && is_ptx(translation, at))
        return rp_refuse(translation, token, "inline PTX assembly");
    if (!starts_library_name(translation, at)) return NULL;
    bool is_standard = rp_is(AT(at + 2), "std");
    const rp_token *name = AT(at + (is_standard ? 4 : 2));
    if (is_standard ? rp_same_text(AT(at + 2)->replacement, "") : is_own(name->word->text))
        return NULL;
    return rp_refuse(translation, name, "the libcu++ library");
}

const rp_family rp_instruction_family = {FEATURES, RP_COUNT(FEATURES), REFUSALS, RP_COUNT(REFUSALS),
                                         check};
