/* Whole applications, through the real compilers. */
#include "base/file.h"
#include "module.h"
#include "support/kernel.h"
#include "target/gpu/compiler.h"

static const char *const FILES[] = {"whole_cuda.cu", "whole_hip.hip"};

static const char *text_of(rp_arena *arena, const char *name)
{
    rp_bytes text = {0};
    assert_ok(rp_file_read(arena, rp_format(arena, "tests/target/source/%s", name), &text));
    return (const char *)text.data;
}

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
        (test_module){.source =
                          "__global__ void k(int *x) { asm volatile(\"\" ::: \"memory\");\n"
                          "if (*x) asm(\"mov.u32 %0, %%laneid;\" : \"=r\"(*x)); else *x = 1; }",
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
    static const rp_target target = {.options.no_cache = true};
    rp_gpu_compiler *compiler = NULL;
    rp_error *error = rp_gpu_compiler_open(arena, &target, vendor, architecture, &compiler);
    if (vendor == RP_CUDA && error && error->code == RP_ABSENT) {
        print_message("skipped: %s\n", error->text);
        rp_error_free(error);
        skip();
    }
    assert_ok(error);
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

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(both_spellings_run_on_the_host),
        ARENA_TEST(assembly_is_declined_only_if_it_runs),
        ARENA_TEST(errors_name_the_headers_that_are_missing),
        ARENA_TEST(both_spellings_compile_with_nvrtc),
        ARENA_TEST(both_spellings_compile_with_hiprtc),
    };
    return cmocka_run_group_tests(tests, NULL, NULL) != 0;
}
