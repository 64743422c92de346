/* Whole applications, through the real compilers. */
#include "compilers.h"
#include "support/kernel.h"

static const char *const FILES[] = {"whole_cuda.cu", "whole_hip.hip"};

static void both_spellings_run_on_the_host(void **state)
{
    for (size_t i = 0; i < RP_COUNT(FILES); i++) {
        test_module *module = load_module(*state, open_host(*state, true),
                                          (test_module){.source = text_of(*state, FILES[i]),
                                                        .kernels = "check<40>",
                                                        .options = "-DT=int"});
        int *errors = device_memory(module, "errors", 8 * sizeof *errors);
        assert_ok(launch_kernel(module, "check<40>", (geometry){.block = {40}, .shared = 160},
                                errors, NULL));
        assert_memory_equal(errors, (int[8]){0}, 8 * sizeof *errors);
    }
}

static void assembly_is_declined_only_if_it_runs(void **state)
{
    test_module *module = load_module(
        *state, open_host(*state, true),
        (test_module){.source = "__global__ void k(int *x) { asm volatile(\"\" ::: \"memory\");\n"
                                "if (*x) asm(\"mov.u32 %0, %%smid;\" : \"=r\"(*x)); else *x = 1; }",
                      .kernels = "k"});
    int *x = device_memory(module, "x", sizeof *x);
    assert_ok(launch_kernel(module, "k", (geometry){0}, x, NULL));
    assert_fails(launch_kernel(module, "k", (geometry){0}, x, NULL), RP_DECLINED,
                 ":2: the kernel uses inline assembly");
}

static void errors_name_the_headers_that_are_missing(void **state)
{
    test_module module = {.source = "#include \"types.h\"\n__global__ void k(real *x) {}",
                          .kernels = "k"};
    assert_fails(build_module(*state, open_host(*state, true), &module), RP_COMPILE,
                 "(headers that were not found: types.h)");
}

static void compile_for(rp_arena *arena, rp_vendor vendor, const char *architecture)
{
    rp_gpu_compiler *compiler = open_compiler(arena, vendor, architecture);
    rp_binary binary;
    for (size_t i = 0; i < RP_COUNT(FILES); i++) {
        rp_unit unit = unit_of(
            arena, (sample){.source = text_of(arena, FILES[i]),
                            .kernels = i ? "check<SIZE,std::plus<int>>" : "check<40> textured",
                            .options = "-DT=int -DSIZE=40"});
        assert_ok(rp_gpu_compile(compiler, arena, &unit, &binary));
        assert_contains(rp_pairs_find(binary.names, unit.kernels.items[0]), "_Z5checkILj40E");
    }
    rp_unit unit = unit_of(
        arena, (sample){.source = "#include \"a.h\"\n#if __CUDA_ARCH__ == 800 || "
                                  "__gfx90a__\n__global__ void k() { f(); }\n#endif",
                        .headers = {{"a.h", "int host;\n\n__device__ void f() { host = 1; }"}}});
    assert_fails(rp_gpu_compile(compiler, arena, &unit, &binary), RP_COMPILE,
                 vendor == RP_HIP ? "a.h:3:" : "a.h(3)");
}

static void both_spellings_compile_with_nvrtc(void **state)
{
    compile_for(*state, RP_CUDA, "sm_80");
}

static void both_spellings_compile_with_hiprtc(void **state)
{
    compile_for(*state, RP_HIP, "gfx90a");
}

static rp_error *compile_for_amd(rp_arena *arena, const char *architecture, sample given)
{
    return compile_sample(arena, open_compiler(arena, RP_HIP, architecture), given);
}

static void the_size_of_a_warp_is_a_constant_on_amd(void **state)
{
    static const struct {
        const char *name, *architecture, *options;
        unsigned wave;
    } cases[] = {
        {"k.hip", "gfx90a", "-DWARP=64 -DWAVE=64", 32},
        {"k.hip", "gfx1030", "-DWARP=32 -DWAVE=32", 64},
        {"k.hip", "gfx1030", "-DWARP=64 -DWAVE=64 -mwavefrontsize64", 32},
        {"k.cu", "gfx90a", "-DWARP=64 -DWAVE=64", 64},
        {"k.cu", "gfx90a", "-DWARP=32 -DWAVE=64", 32},
    };
    const char *source = "static_assert(warpSize == WARP && __AMDGCN_WAVEFRONT_SIZE == WAVE);\n"
                         "__global__ void k(int *x) {\n"
                         "__shared__ cub::BlockReduce<int, 96>::TempStorage block;\n"
                         "cub::WarpReduce<int>::TempStorage warp;\n"
                         "static_assert(sizeof block == (WARP == 32 ? 20 : 8));\n"
                         "x[0] = cub::BlockReduce<int, 96>(block).Sum(x[0]);\n"
                         "x[1] = cub::WarpReduce<int>(warp).Sum(x[1]); }";
    for (size_t i = 0; i < RP_COUNT(cases); i++)
        assert_ok(compile_for_amd(*state, cases[i].architecture,
                                  (sample){.source = source,
                                           .name = cases[i].name,
                                           .options = cases[i].options,
                                           .wave = cases[i].wave}));
}

