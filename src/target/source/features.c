/* What the kept code asks of the vendors' headers. It goes by the names in use and not by the
 * #include lines, so that either vendor's spelling works and an unused header costs nothing. */
#include "target/source/translation.h"

#include "base/text.h"
#include "target/source/preprocess/macro.h"

#include <stdlib.h>

#define HALF_NAMES                                                                                 \
    "*_FP16 half half2 __half* *2half_r* __float2half* __floats2half* __double2half *_as_half"
#define BFLOAT_NAMES "*_BF16 *_bfloat16* *2bfloat16* __bfloat16*"
#define COMPLEX_NAMES                                                                              \
    "cuComplex cuFloatComplex cuDoubleComplex hipComplex hipFloatComplex hipDoubleComplex "        \
    "make_cuComplex make_cuFloatComplex make_cuDoubleComplex make_hipComplex "                     \
    "make_hipFloatComplex make_hipDoubleComplex cuCreal* cuCimag* cuConj* cuCadd* cuCsub* "        \
    "cuCmul* cuCdiv* cuCabs* cuCfma* hipCreal* hipCimag* hipConj* hipCadd* hipCsub* hipCmul* "     \
    "hipCdiv* hipCabs* hipCsqabs* hipCfma*"
#define GROUP_NAMES                                                                                \
    "this_thread_block thread_block thread_block_tile thread_group tiled_partition this_grid "     \
    "grid_group coalesced_group coalesced_threads"
#define VECTOR_NAMES                                                                               \
    "*char2 *char3 *char4 *short2 *short3 *short4 *int2 *int3 *int4 *long2 *long3 *long4 "         \
    "*float2 *float3 *float4 *double2 *double3 *double4 *Complex"
#define CUB_NAMES                                                                                  \
    "BlockReduce BlockScan BlockLoad BlockStore BlockRadixSort BlockExchange BlockHistogram "      \
    "BlockMergeSort BlockDiscontinuity WarpReduce WarpScan"
#define CUB_REDUCTIONS "BlockReduce* WarpReduce BLOCK_REDUCE_* Sum Max Min"
#define RANDOM_NAMES "curand curand_* curandState* hiprand hiprand_* hiprandState* rocrand*"
#define INTEGER_NAMES                                                                              \
    "__vabs* __vneg* __vadd* __vsub* __vhadd* __vavg* __vmin* __vmax* __vcmp* __vset* __vsad* "    \
    "__vimin* __vimax* __viadd* __vibm* __dp4a __dp2a_* __fns __sad"
#define DIRECTED "*_rz *_ru *_rd"

/* Headers for the host, NVRTC and hiprtc, in the order in which they must come. */
static const struct {
    const char *names, *headers[3];
} FEATURES[] = {
    {"std", {NULL, "reprise/rtc/standard.h", "reprise/rtc/standard.h"}},
    {"std", {"limits"}},
    {"std", {"cstdint"}},
    {"std", {"cstddef"}},
    {"std", {"utility"}},
    {"std", {"cstring"}},
    {"std", {"cstdio"}},
    {"array", {"array"}},
    {"tuple make_tuple tie", {"tuple", "reprise/nvrtc/tuple.h"}},
    {"complex", {"complex", "reprise/nvrtc/standard_complex.h"}},
    {"min max clamp", {"algorithm"}},
    {"plus minus multiplies divides less greater less_equal greater_equal equal_to bit_and bit_or "
     "bit_xor logical_and logical_or",
     {"functional"}},
    {VECTOR_NAMES, {NULL, "reprise/nvrtc/vectors.h"}},
    {INTEGER_NAMES, {NULL, NULL, "reprise/hiprtc/integers.h"}},
    {DIRECTED " *_rn __saturatef", {NULL, NULL, "reprise/hiprtc/rounding.h"}},
    {HALF_NAMES, {"reprise/host/language/half.h", "reprise/nvrtc/half.h", "reprise/hiprtc/half.h"}},
    {BFLOAT_NAMES,
     {"reprise/host/language/bfloat16.h", "reprise/nvrtc/bfloat16.h", "reprise/hiprtc/bfloat16.h"}},
    {"cooperative_groups",
     {"reprise/host/language/cooperative_groups.h", "reprise/nvrtc/cooperative_groups.h",
      "reprise/hiprtc/cooperative_groups.h"}},
    {COMPLEX_NAMES,
     {"reprise/host/language/complex.h", "reprise/rtc/complex.h", "reprise/rtc/complex.h"}},
    {"CUDART_* HIP_PI* HIP_INF* HIP_NAN* HIP_SQRT_* HIP_L2* HIP_LG* HIP_LN* HIP_MAX_NORMAL_F",
     {"reprise/host/language/math_constants.h", "reprise/host/language/math_constants.h",
      "reprise/host/language/math_constants.h"}},
    {"wmma", {NULL, "mma.h"}},
    {"cub hipcub", {"reprise/reductions.h", "reprise/nvrtc/cub.h", "reprise/reductions.h"}},
    {RP_LIBRARY_TYPES " rp_host_handle",
     {"reprise/library_types.h", "reprise/library_types.h", "reprise/library_types.h"}},
    {RANDOM_NAMES, {NULL, "curand_kernel.h"}},
    {"__nv_fp8*", {NULL, "cuda_fp8.h"}},
    {"__pipeline_*", {NULL, "cuda_pipeline.h"}},
};

