#include "module.h"

static const char *in_kernel(rp_arena *arena, const char *before, const char *body)
{
    return rp_format(arena, "%s\n__global__ void k() {\n%s\n}\n", before, body);
}

static void assert_body(rp_arena *arena, sample given, const char *expected)
{
    assert_string_equal(
        without_spaces(arena, kept_text(arena, given)),
        without_spaces(arena, rp_format(arena, "__global__ void k() {%s}", expected)));
}

static void macros_expand_as_the_language_says(void **state)
{
    static const char *const cases[][3] = {
        {"#define A B + A\n#define B A", "A", "A + A"},
        {"#define F(x) x * G\n#define G(x) F(x)", "F(2)(9)", "2 * 9 * G"},
        {"#define F(x) [x]", "F + F\n(1) F(F(2)) F((a, b))", "F + [1] [[2]] [(a, b)]"},
        {"#define S(x) #x\n#define T(x) S(x)\n#define N 4", "S(N) T(N) S(\"a\\n\")",
         "\"N\" \"4\" \"\\\"a\\\\n\\\"\""},
        {"#define J(a, b, c) a##b##c\n#define xy 7", "J(x, y,) J(,,z) J(1, ., 5f) J(,,)",
         "7 z 1.5f"},
        {"#define P(f, ...) p(f, ##__VA_ARGS__)", "P(a) P(a, b, c)", "p(a) p(a, b, c)"},
        {"#define P(f, ...) p(f __VA_OPT__(,) __VA_ARGS__)", "P(a) P(a, b)", "p(a) p(a, b)"},
        {"#define P(rest...) p(rest)\n#define E() e", "P(a, b) E()", "p(a, b) e"},
        {"#define F(a, b) a b", "F(1,\n#ifdef X\n2\n#else\n3\n#endif\n)", "1 3"},
        {"#define N 1\n#pragma push_macro(\"N\")\n#undef N\n#pragma pop_macro(\"N\")", "N", "1"},
        {"#define L __LINE__", "L __FILE__ __COUNTER__ __COUNTER__", "3 \"main.cu\" 0 1"},
        {"#define NDEBUG\n#include <cassert>", "assert(x)", "((void)0)"},
    };
    for (size_t i = 0; i < RP_COUNT(cases); i++)
        assert_body(*state, (sample){.source = in_kernel(*state, cases[i][0], cases[i][1])},
                    cases[i][2]);
}

static void tokens_join_only_where_they_are_pasted(void **state)
{
    const char *source = in_kernel(*state, "#define M -1\n#define I(x) x\n#define O(op) op##=",
                                   "a-M; I(+)+b; I(int)c{}; d O(<<) 1; e O(+) 1;");
    assert_contains(kept_text(*state, (sample){.source = source}),
                    "a- -1 ; + +b; int c{}; d <<= 1; e += 1;");
}

static void conditions_follow_the_arithmetic_of_c(void **state)
{
    static const char *const truths[] = {
        "1 + 2 * 3 == 7 && (1 << 4 >> 2) == 4 && 7 / 2 == 3 && -7 % 4 == -3",
        "-1 < 0 && -1 > 0u && 2 >= 2 && !(2 > 2) && 1 <= 1 && (6 ^ 3 | 8 & 12) == 13",
        "(0 && 1 / 0) == 0 && (1 || 1 / 0) && (0 ? 1 / 0 : 5) == 5",
        "0x10 == 16 && 010 == 8 && 0b11 == 3 && 1'000 == 1000 && 'a' == 97 && '\\n' == 10",
        "defined N && defined(N) && !defined M && !M && N == 4 && HAS && true and not false",
        "INT_MAX == 2147483647 && UINT64_MAX > 0 && __cplusplus == 201703L && !UNKNOWN(1, 2)",
        "__has_include(<cuda_fp16.h>) && !__has_include(\"/etc/passwd\")",
    };
    for (size_t i = 0; i < RP_COUNT(truths); i++) {
        const char *body =
            rp_format(*state, "#if !(%s)\nno\n#elif 1\nyes\n#else\nno\n#endif", truths[i]);
        assert_body(*state,
                    (sample){.source = in_kernel(*state, "#define HAS defined(N)", body),
                             .options = "-DN=4"},
                    "yes");
    }
}

