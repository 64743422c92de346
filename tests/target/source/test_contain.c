/* Compiling reads no file outside the module. */
#include "module.h"
#include "support/kernel.h"

static void no_include_reaches_the_compiler(void **state)
{
    const char *path =
        write_text(*state, temporary_folder(*state), "private.h", "int private_word;");
    static const char *const refused[] = {"#include \"%s\"",    "#include <%s>",
                                          "#import \"%s\"",     "#define P \"%s\"\n#include P",
                                          "#embed \"%s\"",      "%%:include \"%s\"",
                                          "#inc\\\nlude \"%s\""};
    for (size_t i = 0; i < RP_COUNT(refused); i++)
        assert_fails(
            assemble(*state, (sample){.source = rp_format(*state, refused[i], path)}, NULL),
            RP_COMPILE, path);
    static const char *const ignored[] = {"#include \"../../../../../../..%s\"",
                                          "#include <cuda/../../../../../../..%s>\n",
                                          "#line 1 \"%s\"",
                                          "#pragma GCC dependency \"%s\"",
                                          "_Pragma(\"GCC dependency \\\"%s\\\"\")",
                                          "#include <reprise/../../../../..%s>"};
    for (size_t i = 0; i < RP_COUNT(ignored); i++)
        for (rp_dialect dialect = RP_DIALECT_HOST; dialect <= RP_DIALECT_HIPRTC; dialect++) {
            const char *source = rp_format(*state, "%s\n__global__ void k() { cuda; }",
                                           rp_format(*state, ignored[i], path)),
                       *text = "";
            assert_ok(assemble(*state, (sample){.source = source, .dialect = dialect}, &text));
            assert_null(strstr(text, "private_word"));
            /* It may be named in the first line, a comment. */
            assert_null(strstr(strchr(text, '\n'), path));
        }
    const char *made = "#define H #\n__global__ void k() {\nH include \"x\"\n}";
    assert_contains(kept_text(*state, (sample){.source = made}), "@ include");
}

static void no_directive_reaches_the_assembler(void **state)
{
    static const char *const statements[] = {
        "asm(\".incbin \\\"data\\\"\");", "__asm__ volatile(\"\\056inc\" \"bin \\\"data\\\"\");",
        "JOIN(as, m)(\".include \\\"data\\\"\");", "asm(R\"(.incbin \"data\")\");"};
    for (size_t i = 0; i < RP_COUNT(statements); i++) {
        sample given = {
            .source = rp_format(*state, "#define JOIN(a, b) a##b\n%s\n__global__ void k() { %s }",
                                statements[i], statements[i])};
        assert_null(strstr(kept_text(*state, given), "data"));
        given.dialect = RP_DIALECT_HIPRTC;
        assert_fails(assemble(*state, given, NULL), RP_DECLINED, "could read files");
    }
    static const char *const attributes[] = {
        "__attribute__((section(\"a\\n.incbin \\\"data\\\"\")))",
        "[[gnu::section(\"a; .incbin \\\"data\\\"\")]]"};
    for (size_t i = 0; i < RP_COUNT(attributes); i++) {
        sample given = {.source = rp_format(*state, "%s __global__ void k() {}", attributes[i])};
        assert_fails(assemble(*state, given, NULL), RP_DECLINED, "could read files");
    }
    assert_ok(assemble(
        *state,
        (sample){.source = "__global__ void k() { asm(\"v_add_f32 %0, 1.0, %0\" : \"+v\"(x)); }",
                 .dialect = RP_DIALECT_HIPRTC},
        NULL));
}

static void the_toolchains_macros_build_nothing(void **state)
{
    test_module module = {.source = "__global__ void k() { __CONCAT(as, m)(\"nop\"); }",
                          .kernels = "k"};
    assert_fails(build_module(*state, open_host(*state, true), &module), RP_COMPILE, "declared");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(no_include_reaches_the_compiler),
        ARENA_TEST(no_directive_reaches_the_assembler),
        ARENA_TEST(the_toolchains_macros_build_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL) != 0;
}