enum {
    HOST = 1 << RP_DIALECT_HOST,
    NVRTC = 1 << RP_DIALECT_NVRTC,
    HIPRTC = 1 << RP_DIALECT_HIPRTC
};

static const struct {
    const char *names, *followers, *what;
    unsigned dialects;
} REFUSALS[] = {
    {"tex1D* tex2D* tex3D* texCubemap*", "( <", "a texture", HOST},
    {"surf1D* surf2D* surf3D* surfCubemap*", "( <", "a surface", HOST},
    {"wmma nvcuda", ":: ;", "matrix instructions", HOST | HIPRTC},
    {"rocwmma", ":: ;", "matrix instructions", HOST | NVRTC | HIPRTC},
    {"__builtin_amdgcn_mfma* __builtin_amdgcn_wmma* __builtin_amdgcn_smfmac*", "(",
     "matrix instructions", HOST | NVRTC},
    {"__builtin_amdgcn_*", "(", "an AMD built-in function", HOST | NVRTC},
    {"cudaLaunchDevice* cudaGetParameterBuffer* cudaDeviceSynchronize cudaStreamCreateWithFlags "
     "cudaGraphLaunch cudaGraphSetConditional hipLaunchKernelGGL",
     "(", "device-side launch", HOST | NVRTC | HIPRTC},
    {"thrust rocprim cutlass cute", ":: ;", "a library of device code", HOST | NVRTC | HIPRTC},
    {"curand curand_* curandState*", NULL, "the cuRAND library", HOST | HIPRTC},
    {"hiprand hiprand_* hiprandState* rocrand*", NULL, "the rocRAND library",
     HOST | NVRTC | HIPRTC},
    {"cuda", "::", "the libcu++ library", HOST | HIPRTC},
    /* Other compilers ignore the attribute, and would take the vector for a scalar. */
    {"ext_vector_type __ext_vector_type__", "(", "Clang's own vector types", HOST | NVRTC},
    {"__hip_atomic_*", "(", "an AMD built-in function", HOST | NVRTC},
    {"__nv_atomic_*", "(", "an NVIDIA built-in function", HOST | HIPRTC},
    {"__pipeline_*", "(", "asynchronous copies", HOST | HIPRTC},
    {"__nv_fp8*", NULL, "8-bit floating point", HOST | HIPRTC},
    {"__hip_fp8*", NULL, "8-bit floating point", HOST | NVRTC},
};

static bool uses(const rp_translation *translation, const char *names)
{
    RP_EACH (word, translation->words.all)
        if ((*word)->reached && !(*word)->for_device && rp_is_listed((*word)->text, names))
            return true;
    return false;
}

static bool uses_standard(const rp_translation *translation, const char *names)
{
    RP_EACH (word, translation->words.all)
        if ((*word)->reached && rp_is_listed((*word)->text, names)) return true;
    return false;
}

bool rp_uses_library(const rp_translation *translation, const char *name)
{
    if (rp_is_listed(name, "cooperative_groups")) return uses(translation, GROUP_NAMES);
    if (rp_is_listed(name, "nvcuda wmma rocwmma")) return uses(translation, "mma_sync");
    if (rp_is_listed(name, "cub hipcub")) return uses(translation, CUB_NAMES);
    return rp_is_listed(name, "std");
}

static rp_error *refuse(const rp_translation *translation, const rp_token *token, const char *what)
{
    static const char *const whom[] = {"the host cannot run", "NVRTC cannot compile",
                                       "hiprtc cannot compile"};
    return rp_fail(RP_DECLINED, "%s:%u: the kernel uses %s (%s), which %s", token->file,
                   token->line, what, token->word->text, whom[translation->dialect]);
}

/* PTX has a dot in nearly every instruction, and AMD's assembly in none. */
static bool is_ptx(const rp_translation *translation, size_t at)
{
    const rp_token *text = rp_token_at(translation, at + 2);
    if (text->kind != RP_TOKEN_LITERAL) text = rp_token_at(translation, at + 3);
    return text->kind == RP_TOKEN_LITERAL &&
           rp_is_any(text, "*.u32* *.s32* *.b32* *.f32* *.u64* *.b64* *.f64* *.sync*");
}

