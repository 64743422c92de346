/* The translation of PTX as text, and what the GPUs' compilers make of the kernels beside this. */
#include "base/file.h"
#include "target/gpu/compiler.h"
#include "target/source/module.h"

static const char *translated(rp_arena *arena, const char *text, const char *operands)
{
    return kept_text(
        arena, (sample){.source = rp_format(arena, "__global__ void k(int x) { asm(\"%s\" : %s); }",
                                            text, operands)});
}

static void what_is_not_known_is_declined_by_name(void **state)
{
    static const char *const cases[][2] = {
        {"slct.s32.s32 %0, 1, 2, %1;", "(slct.s32.s32)"},
        {"add.wrap.s32 %0, %1, 1;", "(add.wrap.s32)"},
        {"add.rn.rz.f32 %0, %1, %1;", "(add.rn.rz.f32)"},
        {"ld.local.u32 %0, [%1];", "(ld.local.u32)"},
        {"mov.u32 %0, %%smid;", "(mov.u32: %smid)"},
        {"mov.u32 %0, %2;", "(mov.u32: %2)"},
        {"mov.u32 %0, 4 / 2;", "(mov.u32: /)"},
        {"mov.u32 %0, 99999999999999999999;", "(mov.u32: 99999999999999999999)"},
        {"add.s64 %0, %1, 1;", "(add.s64 with these operands)"},
        {"add.s32 %0, %1;", "(add.s32 with these operands)"},
        {"ld.global.u32 %0, [%1];", "(ld.global.u32 with these operands)"},
        {"ld.shared.v2.u32 {%0}, [%1];", "(ld.shared.v2.u32 with these operands)"},
        {"add.s32 %0, %0, 1;", "of a register that its statement has not set"},
        {"addc.s32 %0, %1, 1;", "of a carry that its statement has not set"},
        {"mov.u32 %1, 0;", "(mov.u32 to an input)"},
        {"@p mov.u32 %0, 0;", "(p)"},
        {"{ .reg .u32 t; } mov.u32 t, 0;", "(mov.u32: t)"},
        {"{ mov.u32 %0, 0;", "goes on in another statement"},
        {"bra OUT;", "a branch to another statement"},
        {"A: A: bra A;", "a second label A"},
    };
    for (size_t i = 0; i < RP_COUNT(cases); i++) {
        const char *text = translated(*state, cases[i][0], "\"=r\"(x) : \"r\"(x)");
        assert_contains(text, "::reprise::decline(");
        assert_contains(text, cases[i][1]);
    }
    assert_contains(translated(*state, "mov.u32 %0, 0;", "\"=m\"(x)"), "a constraint that is not");
}

static void no_text_of_a_statement_becomes_code(void **state)
{
    const char *text = translated(*state,
                                  "{ .reg .u32 unlink<2>; /* unlink */ mov.u32 unlink1, 0x10; "
                                  "unlink: mov.u32 %0, unlink1; bra unlink; } // unlink",
                                  "\"=r\"(x) :: \"unlink\"");
    assert_contains(text, "(16ull )");
    assert_null(strstr(text, "unlink"));
    assert_null(strstr(text, "asm"));
    /* What is declined is quoted. */
    assert_contains(translated(*state, "\\\"); unlink(); (\\\"", ""), "assembly (\\\\), which");
}

static const char *repeated(rp_arena *arena, const char *format, int count)
{
    rp_text_builder builder;
    FILE *out = rp_text_begin(&builder);
    for (int i = 0; i < count; i++)
        fprintf(out, format, i);
    return rp_text_end(arena, &builder);
}

