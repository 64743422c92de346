/* Inline PTX, asynchronous copies, and atomics that name their scope and order. */
#include "target/source/features/instructions.h"

#include "base/text.h"
#include "target/source/assembly.h"
#include "target/source/features/family.h"
#include "target/source/llvm_intrinsics.h"

#define AT(index) rp_token_at(translation, index)

enum { MAX_PTX_OF_MODULE = 2 << 20 };

/* A name of libcu++ is listed here as "cuda::NAME", whether or not it is in cuda::std. */
#define ATOMIC_NAMES                                                                               \
    "cuda::atomic cuda::atomic_ref cuda::atomic_thread_fence cuda::atomic_signal_fence "           \
    "cuda::atomic_bool cuda::atomic_int cuda::atomic_uint cuda::memory_order* cuda::thread_scope*"
#define SEMAPHORE_NAMES "cuda::counting_semaphore cuda::binary_semaphore"
#define FUNCTOR_NAMES "cuda::maximum cuda::minimum"
#define DIVISION_NAMES "cuda::ceil_div cuda::round_up cuda::round_down"
#define PIPELINE_NAMES                                                                             \
    "cuda::memcpy_async cuda::pipeline cuda::make_pipeline cuda::pipeline_role "                   \
    "cuda::pipeline_consumer_wait_prior cuda::aligned_size_t cuda::async_contract_fulfillment"
#define BARRIER_NAMES "cuda::barrier cuda::pipeline_shared_state cuda::pipeline_producer_commit"
#define BUILT_INS "rp__hip_atomic rp__nv_atomic rp__scoped_atomic rp__atomic"
#define CONVERSIONS                                                                                \
    "__cvta_generic_to_shared __cvta_shared_to_generic __cvta_generic_to_global "                  \
    "__cvta_global_to_generic __isShared"
#define PRIMITIVES "__pipeline_memcpy_async __pipeline_commit __pipeline_wait_prior"
#define BARRIER_PRIMITIVES "__mbarrier_* __pipeline_arrive_on"
/* The groups of ptx/forms.c that need memory.h. */
#define PTX_MEMORY "ptx::memory ptx::copies ptx::barriers ptx::warps"
#define COPIES PRIMITIVES " " PIPELINE_NAMES " " BARRIER_NAMES " ptx::copies"

/* For the compilers that have no such thing. */
#define PORTABLE(header)                                                                           \
    {                                                                                              \
        "reprise/" header, NULL, "reprise/" header                                                 \
    }
#define EACH_ITS_OWN(header)                                                                       \
    {                                                                                              \
        "reprise/host/language/" header, NULL, "reprise/hiprtc/" header                            \
    }

static const rp_feature FEATURES[] = {
    {FUNCTOR_NAMES " " DIVISION_NAMES " ptx::*", {NULL, NULL, "reprise/hiprtc/numbers.h"}},
    {BUILT_INS " " ATOMIC_NAMES " " SEMAPHORE_NAMES " " PIPELINE_NAMES " " BARRIER_NAMES
               " " PTX_MEMORY,
     EACH_ITS_OWN("scoped_atomics.h")},
    {BUILT_INS, {NULL, "reprise/nvrtc/scoped_atomics.h"}},
    {BUILT_INS,
     {"reprise/scoped/built_ins.h", "reprise/scoped/built_ins.h", "reprise/scoped/built_ins.h"}},
    {ATOMIC_NAMES, {"reprise/libcu/atomic.h", "cuda/atomic", "reprise/libcu/atomic.h"}},
    {SEMAPHORE_NAMES, {"reprise/libcu/atomic.h", "cuda/semaphore", "reprise/libcu/atomic.h"}},
    {FUNCTOR_NAMES,
     {"reprise/libcu/functional.h", "cuda/functional", "reprise/libcu/functional.h"}},
    {DIVISION_NAMES, {"reprise/libcu/functional.h", "cuda/cmath", "reprise/libcu/functional.h"}},
    {CONVERSIONS " " PTX_MEMORY, EACH_ITS_OWN("addresses.h")},
    {CONVERSIONS, PORTABLE("ptx/address_spaces.h")},
    {COPIES, EACH_ITS_OWN("async_copies.h")},
    {COPIES, PORTABLE("ptx/copies.h")},
    {"__pipeline_*", {NULL, "cuda_pipeline.h"}},
    {BARRIER_PRIMITIVES, {"reprise/host/language/phases.h", "cuda_awbarrier_primitives.h"}},
    {PIPELINE_NAMES, {"reprise/libcu/pipeline.h", "cuda/pipeline", "reprise/libcu/pipeline.h"}},
    {BARRIER_NAMES, {"reprise/libcu/barrier.h", "cuda/pipeline"}},
    {"ptx::floats " PTX_MEMORY,
     {"reprise/host/language/narrow.h", NULL, "reprise/hiprtc/narrow.h"}},
    {"ptx::integers", PORTABLE("ptx/integers.h")},
    {"ptx::floats", PORTABLE("ptx/floats.h")},
    {PTX_MEMORY, PORTABLE("ptx/memory.h")},
    {"ptx::barriers", {"reprise/ptx/barriers.h"}},
    {"ptx::warps", {"reprise/ptx/warps.h"}},
};

