#include "module.h"

#include "target/source/strip/strip.h"

/* Read on the host and by both vendors, and by NVRTC with each of `others` as a further option. */
static rp_error *strip(rp_arena *arena, sample given, const char *others, const char **out_text)
{
    rp_unit unit = unit_of(arena, given);
    rp_readings readings = {0};
    for (rp_dialect dialect = RP_DIALECT_HOST; dialect <= RP_DIALECT_HIPRTC; dialect++)
        *RP_PUSH(arena, readings) = (rp_reading){dialect, unit.module->options, NULL};
    rp_strings each = rp_split(arena, others, " ");
    RP_EACH (option, each) {
        rp_reading *reading = RP_PUSH(arena, readings);
        reading->dialect = RP_DIALECT_NVRTC;
        rp_strings_extend(arena, &reading->options, unit.module->options);
        *RP_PUSH(arena, reading->options) = *option;
    }
    rp_stripped stripped;
    RP_TRY(rp_source_strip(arena, &unit, readings, unit.store, &stripped));
    rp_strings lines = stripped.module.options;
    RP_EACH (file, stripped.module.files) {
        rp_bytes bytes;
        RP_TRY(rp_blob_read(arena, unit.store, &file->blob, &bytes));
        rp_strings own = rp_split(arena, (const char *)bytes.data, "\n");
        RP_EACH (line, own)
            if (!rp_starts_with(*line, "// reprise"))
                *RP_PUSH(arena, lines) = rp_join(arena, rp_split(arena, *line, " "), " ");
    }
    *out_text = rp_join(arena, lines, "|");
    return NULL;
}

static void assert_strips(rp_arena *arena, sample given, const char *others, const char *expected)
{
    const char *text = "";
    assert_ok(strip(arena, given, others, &text));
    assert_string_equal(text, expected);
}

#define K "__global__ void k(int *x)"

static void host_code_and_comments_go(void **state)
{
    assert_strips(
        *state,
        (sample){.source = "// no\n#include <iostream>\n#include <cmath>\n#include \"missing.h\"\n"
                           "namespace no { namespace deep { void f() {}; } }\n"
                           "extern \"C\" { int no_c(); }\nconst char *no_key = \"no\";\n"
                           "namespace a { const int no_n = 1, no_m = 2; const int n = 2; }\n"
                           "__global__ void no_k() {}\n" K " { *x /* no */ += a::n; }\n"
                           "int main() {\n#pragma unroll no_n\nfor (;;); }"},
        NULL, "#include <cmath>|namespace a { const int n = 2; }|" K " { *x += a::n; }");
}

static void a_class_keeps_its_layout_and_its_device_members(void **state)
{
    assert_strips(*state,
                  (sample){.source = "struct S { int v; void no() {}\nvirtual void no_v() {}\n"
                                     "__host__ __device__ int f() { return v; } } no_s;\n" K
                                     " { *x = S().f(); }"},
                  NULL,
                  "struct S { int v;|virtual void host_only_2_0() {}|"
                  "__device__ int f() { return v; } } ;|" K " { *x = S().f(); }");
}

static void a_macro_keeps_only_what_it_gives_the_device(void **state)
{
    assert_strips(
        *state,
        (sample){.source = "#define NO 1\n#define LOG(text)\n#define FIRST(a, b) a\n"
                           "#define BOTH(name, label) __global__ void name(int *x) \\\n"
                           "{ LOG(\"no\") *x = FIRST(N, \"no\"); } void no_##name() { f(label); }\n"
                           "BOTH(k, \"no\")",
                 .options = "-DN=M -DM=3 -DNO_KEY=no -O2"},
        NULL,
        "-DN=M|-DM=3|-O2|#define FIRST(a, b) a|"
        "#define BOTH(name, label) __global__ void name(int *x) \\|"
        "{ *x = FIRST(N, ); }|BOTH(k, )");
}

static void macros_that_paste_quote_and_vary_stay_whole(void **state)
{
    static const char source[] =
        "#define CAT(a, b, c) a##b##c|#define V2 7|#define TEXT(x) #x|"
        "#define SAY(f, ...) printf(f, ##__VA_ARGS__)|#define MORE(...) 1 __VA_OPT__(+ "
        "__VA_ARGS__)|"
        "#define TURNS 4|#define UNROLL(n) _Pragma(TEXT(unroll n))|" K " {|"
        "SAY(TEXT(a b)); SAY(\"%d\", CAT(V,,2), MORE(), MORE(__LINE__));|"
        "UNROLL(TURNS) for (;;) {}|#pragma unroll TURNS|for (;;) {} }";
    assert_strips(*state, (sample){.source = rp_escape(*state, source, "|", "\n")}, NULL, source);
}

static void only_conditions_that_readings_differ_on_stay(void **state)
{
    sample given = {
        .source =
            "#if 0\nno\n#endif\n#define OLD (__CUDA_ARCH__ < 700)\n"
            "#ifdef BUG\nvoid no() {}\n#define TRACE(x) x++\n#else\n#define TRACE(x)\n#endif\n" K
            " {\n#ifndef __CUDA_ARCH__\nno();\n#elif OLD\n*x = 1;\n#elif __CUDA_ARCH__ > 0\n"
            "*x = 2;\n#else\nno();\n#endif\n#ifdef NO\nno();\n#endif\nTRACE(*x); }"};
    assert_strips(*state, given, "-DBUG -D__CUDA_ARCH__=600",
                  "#define OLD (__CUDA_ARCH__ < 700)|#ifdef BUG|#define TRACE(x) x++|#else|"
                  "#define TRACE(x)|#endif|" K
                  " {|#if OLD|*x = 1;|#else|*x = 2;|#endif|TRACE(*x); }");
    assert_strips(*state, given, NULL, K " {|*x = 2;|; }");
}

static void headers_lose_their_names_or_go(void **state)
{
    assert_strips(
        *state,
        (sample){.source = "#include \"no/host.h\"\n#include <two.h>\n#include \"no/two.h\"\n" K
                           " { assert(*x); *x = two(); }",
                 .headers = {{"no/host.h", "#pragma once\nvoid no();"},
                             {"no/two.h", "#pragma once\n__device__ int two() { return 2; }"}},
                 .folders = "no"},
        NULL,
        "#include \"stripped-1.h\"|#include \"stripped-1.h\"|" K
        " { assert(*x); *x = two(); }|#pragma once|__device__ int two() { return 2; }");
}

static void an_error_that_a_reading_meets_stays(void **state)
{
    assert_strips(*state, (sample){.source = "#ifdef OLD\n#error too old\n#endif\n" K " {}"},
                  "-DOLD", "#ifdef OLD|#error too old|#endif|" K " {}");
}

static void a_source_that_would_change_is_declined(void **state)
{
    const char *text;
    assert_fails(strip(*state,
                       (sample){.source = "int a = __COUNTER__;\n" K " { *x = __COUNTER__; }"},
                       NULL, &text),
                 RP_DECLINED, "main.cu");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(host_code_and_comments_go),
        ARENA_TEST(a_class_keeps_its_layout_and_its_device_members),
        ARENA_TEST(a_macro_keeps_only_what_it_gives_the_device),
        ARENA_TEST(macros_that_paste_quote_and_vary_stay_whole),
        ARENA_TEST(only_conditions_that_readings_differ_on_stay),
        ARENA_TEST(headers_lose_their_names_or_go),
        ARENA_TEST(an_error_that_a_reading_meets_stays),
        ARENA_TEST(a_source_that_would_change_is_declined),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
