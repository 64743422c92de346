/* The device language itself: types, intrinsics and the standard library. */
#include "target/source/features/family.h"

#include "base/text.h"
#include "target/source/amd_assembly.h"
#include "target/source/extensions.h"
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
#define VECTOR_NAMES                                                                               \
    "*char2 *char3 *char4 *short2 *short3 *short4 *int2 *int3 *int4 *long2 *long3 *long4 "         \
    "*float2 *float3 *float4 *double2 *double3 *double4 *Complex"
#define RANDOM_NAMES "curand curand_* curandState* hiprand hiprand_* hiprandState* rocrand*"
#define CUDA_FP8_NAMES "__nv_fp8* __nv_cvt_* __nv_saturation_t __NV_E4M3 __NV_E5M2"
#define HIP_FP8_NAMES "__hip_fp8* __hip_cvt_* __hip_saturation_t __HIP_E4M3* __HIP_E5M2*"
#define FP8_NAMES CUDA_FP8_NAMES " " HIP_FP8_NAMES
#define FP6_NAMES "__nv_fp6* *_to_fp6 *_to_fp6x2 __nv_cvt_fp6*"
#define FP4_NAMES "__nv_fp4* *_to_fp4 *_to_fp4x2 __nv_cvt_fp4*"
/* Those of kernels/host/language/amd*.h, without their prefix. */
#define AMD_PREFIX "__builtin_amdgcn_"
#define AMD_ON_HOST                                                                                \
    "sched_barrier sched_group_barrier iglp_opt s_setprio s_waitcnt s_sleep s_barrier "            \
    "wave_barrier fence workitem_id_* workgroup_id_* workgroup_size_* grid_size_* wavefrontsize "  \
    "mbcnt_* "                                                                                     \
    "read_exec ballot_* readfirstlane readlane ds_bpermute mov_dpp update_dpp exp2f logf rcpf "    \
    "rsqf sqrtf fmed3f alignbit ubfe perm sdot4 make_buffer_rsrc raw_buffer_load_b* "              \
    "raw_buffer_store_b* raw_ptr_buffer_load_lds permlane16_swap permlane32_swap " AMD_MATRICES
#define AMD_MATRICES                                                                               \
    "mfma_f32_4x4x4f16 mfma_f32_16x16x16f16 mfma_f32_32x32x8f16 mfma_f32_4x4x4bf16_1k "            \
    "mfma_f32_16x16x16bf16_1k mfma_f32_32x32x8bf16_1k mfma_f32_16x16x32_* mfma_f32_32x32x16_* "    \
    "mfma_scale_f32_*"
#define ALL_AMD_MATRICES "__builtin_amdgcn_mfma* __builtin_amdgcn_wmma* __builtin_amdgcn_smfmac*"
#define OCML_ON_HOST                                                                               \
    "__ocml_fma_f32 __ocml_exp_f32 __ocml_exp2_f32 __ocml_log_f32 __ocml_log2_f32 "                \
    "__ocml_sqrt_f32 __ocml_rsqrt_f32 __ocml_tanh_f32"
#define CLANG_TEMPLATES "__make_integer_seq __type_pack_element"
#define DIRECTED "*_rz *_ru *_rd"