static void statements_are_bounded(void **state)
{
    static const struct {
        const char *before, *part, *reason;
        int count;
    } cases[] = {
        {"", "{", "nested too deeply", 17},
        {"", ".reg .b32 r%d;", "too many registers", 257},
        {".reg .b32 r<99999999999999999999>;", "mov.b32 r%d, 0;", "(mov.b32: r1024)", 1025},
        {"", "L%d:", "too many labels", 257},
        {"mov.b32 _, ", "(", "too many terms", 1000},
        {"mov.b32 {", "_,", "too long a list", 9},
        {"mov.b32 ", "_,", "too many operands", 9},
        {"", "trap;", "too long a statement", 20000},
    };
    for (size_t i = 0; i < RP_COUNT(cases); i++) {
        const char *text = repeated(*state, cases[i].part, cases[i].count);
        assert_contains(translated(*state, rp_format(*state, "%s%s", cases[i].before, text), ""),
                        cases[i].reason);
    }
    const char *source = rp_format(*state, "#define A asm(\"%s\");\n__global__ void k() { %s }",
                                   repeated(*state, " ", 60000), repeated(*state, "A ", 36));
    assert_contains(kept_text(*state, (sample){.source = source}), "more than a module may have");
}

static void names_that_the_host_lacks_are_declined(void **state)
{
    static const char *const names[] = {"cuda::latch", "cuda::std::span", "cuda::ptx",
                                        "cuda::std::atomic_flag"};
    for (size_t i = 0; i < RP_COUNT(names); i++) {
        sample given = {.source = rp_format(*state, "__global__ void k() { %s x; }", names[i])};
        assert_fails(assemble(*state, given, NULL), RP_DECLINED,
                     rp_format(*state, "the libcu++ library (%s)", strrchr(names[i], ':') + 1));
    }
}

static const char *text_of(rp_arena *arena, const char *name)
{
    rp_bytes text = {0};
    assert_ok(rp_file_read(arena, rp_format(arena, "tests/instructions/%s", name), &text));
    return (const char *)text.data;
}

static rp_error *compile(rp_arena *arena, rp_vendor vendor, const char *kernels)
{
#ifdef __SANITIZE_ADDRESS__
    skip(); /* it would only test the compiler for leaks */
#endif
    static const char *const names[] = {"atomics.cu", "copies.cu", "floats.cu", "memory.cu"};
    static rp_target target = {.options.no_cache = true};
    rp_gpu_compiler *compiler = NULL;
    rp_error *error = rp_gpu_compiler_open(arena, &target, vendor,
                                           vendor == RP_HIP ? "gfx90a" : "sm_90", &compiler);
    if (vendor == RP_CUDA && error && error->code == RP_ABSENT) {
        rp_error_free(error);
        skip();
    }
    assert_ok(error);
    const char *source = "";
    for (size_t i = 0; i < RP_COUNT(names); i++)
        source = rp_format(arena, "%s%s", source, text_of(arena, names[i]));
    rp_unit unit = unit_of(arena, (sample){.source = source,
                                           .kernels = kernels,
                                           .wave = 32,
                                           .headers = {{"checks.h", text_of(arena, "checks.h")}}});
    return rp_gpu_compile(compiler, arena, &unit, &(rp_binary){0});
}

static void nvrtc_compiles_them(void **state)
{
    assert_ok(compile(*state, RP_CUDA, "values primitives mbarriers"));
}

static void hiprtc_compiles_what_is_portable(void **state)
{
    assert_ok(compile(*state, RP_HIP, "values ordering approximations pairs accesses primitives"));
    assert_fails(compile(*state, RP_HIP, "matrices"), RP_DECLINED, "(ldmatrix.sync.aligned.");
    assert_fails(compile(*state, RP_HIP, "barriers"), RP_DECLINED, "the libcu++ library (barrier)");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(what_is_not_known_is_declined_by_name),
        ARENA_TEST(no_text_of_a_statement_becomes_code),
        ARENA_TEST(statements_are_bounded),
        ARENA_TEST(names_that_the_host_lacks_are_declined),
        ARENA_TEST(nvrtc_compiles_them),
        ARENA_TEST(hiprtc_compiles_what_is_portable),
    };
    return cmocka_run_group_tests(tests, NULL, NULL) != 0;
}