static long value_of(const rp_translation *translation, const char *name)
{
    const rp_word *word = rp_word_find(&translation->words, name, strlen(name));
    const rp_macro *macro = word ? word->macro : NULL;
    return macro && macro->body < macro->end ? strtol(macro->body->word->text, NULL, 10) : 0;
}

/* What AMD lacks of an intrinsic that names a direction of rounding; else NULL. */
static const char *lacking_direction(const rp_translation *translation, const rp_token *token)
{
    if (rp_is_any(token, "__fdiv_* __ddiv_* __frcp_* __drcp_* __fsqrt_* __dsqrt_*"))
        return "a directed division or square root";
    long release = 100 * value_of(translation, "HIP_VERSION_MAJOR") +
                   value_of(translation, "HIP_VERSION_MINOR");
    if (release >= 604) return NULL;
    if (rp_is_any(token, "__fadd_* __fsub_* __fmul_* __fmaf_* __dadd_* __dsub_* __dmul_* __fma_*"))
        return "directed arithmetic from ROCm 6.4";
    /* HIP 5 has these names, but rounds to nearest. */
    bool rounds_wrongly = release < 600 && translation->only_cuda &&
                          rp_is_any(token, "*2float_r* *2double_r* __float2half_r*");
    return rounds_wrongly ? "a directed conversion from ROCm 6" : NULL;
}

static rp_error *check_token(const rp_translation *translation, size_t at)
{
    const rp_token *token = rp_token_at(translation, at), *next = rp_token_at(translation, at + 1);
    if (token->dropped || token->replacement) return NULL;
    if (rp_is(token, "<<<") && !rp_is(rp_token_at(translation, at - 1), "operator"))
        return refuse(translation, token, "device-side launch");
    if (token->kind != RP_TOKEN_NAME || !token->word->reached || token->word->for_device)
        return NULL;
    if (token->word->is_namespace || rp_is_any(rp_token_at(translation, at - 1), ". ->"))
        return NULL;
    const rp_token *part = rp_is_any(token, "cub hipcub") && rp_is(next, "::")
                               ? rp_token_at(translation, at + 2)
                               : token;
    bool of_cub = part != token || (rp_is(next, "<") && rp_is_any(token, CUB_NAMES) &&
                                    uses(translation, "cub hipcub"));
    if (of_cub && translation->dialect != RP_DIALECT_NVRTC && !rp_is_any(part, CUB_REDUCTIONS))
        return refuse(translation, part, "the CUB library");
    if (translation->dialect == RP_DIALECT_HIPRTC && rp_is_any(token, RP_ASSEMBLY_WORDS) &&
        is_ptx(translation, at))
        return refuse(translation, token, "inline PTX assembly");
    if (translation->dialect == RP_DIALECT_HIPRTC && rp_is_any(token, DIRECTED)) {
        const char *lacking = lacking_direction(translation, token);
        if (lacking) return refuse(translation, token, lacking);
    }
    for (size_t i = 0; i < RP_COUNT(REFUSALS); i++)
        if (REFUSALS[i].dialects & (1U << translation->dialect) &&
            rp_is_any(token, REFUSALS[i].names) &&
            (!REFUSALS[i].followers || rp_is_any(next, REFUSALS[i].followers)))
            return refuse(translation, token, REFUSALS[i].what);
    return NULL;
}

/* libcu++ has too many parts to list, so these come as the user named them. */
static void add_cuda_library(FILE *out, const rp_translation *translation)
{
    RP_EACH (name, translation->outside_headers)
        if (rp_starts_with(*name, "cuda/") &&
            !(*name)[strspn(*name, "abcdefghijklmnopqrstuvwxyz_/")])
            fprintf(out, "#include <%s>\n", *name);
}

rp_error *rp_find_features(rp_translation *translation, const char **out_includes)
{
    for (size_t at = 0; at < translation->tokens.count; at++)
        RP_TRY(check_token(translation, at));
    rp_text_builder builder;
    FILE *out = rp_text_begin(&builder);
    for (size_t i = 0; i < RP_COUNT(FEATURES); i++) {
        const char *header = FEATURES[i].headers[translation->dialect];
        const char *names = FEATURES[i].names, *on_host = FEATURES[i].headers[RP_DIALECT_HOST];
        bool is_standard = on_host && !strchr(on_host, '/');
        if (header && (is_standard ? uses(translation, "std") && uses_standard(translation, names)
                                   : uses(translation, names)))
            fprintf(out, "#include <%s>\n", header);
    }
    if (translation->dialect == RP_DIALECT_NVRTC && uses(translation, "cuda"))
        add_cuda_library(out, translation);
    *out_includes = rp_text_end(translation->arena, &builder);
    return NULL;
}