static const rp_feature FEATURES[] = {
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
    {"min max clamp min_element max_element", {"algorithm"}},
    {"gcd lcm", {"numeric"}},
    {"bit_cast", {"bit"}},
    {"plus minus multiplies divides less greater less_equal greater_equal equal_to bit_and bit_or "
     "bit_xor logical_and logical_or reference_wrapper",
     {"functional"}},
    {"__atomic_* __sync_* __c11_atomic_* _Atomic", {"reprise/host/language/built_in_atomics.h"}},
    {"new", {"reprise/host/language/new.h"}},
    {VECTOR_NAMES, {NULL, "reprise/nvrtc/vectors.h"}},
    {RP_CUDA_INTEGER_NAMES, {NULL, NULL, "reprise/hiprtc/integers.h"}},
    {DIRECTED " *_rn __saturatef", {NULL, NULL, "reprise/hiprtc/rounding.h"}},
    {HALF_NAMES " " FP8_NAMES,
     {"reprise/host/language/half.h", "reprise/nvrtc/half.h", "reprise/hiprtc/half.h"}},
    {BFLOAT_NAMES " " FP8_NAMES,
     {"reprise/host/language/bfloat16.h", "reprise/nvrtc/bfloat16.h", "reprise/hiprtc/bfloat16.h"}},
    {"cooperative_groups",
     {"reprise/host/language/cooperative_groups.h", "reprise/nvrtc/cooperative_groups.h",
      "reprise/hiprtc/cooperative_groups.h"}},
    {COMPLEX_NAMES,
     {"reprise/host/language/complex.h", "reprise/rtc/complex.h", "reprise/rtc/complex.h"}},
    {"CUDART_* HIP_PI* HIP_INF* HIP_NAN* HIP_SQRT_* HIP_L2* HIP_LG* HIP_LN* HIP_MAX_NORMAL_F",
     {"reprise/host/language/math_constants.h", "reprise/host/language/math_constants.h",
      "reprise/host/language/math_constants.h"}},
    {RP_LIBRARY_TYPES " rp_host_handle",
     {"reprise/library_types.h", "reprise/library_types.h", "reprise/library_types.h"}},
    {"cudaGridDependencySynchronize cudaTriggerProgrammaticLaunchCompletion",
     {"reprise/dependent_launch.h", "reprise/dependent_launch.h", "reprise/dependent_launch.h"}},
    {RANDOM_NAMES, {NULL, "curand_kernel.h"}},
    {CUDA_FP8_NAMES, {"reprise/fp8/cuda.h", "cuda_fp8.h", "reprise/fp8/cuda.h"}},
    {HIP_FP8_NAMES, {NULL, "reprise/nvrtc/numbers.h"}},
    {HIP_FP8_NAMES, {"reprise/fp8/hip.h", "reprise/fp8/hip.h", "reprise/fp8/hip.h"}},
    {FP6_NAMES, {NULL, "cuda_fp6.h"}},
    {FP4_NAMES, {NULL, "cuda_fp4.h"}},
    {AMD_PREFIX "* __ocml_*", {"reprise/host/language/amd.h"}},
    {"__amdgpu_buffer_rsrc_t *_make_buffer_rsrc", {"reprise/host/language/amd_buffers.h"}},
    {AMD_PREFIX "raw_ptr_buffer_load_lds", {"reprise/host/language/amd_lds.h"}},
    {"amd::instructions", {"reprise/host/language/amd_instructions.h"}},
    {"amd::intrinsics", {"reprise/host/language/amd_intrinsics.h"}},
    {"*_permlane16_swap *_permlane32_swap", {"reprise/host/language/amd_swaps.h"}},
    {AMD_PREFIX "mfma*", {"reprise/host/language/amd_matrices.h"}},
    {RP_VECTOR_ATTRIBUTES, {NULL, "reprise/nvrtc/numbers.h"}},
    {RP_VECTOR_ATTRIBUTES, {"reprise/clang/vectors.h", "reprise/clang/vectors.h"}},
    {RP_SIZE_ATTRIBUTES, {"reprise/clang/sized_vectors.h"}},
    {RP_CLANG_SCALARS, {"reprise/clang/scalars.h"}},
    {CLANG_TEMPLATES, {"reprise/clang/templates.h"}},
};