static void the_device_branch_is_taken_for_either_vendor(void **state)
{
    const char *body = "#ifdef __CUDA_ARCH__\ncuda\n#endif\n",
               *both =
                   "#if __HIP_DEVICE_COMPILE__\nhip\n#endif\n#ifdef __CUDA_ARCH__\ncuda\n#endif\n"
                   "#ifdef __HIP_PLATFORM_AMD__\namd\n#elif "
                   "defined(__HIP_PLATFORM_NVIDIA__)\nnvidia\n#endif";
    for (rp_dialect dialect = RP_DIALECT_HOST; dialect <= RP_DIALECT_HIPRTC; dialect++) {
        sample given = {.source = in_kernel(*state, "", body), .dialect = dialect};
        assert_body(*state, given, "cuda");
        given.source = in_kernel(*state, "#include <hip/hip_runtime.h>", both);
        assert_body(*state, given, dialect == RP_DIALECT_HIPRTC ? "hip amd" : "hip cuda nvidia");
    }
    assert_body(*state,
                (sample){.source = in_kernel(*state, "", both), .name = "a.hip", .wave = 64},
                "hip amd");
}

static rp_error *list_macros(const rp_macro_source *source, rp_arena *arena, const char **out_text)
{
    (void)source, (void)arena;
    *out_text = "#define FROM_A_WRAPPER 3\n#define N 1\n";
    return NULL;
}

static void conditions_see_the_compilers_own_macros(void **state)
{
    rp_unit unit = unit_of(
        *state,
        (sample){.source = in_kernel(*state, "#define N 2",
                                     "#if FROM_A_WRAPPER == 3 && N == 2\nboth_are_right\n#endif")});
    unit.predefined = &(rp_macro_source){list_macros};
    const char *text = "";
    assert_ok(rp_source_assemble(*state, &unit, RP_DIALECT_HOST, "", &text));
    assert_contains(text, "both_are_right");
}

static void headers_come_from_the_module(void **state)
{
    assert_body(*state,
                (sample){.name = "src/main.cu",
                         .source = "#define NAME \"../lib/a.h\"\n#include NAME\n#include <a.h>\n"
                                   "__global__ void k() {\n#include <b.h>\n#include \"b.h\"\n}",
                         .headers = {{"lib/a.h",
                                      "#pragma once\n#ifdef A\n#error twice\n#endif\n#define A 1"},
                                     {"lib/b.h", "A;"}},
                         .folders = "lib"},
                "1; 1;");
}

static void files_are_taken_as_people_save_them(void **state)
{
    const char *clean = "", *saved = "";
    assert_ok(assemble(
        *state, (sample){.source = "#define A \\\n 1\n__global__ void k() { A; } // x\n"}, &clean));
    assert_ok(assemble(
        *state,
        (sample){.source = "\xef\xbb\xbf#define A \\\r\n 1\r\n__global__ void k() { A; } // \xe9"},
        &saved));
    assert_string_equal(clean, saved);
    assert_string_equal(kept_text(*state, (sample){.source = "", .kernels = ""}), "");
}

static void mistakes_name_their_place(void **state)
{
    static const char *const cases[][2] = {
        {"\n#if 1\n", "main.cu:2: error: this #if has no #endif"},
        {"#endif", "main.cu:1: error: #endif without #if"},
        {"\n\n#error no good", "main.cu:3: error: #error no good"},
        {"#if 1 +\n#endif", "main.cu:1: error: this condition lacks a value"},
        {"#ifdef\n#endif", "this condition lacks a value"},
        {"#if 1 / 0\n#endif", "divides by zero"},
        {"#define F(a, b) a\nF(1)", "main.cu:2: error: the macro F takes 2 arguments"},
        {"#define F(a b) a", "the parameters of F are malformed"},
        {"#incldue <a>", "not a directive"},
        {"#include \"main.cu\"", "includes nest more than"},
        {"\nvoid f() {\n", "main.cu:2: error: this '{' is never closed"},
        {"void f() {\ng(;\n}", "main.cu:3: error: '}' cannot close the '(' of line 2"},
        {"/* x", "this comment never ends"},
    };
    for (size_t i = 0; i < RP_COUNT(cases); i++)
        assert_fails(assemble(*state, (sample){.source = cases[i][0]}, NULL), RP_COMPILE,
                     cases[i][1]);
}

