/* The libraries of primitives through NVRTC and hiprtc, and the parts that are declined. */
#include "base/file.h"
#include "target/gpu/compiler.h"
#include "target/source/module.h"

static const char *text_of(rp_arena *arena, const char *name)
{
    rp_bytes text = {0};
    assert_ok(rp_file_read(arena, rp_format(arena, "tests/collectives/%s", name), &text));
    return (const char *)text.data;
}

static rp_error *compile(rp_arena *arena, rp_vendor vendor, sample given)
{
    static rp_target target = {.options.no_cache = true};
    rp_gpu_compiler *compiler = NULL;
    rp_error *error = rp_gpu_compiler_open(arena, &target, vendor,
                                           vendor == RP_CUDA ? "sm_80" : "gfx90a", &compiler);
    if (vendor == RP_CUDA && error && error->code == RP_ABSENT) {
        rp_error_free(error);
        skip();
    }
    assert_ok(error);
    rp_unit unit = unit_of(arena, given);
    return rp_gpu_compile(compiler, arena, &unit, &(rp_binary){0});
}

static sample sample_of(rp_arena *arena, const char *name, const char *kernels)
{
    return (sample){.source = text_of(arena, name),
                    .name = name,
                    .kernels = kernels,
                    .headers = {{"checks.h", text_of(arena, "checks.h")}}};
}

static void amds_spelling_compiles_with_nvrtc(void **state)
{
    assert_ok(compile(*state, RP_CUDA, sample_of(*state, "rocm.hip", "primitives products")));
}

static void nvidias_spelling_compiles_with_hiprtc(void **state)
{
    assert_ok(compile(*state, RP_HIP, sample_of(*state, "misuse.cu", "misuse")));
    sample old = {.source = "__global__ void k(int *x) "
                            "{ cub::BlockAdjacentDifference<int, 32>().FlagHeads(x, x, 0); }"};
    assert_fails(compile(*state, RP_HIP, old), RP_DECLINED, "(FlagHeads)");
}

static void what_is_not_supplied_is_declined_by_name(void **state)
{
    static const struct {
        const char *before, *statement, *reason;
        bool nvrtc_has_it;
    } cases[] = {
        {"", "cub::BlockRadixRank<32, 4, false> rank;", "the CUB library (BlockRadixRank)", true},
        {"using namespace hipcub;", "BlockShuffle<int, 32> s;", "(BlockShuffle)", true},
        {"namespace w = nvcuda::wmma;", "w::bmma_sync(a, b, c, d);", "(bmma_sync)", true},
        {"using namespace nvcuda;", "wmma::fragment<wmma::experimental::precision::u4> f;",
         "matrix instructions (experimental)", true},
        {"namespace wmma = rocwmma;", "wmma::load_matrix_coop_sync(f, x, 16);",
         "the rocWMMA library (load_matrix_coop_sync)", false},
        {"", "rocprim::block_sort<int, 64> sort;", "the rocPRIM library (block_sort)", false},
    };
    for (size_t i = 0; i < RP_COUNT(cases); i++) {
        sample given = {.source = rp_format(*state,
                                            "%s\n__global__ void k() { %s }\n"
                                            "__global__ void plain(int *x) { *x = 1; }",
                                            cases[i].before, cases[i].statement)};
        for (given.dialect = RP_DIALECT_HOST; given.dialect <= RP_DIALECT_HIPRTC; given.dialect++) {
            if (given.dialect == RP_DIALECT_NVRTC && cases[i].nvrtc_has_it)
                assert_ok(assemble(*state, given, NULL));
            else
                assert_fails(assemble(*state, given, NULL), RP_DECLINED, cases[i].reason);
        }
        assert_ok(assemble(*state, (sample){.source = given.source, .kernels = "plain"}, NULL));
    }
}

static void only_the_parts_in_use_are_compiled(void **state)
{
    sample given = {.source = "using BlockReduce = cub::BlockReduce<int, 64>;\n"
                              "__global__ void k(int *x) { *x = BlockReduce().Sum(*x); }\n"
                              "__global__ void other() { cub::BlockScan<int, 64> scan; }"};
    const char *text = "";
    assert_ok(assemble(*state, given, &text));
    assert_contains(text, "struct BlockReduce");
    assert_null(strstr(text, "struct BlockScan "));
    given.dialect = RP_DIALECT_NVRTC;
    assert_ok(assemble(*state, given, &text));
    assert_contains(text, "<cub/block/block_reduce.cuh>");
    assert_null(strstr(text, "block_scan"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(amds_spelling_compiles_with_nvrtc),
        ARENA_TEST(nvidias_spelling_compiles_with_hiprtc),
        ARENA_TEST(what_is_not_supplied_is_declined_by_name),
        ARENA_TEST(only_the_parts_in_use_are_compiled),
    };
    return cmocka_run_group_tests(tests, NULL, NULL) != 0;
}