static void a_tile_of_several_waves_is_declined_on_amd(void **state)
{
    sample tile = {.source = "namespace cg = cooperative_groups;\n__global__ void k() "
                             "{ cg::tiled_partition<64>(cg::this_thread_block()).sync(); }"};
    assert_ok(compile_for_amd(*state, "gfx90a", tile));
    assert_fails(compile_for_amd(*state, "gfx1030", tile), RP_DECLINED,
                 "the kernel uses a tile of several waves");
}

static void cudas_intrinsics_compile_for_amd_in_either_spelling(void **state)
{
    const char *source =
        "template <class H, class H2> __device__ H f(H a, H2 b)\n"
        "{ return __hfma_relu(a, __hadd_sat(a, htanh(a)), H(__hgt2_mask(__hmax2(b, b), b) + (b != "
        "b))); }\n"
        "__global__ void k(int *i, float *x, __half2 *h, __nv_bfloat162 *b) {\n"
        "*i = __sad(__vaddss4(i[0], i[1]), __dp4a(i[0], i[1], 1), __fns(i[0], 1, 2));\n"
        "*x = __fadd_rn(__fmul_rn(x[0], x[1]), __fsqrt_rn(__float2ll_rd(x[2])));\n"
        "x[1] = f(__int2half_rz(*i), *h), x[2] = f(__int2bfloat16_ru(*i), *b); }";
    assert_ok(compile_for_amd(*state, "gfx90a", (sample){.source = source, .name = "k.cu"}));
    assert_ok(compile_for_amd(*state, "gfx90a", (sample){.source = source, .name = "k.hip"}));
    assert_ok(compile_for_amd(
        *state, "gfx90a",
        (sample){.source = "__global__ void k(__half2 *h) { *h = __hmax2(h[1], h[2]); }",
                 .options = "-D__HIP_NO_HALF_CONVERSIONS__ -D__HIP_NO_HALF_OPERATORS__"}));
}

static void only_cuda_source_loses_hips_namesakes(void **state)
{
    sample call = {.source = "__global__ void k(float *x) { *x = __saturatef(*x); }",
                   .dialect = RP_DIALECT_HIPRTC};
    assert_contains(kept_text(*state, call), "= rp_cuda::__saturatef(");
    call.name = "k.hip";
    assert_contains(kept_text(*state, call), "= __saturatef(");
}

static void roundings_that_a_release_lacks_are_declined(void **state)
{
    static const struct {
        const char *call;
        int major, minor;
        bool declined;
    } cases[] = {
        {"__fdiv_rz(*x, 3)", 7, 2, true},   {"__dsqrt_ru(*x)", 7, 2, true},
        {"__fdiv_rn(*x, 3)", 5, 2, false},  {"__fadd_rz(*x, 3)", 6, 3, true},
        {"__fadd_rz(*x, 3)", 6, 4, false},  {"__int2float_rd(3)", 5, 2, true},
        {"__int2float_rd(3)", 6, 0, false},
    };
    for (size_t i = 0; i < RP_COUNT(cases); i++) {
        sample given = {
            .source = rp_format(*state, "__global__ void k(float *x) { *x = %s; }", cases[i].call),
            .options = rp_format(*state, "-DHIP_VERSION_MAJOR=%d -DHIP_VERSION_MINOR=%d",
                                 cases[i].major, cases[i].minor),
            .dialect = RP_DIALECT_HIPRTC};
        if (cases[i].declined)
            assert_fails(assemble(*state, given, NULL), RP_DECLINED, "directed");
        else
            assert_ok(assemble(*state, given, NULL));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(both_spellings_run_on_the_host),
        ARENA_TEST(assembly_is_declined_only_if_it_runs),
        ARENA_TEST(errors_name_the_headers_that_are_missing),
        ARENA_TEST(both_spellings_compile_with_nvrtc),
        ARENA_TEST(both_spellings_compile_with_hiprtc),
        ARENA_TEST(the_size_of_a_warp_is_a_constant_on_amd),
        ARENA_TEST(a_tile_of_several_waves_is_declined_on_amd),
        ARENA_TEST(cudas_intrinsics_compile_for_amd_in_either_spelling),
        ARENA_TEST(only_cuda_source_loses_hips_namesakes),
        ARENA_TEST(roundings_that_a_release_lacks_are_declined),
    };
    return cmocka_run_group_tests(tests, NULL, NULL) != 0;
}