static const rp_refusal REFUSALS[] = {
    {"tex1D* tex2D* tex3D* texCubemap*", "( <", "a texture", HOST},
    {"surf1D* surf2D* surf3D* surfCubemap*", "( <", "a surface", HOST},
    {ALL_AMD_MATRICES, "(", "matrix instructions", NVRTC},
    {"__builtin_amdgcn_*", "(", "an AMD built-in function", NVRTC},
    {"cudaLaunchDevice* cudaGetParameterBuffer* cudaDeviceSynchronize cudaStreamCreateWithFlags "
     "cudaGraphLaunch cudaGraphSetConditional hipLaunchKernelGGL",
     "(", "device-side launch", HOST | NVRTC | HIPRTC},
    {"cute ck_tile kittens", ":: ;", "a library of device code", HOST | NVRTC | HIPRTC},
    {"curand curand_* curandState*", NULL, "the cuRAND library", HOST | HIPRTC},
    {"hiprand hiprand_* hiprandState* rocrand*", NULL, "the rocRAND library",
     HOST | NVRTC | HIPRTC},
    /* Where it could not be respelt. Other compilers would take the vector for a scalar. */
    {RP_VECTOR_ATTRIBUTES, "(", "Clang's own vector types", HOST | NVRTC},
    {RP_CLANG_SCALARS " _Float16 __amdgpu_buffer_rsrc_t " CLANG_TEMPLATES, NULL,
     "a type of Clang's own", NVRTC},
    {"__ocml_* __ockl_*", "(", "AMD's device library", NVRTC},
    {"this_cluster __cluster*", "(", "clusters of blocks", HOST | HIPRTC},
    {"reduce_store_async reduce_update_async", "( <", "an asynchronous reduction", HOST | HIPRTC},
    {"CUtensorMap", NULL, "a tensor map", HOST | NVRTC | HIPRTC},
};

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

static rp_error *check(const rp_translation *translation, size_t at)
{
    const rp_token *token = rp_token_at(translation, at);
    if (translation->dialect == RP_DIALECT_HIPRTC && rp_is_any(token, DIRECTED)) {
        const char *lacking = lacking_direction(translation, token);
        if (lacking) return rp_refuse(translation, token, lacking);
    }
    const char *name = token->word->text;
    if (translation->dialect == RP_DIALECT_HOST && rp_starts_with(name, AMD_PREFIX) &&
        !rp_is_listed(name + strlen(AMD_PREFIX), AMD_ON_HOST))
        return rp_refuse(translation, token,
                         rp_is_any(token, ALL_AMD_MATRICES) ? "matrix instructions"
                                                            : "an AMD built-in function");
    if (translation->dialect == RP_DIALECT_HOST && rp_is_any(token, "__ocml_* __ockl_*") &&
        !rp_is_any(token, OCML_ON_HOST))
        return rp_refuse(translation, token, "AMD's device library");
    if (translation->dialect == RP_DIALECT_NVRTC && rp_is_any(token, RP_ASSEMBLY_WORDS) &&
        rp_is_amd_assembly(translation, at))
        return rp_refuse(translation, token, "AMD's assembly");
    /* NVRTC ignores the attribute, and would take the vector for a scalar. So may g++, in an alias
     * that could not be respelt. */
    if (rp_is_any(token, RP_SIZE_ATTRIBUTES) && rp_is_attribute(translation, at) &&
        (translation->dialect == RP_DIALECT_NVRTC ||
         (translation->dialect == RP_DIALECT_HOST && rp_is(rp_token_at(translation, at - 4), "="))))
        return rp_refuse(translation, token, "GCC's vector types");
    bool is_vendors = rp_starts_with(name, "__hip_") ||
                      (rp_starts_with(name, "__nv_") && translation->dialect != RP_DIALECT_NVRTC);
    if (is_vendors && rp_is_any(token, "*_fp4* *_fp6*"))
        return rp_refuse(translation, token, "floats of fewer than 8 bits");
    if (is_vendors && rp_is_any(token, "*_e8m0*"))
        return rp_refuse(translation, token, "8-bit scale factors");
    return NULL;
}

const rp_family rp_language_family = {FEATURES, RP_COUNT(FEATURES), REFUSALS, RP_COUNT(REFUSALS),
                                      check};
