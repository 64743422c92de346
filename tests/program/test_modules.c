/* Sources, headers, options and binaries. */
#include "program/fixture.h"

#include "base/text.h"
#include "program/options.h"

#include <elf.h>
#include <unistd.h>

/* From app/p.yaml, with a step for each piece between semicolons. */
static rp_error *load_steps(fixture *it, const char *steps)
{
    const char *text = "buffers: {x: {type: u8, shape: 1}}\noutputs: {x: {}}\nsteps:\n";
    rp_strings pieces = rp_split(it->arena, steps, ";");
    RP_EACH (piece, pieces)
        text = rp_format(it->arena, "%s- {kernel: k, block: 1, grid: 1, %s}\n", text, *piece);
    return load_path(it, write_text(it->arena, it->folder, "app/p.yaml", text));
}

static void put(const fixture *it, const char *name, const char *text)
{
    write_text(it->arena, it->folder, name, text);
}

/* "its files | its include folders" */
static const char *gathered(fixture *it, const char *step)
{
    assert_ok(load_steps(it, step));
    const rp_module *module = it->program.modules.items;
    rp_strings names = {0};
    RP_EACH (file, module->files)
        *RP_PUSH(it->arena, names) = file->name;
    *RP_PUSH(it->arena, names) = "|";
    rp_strings_extend(it->arena, &names, module->include_folders);
    return rp_join(it->arena, names, " ");
}

static void gathers_headers_in_every_branch(void **state)
{
    fixture it = new_fixture(*state);
    for (const char *name = "abcdefghz"; *name; name++)
        put(&it, rp_format(it.arena, "app/%c.h", *name), "#include \"k.hip\"");
    put(&it, "app/sub/s.h", "#include \"t.h\"\n");
    put(&it, "app/sub/t.h", "#include \"../h.h\"\n");
    put(&it, "app/k.hip",
        "\xef\xbb\xbf#include \"a.h\"\r\n#include <hip/hip_runtime.h>\n#include \"absent.h\"\n"
        "#ifdef A\n  #  include\"b.h\"\n#else\n/* c */ # /* c */ include /* c\n */ "
        "\"c.h\"\n#endif\n"
        "#inc\\\r\nlude \\\n \"d.h\"\r#if __has_include ( \"e.h\" )\n#endif\n#import \"./f.h\"\n"
        "#include \"sub\\s.h\"\n#include \"sub\"\n#include <z.h>\n// #include \"z.h\"\n"
        "char *s = \"#include \\\"z.h\\\"\";\n#include \"\n#include \"g.h\"\n#include");
    assert_string_equal(gathered(&it, "source: k.hip"),
                        "k.hip a.h b.h c.h d.h e.h f.h sub/s.h g.h sub/t.h h.h |");
}

static void names_files_from_the_folder_that_has_them_all(void **state)
{
    fixture it = new_fixture(*state);
    put(&it, "app/up.hip", "#include \"../common/x.h\"");
    put(&it, "common/x.h", "");
    assert_string_equal(gathered(&it, "source: up.hip"), "app/up.hip common/x.h |");
    assert_string_equal(gathered(&it, "source: ../k.hip"), "k.hip |");
    assert_string_equal(gathered(&it, rp_format(it.arena, "source: '%s/k.hip'", it.folder)),
                        "k.hip |");
    /* A target could not follow this one out of the module and back. */
    put(&it, "app/back.hip", "#include \"../app/y.h\"");
    put(&it, "app/y.h", "");
    assert_string_equal(gathered(&it, "source: back.hip"), "app/back.hip app/y.h |");

    put(&it, "far/away/x.h", "#include \"../w.h\"");
    put(&it, "far/w.h", "");
    put(&it, "app/link.hip", "#include \"link/x.h\"");
    assert_int_equal(symlink("../far/away", path_in(&it, "app/link")), 0);
    assert_string_equal(gathered(&it, "source: link.hip"), "link.hip link/x.h w.h |");
}

static void searches_include_folders_in_order(void **state)
{
    fixture it = new_fixture(*state);
    put(&it, "app/k.hip", "#include \"a.h\"\n#include <b.h>\n#include <hip/hip_version.h>\n");
    static const char *const headers[] = {"app/a.h", "app/b.h", "one/a.h",
                                          "one/b.h", "two/b.h", "rocm/hip/hip_version.h"};
    for (size_t i = 0; i < RP_COUNT(headers); i++)
        put(&it, headers[i], "");
    assert_string_equal(
        gathered(&it, "source: k.hip, options: -I../rocm -I none -I ../one/ -I../two"),
        "app/k.hip app/a.h one/b.h | one");
    assert_string_equal(gathered(&it, "source: k.hip, options: [-I.]"), "k.hip a.h b.h | .");
    assert_int_equal(it.program.modules.items[0].options.count, 0);
}

