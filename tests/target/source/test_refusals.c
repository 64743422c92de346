/* A kernel is declined for what it uses, and not for what merely lies beside that. */
#include "compilers.h"
#include "support/kernel.h"

static void a_thread_that_reaches_refused_code_is_declined(void **state)
{
    test_module *module = load_module(*state, open_host(*state, true),
                                      (test_module){.source = text_of(*state, "namesakes.cu"),
                                                    .kernels = "k<int> k<float> k<short> cases"});
    int *x = device_memory(module, "x", sizeof *x);
    assert_ok(launch_kernel(module, "k<int>", (geometry){0}, x, NULL));
    assert_int_equal(*x, 1);
    assert_ok(launch_kernel(module, "cases", (geometry){0}, x, NULL));
    assert_int_equal(*x, 10);
    assert_fails(launch_kernel(module, "k<float>", (geometry){0}, x, NULL), RP_DECLINED,
                 ":30: the kernel uses a library of device code (cute)");
    assert_fails(launch_kernel(module, "k<short>", (geometry){0}, x, NULL), RP_DECLINED, ":42: ");
    *x = 0;
    assert_fails(launch_kernel(module, "cases", (geometry){0}, x, NULL), RP_DECLINED, ":52: ");
}

static rp_error *build_on_host(rp_arena *arena, const char *source, const char *kernel)
{
    return build_module(arena, open_host(arena, true),
                        &(test_module){.source = source, .kernels = kernel});
}

static void a_refused_specialisation_does_not_give_way_to_its_template(void **state)
{
    const char *source = "template <class T> struct A { static constexpr int n = 1; };\n"
                         "template <> struct A<int> { static constexpr int n = cute::two; };\n"
                         "__global__ void k(int *x) { *x = A<int>::n; }";
    assert_fails(build_on_host(*state, source, "k"), RP_DECLINED, ":2: the kernel uses a library");
}

static void a_mistake_beside_refused_code_is_still_an_error(void **state)
{
    const char *source = "__device__ void f(float) { cute::g(); }\n__device__ void f(int) {}\n"
                         "__global__ void k(int *x) { *x = f(1); }";
    assert_fails(build_on_host(*state, source, "k"), RP_COMPILE, "void");
}

static void an_error_is_put_down_to_the_code_that_it_lacks(void **state)
{
    const char *source = "__device__ auto f(int) { return cute::one(); }\n"
                         "__device__ void f(float) { thrust::two(); }\n"
                         "__global__ void k(int *x) { *x = f(1); }";
    assert_fails(build_on_host(*state, source, "k"), RP_DECLINED, ":1: the kernel uses a library");
    source = "typedef int Four __attribute__((ext_vector_type(4)));\n"
             "__global__ void k(Four *x) { x->xy = x->zw; }";
    assert_fails(build_on_host(*state, source, "k"), RP_DECLINED, "a member of a vector");
}

static void a_refused_assignment_leaves_its_function_its_result(void **state)
{
    const char *source = "__device__ auto f() { int w; w = cute::one(); return w; }\n"
                         "template <class T> __device__ T g(T x) { return x + (f() + 1); }\n"
                         "__global__ void k(int *x) { *x = *x ? g(*x) : 5; }";
    test_module *module = load_module(*state, open_host(*state, true),
                                      (test_module){.source = source, .kernels = "k"});
    int *x = device_memory(module, "x", sizeof *x);
    assert_ok(launch_kernel(module, "k", (geometry){0}, x, NULL));
    assert_int_equal(*x, 5);
    assert_fails(launch_kernel(module, "k", (geometry){0}, x, NULL), RP_DECLINED, ":1: ");
}

static void the_toolkits_lesser_headers_may_be_missing(void **state)
{
    const char *source = "template <class T> struct Box { T value; };\n"
                         "#include <cudaTypedefs.h>\n#include <sm_61_intrinsics.h>\n"
                         "__global__ void k(int *x) { *x = Box<int>{7}.value; }";
    assert_ok(build_on_host(*state, source, "k"));
}

static void amds_assembly_is_run_only_if_all_of_it_is_known(void **state)
{
    static const char *const statements[] = {
        "\"v_pk_add_f16 %0, %1, %1 op_sel:[1,0]\" : \"=v\"(*x) : \"v\"(1)",
        "\"v_add_f32 %0, -%1, %1\" : \"=v\"(*x) : \"v\"(1)",
        "\"v_mov_b32 %0, %1 row_shl:16\" : \"=v\"(*x) : \"v\"(1)",
        "\"v_mov_b32 %0, %1\\ns_barrier\" : \"=v\"(*x) : \"v\"(1)",
        "\"v_dot2c_f32_f16 %0, %1, %1\" : \"=v\"(*x) : \"v\"(1)",
        "\"v_mov_b32 %0, %1\" : \"=v\"(*x) : \"v\"(1), \"i\"(1)",
        "\"v_mov_b32 %0, %2\" : \"=v\"(*x) : \"v\"(1)",
    };
    for (size_t i = 0; i < RP_COUNT(statements); i++) {
        sample given = {
            .source = rp_format(*state, "__global__ void k(int *x) { asm(%s); }", statements[i])};
        assert_contains(kept_text(*state, given), "the kernel uses inline assembly (");
        given.dialect = RP_DIALECT_NVRTC;
        assert_fails(assemble(*state, given, NULL), RP_DECLINED, "AMD's assembly");
    }
}