static const rp_refusal REFUSALS[] = {
    {"__hip_atomic_*", "(", "an AMD built-in function", HOST | NVRTC},
    {"__nv_atomic_* __mbarrier_token_pending_count __cvta_generic_to_constant "
     "__cvta_generic_to_local __cvta_generic_to_grid_constant __cvta_constant_to_generic "
     "__cvta_local_to_generic __isGlobal __isLocal __isConstant __isGridConstant",
     "(", "an NVIDIA built-in function", HOST | HIPRTC},
    {"__scoped_atomic_*", "(", "a built-in function of Clang", HOST | NVRTC},
    /* The lanes of AMD's waves cannot wait for each other. */
    {BARRIER_PRIMITIVES, NULL, "a barrier with phases", HIPRTC},
};

#define OWN_NAMES                                                                                  \
    ATOMIC_NAMES " " SEMAPHORE_NAMES " " FUNCTOR_NAMES " " DIVISION_NAMES " " PIPELINE_NAMES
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

/* Asks for the headers that FEATURES lists under this name. */
static void note_feature(rp_translation *translation, const char *name)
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
        note_feature(translation, rp_format(translation->arena, "rp%s", prefix));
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

static bool is_own(const rp_translation *translation, const rp_word *name)
{
    RP_SCRATCH(scratch);
    const char *whole = rp_format(scratch, "cuda::%s", name->text);
    return rp_is_listed(whole, OWN_NAMES) ||
           (translation->dialect != RP_DIALECT_HIPRTC && rp_is_listed(whole, BARRIER_NAMES));
}

static void rewrite_library_name(rp_translation *translation, size_t at)
{
    bool is_standard = rp_is(AT(at + 2), "std") && rp_is(AT(at + 3), "::");
    const rp_token *name = AT(at + (is_standard ? 4 : 2));
    if (name->word->for_device && AT(at)->word->is_namespace) return;
    if (is_standard && !rp_is_any(name, STANDARD_NAMESAKES " " LACKING_STANDARD)) return;
    note_feature(translation, rp_format(translation->arena, "cuda::%s", name->word->text));
    if (!is_standard || translation->dialect == RP_DIALECT_NVRTC) return;
    /* One that is lacking stays as it is, to be refused. */
    if (rp_is_any(name, STANDARD_NAMESAKES) && is_own(translation, name->word))
        rp_replace(translation, at + 2, at + 3, "");
    else
        rp_replace(translation, at + 2, at + 2, "std");
}

/* After "using namespace cuda;", its names stand alone. False if the kept code has none. */
static bool note_unqualified_names(rp_translation *translation)
{
    bool found = false;
    for (size_t i = 0, count = translation->words.all.count; i < count; i++) {
        const rp_word *word = translation->words.all.items[i];
        if (!word->reached || word->for_device || !is_own(translation, word)) continue;
        note_feature(translation, rp_format(translation->arena, "cuda::%s", word->text));
        found = true;
    }
    return found;
}

/* One at file scope was dropped, as for any namespace that is not the user's. */
static void keep_directives(rp_translation *translation)
{
    bool has_looked = false, is_needed = false;
    for (size_t at = 0; at < translation->tokens.count; at++) {
        if (!rp_is(AT(at), "using") || !rp_is(AT(at + 1), "namespace") ||
            !rp_is(AT(at + 2), "cuda") || !rp_is(AT(at + 3), ";") ||
            (AT(at)->dropped && AT(at)->partner != UINT32_MAX))
            continue;
        if (!has_looked) is_needed = note_unqualified_names(translation);
        has_looked = true;
        for (size_t i = at; is_needed && i <= at + 3; i++)
            translation->tokens.items[i].dropped = false;
    }
}

void rp_rewrite_instructions(rp_translation *translation)
{
    keep_directives(translation);
    RP_EACH (declaration, translation->declarations)
        if (rp_rewrite_intrinsic(translation, *declaration))
            note_feature(translation, "amd::intrinsics");
    size_t budget = MAX_PTX_OF_MODULE;
    for (size_t at = 0; at < translation->tokens.count; at++) {
        const rp_token *token = AT(at);
        if (token->dropped || token->replacement || token->kind != RP_TOKEN_NAME) continue;
        if (starts_library_name(translation, at)) rewrite_library_name(translation, at);
        if (rp_starts_with(token->word->text, "__") && !token->word->for_device)
            rewrite_built_in(translation, at);
        if (translation->dialect == RP_DIALECT_NVRTC || !rp_is_any(token, RP_ASSEMBLY_WORDS))
            continue;
        rp_strings features = rp_rewrite_assembly(translation, at, &budget);
        RP_EACH (feature, features)
            note_feature(translation, *feature);
    }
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
    if (rp_is_any(token, RP_ASSEMBLY_WORDS)) return rp_refuse_ptx(translation, at);
    if (!starts_library_name(translation, at)) return NULL;
    bool is_standard = rp_is(AT(at + 2), "std");
    const rp_token *name = AT(at + (is_standard ? 4 : 2));
    if (is_standard ? rp_same_text(AT(at + 2)->replacement, "") : is_own(translation, name->word))
        return NULL;
    return rp_refuse(translation, name, "the libcu++ library");
}

const rp_family rp_instruction_family = {FEATURES, RP_COUNT(FEATURES), REFUSALS, RP_COUNT(REFUSALS),
                                         check};