static void shares_equal_modules(void **state)
{
    fixture it = new_fixture(*state);
    put(&it, "app/k.hip", "int other;");
    assert_ok(load_steps(&it, "source: ../k.hip, options: [--use_fast_math];"
                              "source: ./../k.hip, options: -ffast-math;"
                              "source: ../k.hip; source: k.hip; source: ../k.hip, options: [];"
                              "source: k.hip, options: [-DA, -DB]; source: k.hip, options: -DA"));
    static const uint64_t wanted[] = {0, 0, 1, 2, 1, 3, 4};
    for (size_t i = 0; i < RP_COUNT(wanted); i++)
        assert_int_equal(it.program.steps.items[i].launch->module, wanted[i]);
}

static rp_error *load_binary(fixture *it, const void *data, size_t size)
{
    assert_ok(rp_file_write(path_in(it, "k.bin"), data, size));
    return load_steps(it, "binary: ../k.bin");
}

static void tells_binaries_by_content(void **state)
{
    fixture it = new_fixture(*state);
    static const struct {
        const char *start;
        uint16_t machine;
        rp_module_kind kind;
    } cases[] = {
        {ELFMAG, EM_AMDGPU, RP_MODULE_HIP},
        {ELFMAG, EM_CUDA, RP_MODULE_CUDA},
        {"__CLANG_OFFLOAD_BUNDLE__", 0, RP_MODULE_HIP},
        {"CCOB", 0, RP_MODULE_HIP},
        {"\x50\xed\x55\xba", 0, RP_MODULE_CUDA},
        {"// a\n.version 8.0\n.target sm_90\n.visible .entry k()", 0, RP_MODULE_CUDA},
    };
    for (size_t i = 0; i < RP_COUNT(cases); i++) {
        Elf64_Ehdr header = {.e_machine = cases[i].machine};
        memcpy(&header, cases[i].start, strlen(cases[i].start));
        assert_ok(load_binary(&it, &header, sizeof header));
        assert_int_equal(it.program.modules.items[0].kind, cases[i].kind);
        assert_string_equal(it.program.modules.items[0].files.items[0].name, "k.bin");
    }
    assert_fails(load_steps(&it, "binary: ../k.bin, options: -O2"), RP_INVALID, "no 'options'");
    Elf64_Ehdr host = {.e_ident = ELFMAG, .e_machine = EM_X86_64};
    assert_fails(load_binary(&it, &host, sizeof host), RP_INVALID, "is not an AMD code object");
    assert_fails(load_binary(&it, ELFMAG, SELFMAG), RP_INVALID, "is not an AMD code object");
    assert_fails(load_binary(&it, "", 0), RP_INVALID, "is not an AMD code object");
}

static void stores_one_spelling_of_each_option(void **state)
{
    fixture it = new_fixture(*state);
    assert_ok(load_steps(&it,
                         "source: ../k.hip, options: [-D, A=1, -D B, '-DF(x,y)=x - y', -UC, -O,"
                         " --define-macro=E=, --std, c++20, -std=c++1z, --fmad=false,"
                         " -fgpu-flush-denormals-to-zero, -prec-div=false]"));
    assert_string_equal(rp_join(it.arena, it.program.modules.items[0].options, "|"),
                        "-DA=1|-DB|-DF(x,y)=x - y|-UC|-O1|-DE=|-std=c++20|-std=c++17|"
                        "-ffp-contract=off|--ftz=true|--prec-div=false");
    assert_fails(load_steps(&it, "source: ../k.hip, options: -O2 -D"), RP_INVALID, "lacks its");
}

static void allows_no_other_option(void **state)
{
    (void)state;
    static const char *const refused[] = {
        "",       "a.c",        "@file",    "-o",          "-include",     "-I.",
        "-B/tmp", "-Wl,-rpath", "-Xclang",  "-fplugin=a",  "-specs=a",     "-O4",
        "-Ofast", "-O2 -oa",    "-std=c99", "-std=c++17 ", "--fmad=false", "-D",
        "-D=1",   "-D1A",       "-DA B",    "-DA=1\n#x",   "-DA=1 -DB=2",  "-DA=\\",
        "-DA=/*", "-DF(x",      "-UA=1",    "-U",          NULL,
    };
    for (size_t i = 0; i < RP_COUNT(refused); i++)
        assert_fails(rp_option_check(refused[i]), RP_INVALID, "option");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(gathers_headers_in_every_branch),
        ARENA_TEST(names_files_from_the_folder_that_has_them_all),
        ARENA_TEST(searches_include_folders_in_order),
        ARENA_TEST(shares_equal_modules),
        ARENA_TEST(tells_binaries_by_content),
        ARENA_TEST(stores_one_spelling_of_each_option),
        cmocka_unit_test(allows_no_other_option),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