static void what_cannot_be_taken_out_is_refused_at_once(void **state)
{
    static const char *const sources[] = {
        /* The alias may be the very type that it is compared with. */
        ("template <class T> struct A {}; template <> struct A<cute::int32_t> {};\n"
         "__global__ void k() { A<int> a; }"),
        "__global__ void k(int *x) { *x = std::is_same_v<int, cute::remove_cv_t<int>>; }",
        "#include <ATen/ATen.h>\n__global__ void k(int *x) { *x = at::cuda::philox::unpack(*x); }",
        "namespace t = thrust; __global__ void k(int *x) { t::sort(t::seq, x, x + 2); }",
        "__global__ void k(__nv_fp4_e2m1 *x) {}",
        "__device__ int f(int) __asm(\"llvm.amdgcn.f\"); __global__ void k() { f(1); }",
    };
    for (size_t i = 0; i < RP_COUNT(sources); i++)
        assert_fails(assemble(*state, (sample){.source = sources[i]}, NULL), RP_DECLINED,
                     "the kernel uses");
    sample vector = {.source = "__global__ void k() { int v __attribute__((vector_size(8))); }",
                     .dialect = RP_DIALECT_NVRTC};
    assert_fails(assemble(*state, vector, NULL), RP_DECLINED, "GCC's vector types");
    sample named = {.source = text_of(*state, "namesakes.cu"), .kernels = "k<Holder>"};
    assert_fails(assemble(*state, named, NULL), RP_DECLINED, ":2: the kernel uses");
    named.kernels = "k<thrust::complex<float>>";
    assert_fails(assemble(*state, named, NULL), RP_DECLINED, "the Thrust library (complex)");
}

static void a_stand_in_for_pytorchs_type_is_left_alone(void **state)
{
    const char *text = "";
    assert_ok(assemble(*state,
                       (sample){.source = "#include <torch/extension.h>\n"
                                          "namespace at { using Half = __half; }\n"
                                          "__global__ void k(at::Half *x) {}"},
                       &text));
    assert_null(strstr(text, "namespace c10"));
}

static void an_option_gives_the_toolkits_version_in_each_form(void **state)
{
    static const char *const options[] = {
        "-DCUDART_VERSION=11080 -DHIP_VERSION=50700000",
        "-DCUDA_VERSION=11080 -DHIP_VERSION_MAJOR=5 -DHIP_VERSION_MINOR=7",
        "-D__CUDACC_VER_MAJOR__=11 -D__CUDACC_VER_MINOR__=8 -DHIP_VERSION=50700000"};
    const char *source =
        "#include <hip/hip_runtime.h>\n"
        "#if CUDART_VERSION == 11080 && CUDA_VERSION == 11080 && __CUDACC_VER_MINOR__ == 8 && "
        "HIP_VERSION == 50700000 && HIP_VERSION_MINOR == 7\n__global__ void k(int older) {}\n"
        "#else\n__global__ void k(int newer) {}\n#endif";
    for (size_t i = 0; i < RP_COUNT(options); i++)
        assert_contains(kept_text(*state, (sample){.source = source, .options = options[i]}),
                        "older");
}

static void compile_for(rp_arena *arena, rp_vendor vendor, const char *architecture)
{
    rp_gpu_compiler *compiler = open_compiler(arena, vendor, architecture);
    sample given = {.source = text_of(arena, "namesakes.cu"), .kernels = "k<int>"};
    assert_ok(compile_sample(arena, compiler, given));
    given.kernels = "k<float>";
    assert_fails(compile_sample(arena, compiler, given), RP_DECLINED,
                 "main.cu:30: the kernel uses");
    assert_ok(compile_sample(
        arena, compiler,
        (sample){.source = text_of(arena, "small_floats.cu"),
                 .kernels = "round_each sums extremes shuffles at::native::arithmetic<at::Half> "
                            "at::native::arithmetic<at::BFloat16>"}));
    /* Alone, so that it can rely on no other header. */
    assert_ok(
        compile_sample(arena, compiler,
                       (sample){.source = text_of(arena, "small_floats.cu"), .kernels = "tuples"}));
    assert_ok(compile_sample(arena, compiler,
                             (sample){.source = text_of(arena, "clang_only.hip"),
                                      .kernels = vendor == RP_HIP
                                                     ? "vectors lanes assembly intrinsics matrices"
                                                     : "vectors"}));
}

static void the_same_holds_for_nvrtc(void **state)
{
    compile_for(*state, RP_CUDA, "sm_90");
}

static void the_same_holds_for_hiprtc(void **state)
{
    compile_for(*state, RP_HIP, "gfx90a");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(a_thread_that_reaches_refused_code_is_declined),
        ARENA_TEST(a_refused_specialisation_does_not_give_way_to_its_template),
        ARENA_TEST(a_mistake_beside_refused_code_is_still_an_error),
        ARENA_TEST(an_error_is_put_down_to_the_code_that_it_lacks),
        ARENA_TEST(a_refused_assignment_leaves_its_function_its_result),
        ARENA_TEST(the_toolkits_lesser_headers_may_be_missing),
        ARENA_TEST(amds_assembly_is_run_only_if_all_of_it_is_known),
        ARENA_TEST(what_cannot_be_taken_out_is_refused_at_once),
        ARENA_TEST(a_stand_in_for_pytorchs_type_is_left_alone),
        ARENA_TEST(an_option_gives_the_toolkits_version_in_each_form),
        ARENA_TEST(the_same_holds_for_nvrtc),
        ARENA_TEST(the_same_holds_for_hiprtc),
    };
    return cmocka_run_group_tests(tests, NULL, NULL) != 0;
}