static void expansion_has_a_limit(void **state)
{
    const char *source = "#define A0\n";
    for (int i = 1; i < 40; i++)
        source = rp_format(*state, "%s#define A%d A%d A%d\n", source, i, i - 1, i - 1);
    assert_fails(assemble(*state, (sample){.source = rp_format(*state, "%sA39", source)}, NULL),
                 RP_COMPILE, "come to more than");
}

static void a_missing_header_never_decides_a_kernel(void **state)
{
    static const char *const cases[][2] = {
        {"#ifdef WIDE\ntypedef double real;\n#else\ntypedef float real;\n#endif", "real x;"},
        {"#ifndef WIDE\n#define WIDE 4\n#endif", "f(WIDE);"},
        {"#if WIDE\n#define STEP 2\n#endif", "#ifdef STEP\nf();\n#endif"},
        {"struct s {\n#ifdef WIDE\nint pad;\n#endif\nint x; };", "s a;"},
        {"#ifdef WIDE\n__device__ int f(double);\n#endif\n__device__ int f(float);", "f(1.0);"},
    };
    for (size_t i = 0; i < RP_COUNT(cases); i++) {
        const char *before = rp_format(*state, "#include \"settings.h\"\n%s", cases[i][0]);
        sample given = {.source = in_kernel(*state, before, cases[i][1])};
        assert_fails(assemble(*state, given, NULL), RP_COMPILE,
                     "missing header settings.h may define");
        given.options = "-UWIDE -USTEP";
        assert_ok(assemble(*state, given, NULL));
        assert_body(*state, (sample){.source = in_kernel(*state, before, "")}, "");
    }
    assert_fails(
        assemble(*state,
                 (sample){.source = in_kernel(*state, "", "int a[] = {\n#include \"a.inc\"\n};")},
                 NULL),
        RP_COMPILE, "main.cu:4: error: a.inc is not among the program's files");
    const char *library = "#include <cublas_v2.h>\n#ifndef N\n#define N 4\n#endif";
    assert_body(*state, (sample){.source = in_kernel(*state, library, "N")}, "4");
    assert_fails(
        assemble(*state,
                 (sample){.source = in_kernel(*state, library, "#if CUBLAS_VER_MAJOR\nx;\n#endif")},
                 NULL),
        RP_COMPILE, "cublas_v2.h may define");
}

static void a_stored_source_is_not_vetted_again(void **state)
{
    const char *before = "#include <params.h>\n#ifndef N\n#define N 4\n#endif", *text;
    rp_unit unit = unit_of(*state, (sample){.source = in_kernel(*state, before, "N")});
    assert_ok(rp_source_assemble(*state, &unit, RP_DIALECT_HOST, "", &text));
    unit.vetted = true;
    assert_fails(rp_source_assemble(*state, &unit, RP_DIALECT_HOST, "", &text), RP_COMPILE,
                 "params.h may define");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(macros_expand_as_the_language_says),
        ARENA_TEST(tokens_join_only_where_they_are_pasted),
        ARENA_TEST(conditions_follow_the_arithmetic_of_c),
        ARENA_TEST(the_device_branch_is_taken_for_either_vendor),
        ARENA_TEST(conditions_see_the_compilers_own_macros),
        ARENA_TEST(headers_come_from_the_module),
        ARENA_TEST(files_are_taken_as_people_save_them),
        ARENA_TEST(mistakes_name_their_place),
        ARENA_TEST(expansion_has_a_limit),
        ARENA_TEST(a_missing_header_never_decides_a_kernel),
        ARENA_TEST(a_stored_source_is_not_vetted_again),
    };
    return cmocka_run_group_tests(tests, NULL, NULL) != 0;
}
