/* What the compiled code says of each kernel. tests/target/test_launches.py runs these files. */
#include "base/file.h"
#include "module.h"
#include "target/gpu/compiler.h"
#include "target/gpu/image.h"

static sample sample_of(rp_arena *arena, const char *name, const char *kernels)
{
    rp_bytes text = {0};
    assert_ok(rp_file_read(arena, rp_format(arena, "tests/target/%s", name), &text));
    return (sample){.source = (const char *)text.data, .kernels = kernels};
}

static void only_kernels_that_reach_a_sync_and_the_grid_are_cooperative(void **state)
{
    enum { COOPERATIVE_COUNT = 3, COUNT = 5 };
    sample given =
        sample_of(*state, "grid_sync.cu", "by_member by_function by_halves only_ranks only_block");
    const char *text;
    rp_unit unit = unit_of(*state, given);
    assert_ok(rp_source_assemble(*state, &unit, RP_DIALECT_NVRTC, "\n", &text));
    for (int i = 0; i < COUNT; i++)
        assert_contains(text, rp_format(*state, "signature<reprise_kernel_%d, %d>", i,
                                        i < COOPERATIVE_COUNT ? RP_MAY_SYNCHRONISE_GRID : 0));
}

static rp_binary compile_both_files(rp_arena *arena, rp_vendor vendor, const char *architecture)
{
#ifdef __SANITIZE_ADDRESS__
    skip(); /* it would only test the compiler for leaks */
#endif
    static rp_target target = {0};
    rp_gpu_compiler *compiler = NULL;
    rp_error *error = rp_gpu_compiler_open(arena, &target, vendor, architecture, &compiler);
    if (vendor == RP_CUDA && error && error->code == RP_ABSENT) {
        rp_error_free(error);
        skip(); /* `make setup` does not install CUDA */
    }
    assert_ok(error);
    rp_binary binary;
    rp_unit unit =
        unit_of(arena, sample_of(arena, "grid_sync.cu", "by_member by_function by_halves"));
    assert_ok(rp_gpu_compile(compiler, arena, &unit, &binary));
    unit = unit_of(arena, sample_of(arena, "launches.cu",
                                    "defaults dependent_defaults<double,5> BY_MACRO brought_in"));
    assert_ok(rp_gpu_compile(compiler, arena, &unit, &binary));
    const char *symbol;
    assert_ok(rp_image_find_symbol(arena, binary.image, "reprise_signature_1_complete", &symbol));
    return binary;
}

static void defaults_and_grid_barriers_compile_with_nvrtc(void **state)
{
    compile_both_files(*state, RP_CUDA, "sm_90");
}

static void an_empty_struct_takes_one_byte_on_amd(void **state)
{
    rp_binary binary = compile_both_files(*state, RP_HIP, "gfx90a");
    rp_signature signature =
        rp_image_amd_signature(*state, binary.image, rp_pairs_find(binary.names, "defaults"));
    assert_int_equal(signature.count, 7);
    assert_int_equal(signature.parameters[1].size, 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(only_kernels_that_reach_a_sync_and_the_grid_are_cooperative),
        ARENA_TEST(defaults_and_grid_barriers_compile_with_nvrtc),
        ARENA_TEST(an_empty_struct_takes_one_byte_on_amd),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
