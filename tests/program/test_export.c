#include "program/fixture.h"

#include "base/text.h"
#include "program/export.h"

#include <sys/stat.h>
#include <unistd.h>

static const char EVERYTHING[] =
    "name: 'a: #b'\nseed: 5\nwave: 64\nsizes: {n: [6], k: 2}\n"
    "skip: {hip: \"two\\nlines \\\" \\\\ \\L \\x7f\"}\n"
    "buffers:\n"
    "  x: {type: f32, shape: [n, k], init: {normal: [0, 1]}}\n"
    "  y: {type: f32, shape: [n * k]}\n"
    "  'null': {type: bf16, shape: [], init: {values: [1.5]}}\n"
    "  '<<': {type: c64, shape: [0]}\n"
    "  '1e3': {type: f8e5m2, shape: 3, init: {fill: 1}}\n"
    "  ' é, [\"*': {type: i64, shape: 600000, init: {uniform: [-5, 5]}}\n"
    "  t: {type: f32, shape: 2, init: {file: t.npy}}\n"
    "steps:\n"
    "  - &k {kernel: 'ns::k<float, 2>', source: in/a.hip, block: [2, 1, 3], threads: n,\n"
    "        shared: 8, options: ['-DT=unsigned int', -Iinc, -O2], symbols: {'ns::s': t},\n"
    "        args: [x, 'null', null, {buffer: y, offset: 3}, {f32: 0.1}, {f64: -.inf},\n"
    "               {f16: .nan}, {f32: -nan}, {c128: [1e-300, -0.0]}, {bool: true}, {u8x1: [1]},\n"
    "               {struct: [{struct: [{i8: -1}, '1e3']}, {u64x3: [1, 2, "
    "0xffffffffffffffff]}]}]}\n"
    "  - {<<: *k, options: [-Iinc]}\n"
    "  - {kernel: k, source: k.hip, block: 1, grid: 0}\n"
    "  - {kernel: k, binary: k.ptx, block: 1, grid: 1}\n"
    "  - {for: {i: 5000}, steps: [{copy: x, to: y}, {fill: '<<', value: [1, 2]}]}\n"
    "  - {for: {i: 9}, steps: [{fill: y, value: i}]}\n"
    "outputs:\n"
    "  x: {atol: 1e-7, rtol: 0.1}\n  y: {rms: 1e-5, expect: {buffer: x}}\n  'null': {ulp: 3}\n"
    "  t: {expect: t.npy}\n  '<<': {exact: true}\n";

static fixture load_everything(rp_arena *arena)
{
    fixture it = new_fixture(arena);
    write_array(&it, "t.npy", RP_F32, 2, (float[]){1, 2});
    write_text(arena, it.folder, "in/a.hip", "#include <b.h>\n#include \"empty/../c.h\"\n");
    write_text(arena, it.folder, "in/empty/unused.h", "");
    write_text(arena, it.folder, "in/c.h", "int c;");
    write_text(arena, it.folder, "inc/b.h", "int b;");
    write_text(arena, it.folder, "k.ptx", ".version 8.0\n.target sm_90\n.entry k() {}");
    assert_ok(load_text(&it, EVERYTHING));
    return it;
}

static void assert_same_bytes(rp_bytes a, rp_bytes b)
{
    assert_int_equal(a.size, b.size);
    if (a.size) assert_memory_equal(a.data, b.data, a.size);
}

#define BYTES_OF(list)                                                                             \
    ((rp_bytes){(const uint8_t *)(list).items, (list).count * sizeof *(list).items})

static void assert_same_launch(const rp_launch *a, const rp_launch *b)
{
    assert_true(a->module == b->module && a->shared == b->shared);
    assert_string_equal(a->kernel, b->kernel);
    assert_memory_equal(a->grid, b->grid, sizeof a->grid);
    assert_memory_equal(a->block, b->block, sizeof a->block);
    assert_int_equal(a->arguments.count, b->arguments.count);
    for (size_t i = 0; i < a->arguments.count; i++) {
        const rp_argument *one = &a->arguments.items[i], *other = &b->arguments.items[i];
        assert_string_equal(one->layout, other->layout);
        assert_same_bytes(one->bytes, other->bytes);
        assert_same_bytes(BYTES_OF(one->relocations), BYTES_OF(other->relocations));
    }
    assert_int_equal(a->symbols.count, b->symbols.count);
    for (size_t i = 0; i < a->symbols.count; i++) {
        assert_string_equal(a->symbols.items[i].name, b->symbols.items[i].name);
        assert_int_equal(a->symbols.items[i].buffer, b->symbols.items[i].buffer);
    }
}

static void assert_same_steps(const rp_program *a, const rp_program *b)
{
    assert_int_equal(a->steps.count, b->steps.count);
    for (size_t i = 0; i < a->steps.count; i++) {
        const rp_step *one = &a->steps.items[i], *other = &b->steps.items[i];
        assert_int_equal(one->kind, other->kind);
        if (one->launch) assert_same_launch(one->launch, other->launch);
        if (one->from) assert_memory_equal(one->from, other->from, sizeof(rp_range));
        if (one->to) assert_memory_equal(one->to, other->to, sizeof(rp_range));
        assert_same_bytes(one->pattern, other->pattern);
    }
}

static void assert_same_data(rp_arena *arena, const rp_program *a, const rp_program *b)
{
    assert_int_equal(a->buffers.count, b->buffers.count);
    for (size_t i = 0; i < a->buffers.count; i++) {
        const rp_buffer *one = &a->buffers.items[i], *other = &b->buffers.items[i];
        assert_string_equal(one->name, other->name);
        assert_true(one->type == other->type && rp_shape_equal(one->shape, other->shape));
        assert_true(one->init ? rp_blob_equal(&one->init->blob, &other->init->blob) : !other->init);
    }
    assert_int_equal(a->modules.count, b->modules.count);
    for (size_t i = 0; i < a->modules.count; i++) {
        const rp_module *one = &a->modules.items[i], *other = &b->modules.items[i];
        assert_true(one->kind == other->kind && rp_module_same_files(one, other));
        assert_string_equal(rp_join(arena, one->options, "\n"),
                            rp_join(arena, other->options, "\n"));
        assert_string_equal(rp_join(arena, one->include_folders, "\n"),
                            rp_join(arena, other->include_folders, "\n"));
    }
    assert_int_equal(a->outputs.count, b->outputs.count);
    for (size_t i = 0; i < a->outputs.count; i++) {
        const rp_output *one = &a->outputs.items[i], *other = &b->outputs.items[i];
        assert_string_equal(one->name, other->name);
        assert_string_equal(rp_rule_text(arena, &one->rule), rp_rule_text(arena, &other->rule));
        assert_int_equal(one->expect_buffer, other->expect_buffer);
        assert_true(one->expect ? rp_blob_equal(one->expect, other->expect) : !other->expect);
    }
}

static void the_loader_takes_it_back(void **state)
{
    fixture it = load_everything(*state), back = {it.arena, temporary_folder(it.arena), {0}, NULL};
    assert_ok(rp_program_export(&it.program, it.store, back.folder));
    assert_ok(load_path(&back, path_in(&back, "program.yaml")));
    assert_string_equal(back.program.name, "a: #b-n6");
    assert_true(back.program.seed == 5 && back.program.wave == 64);
    assert_int_equal(back.program.sizes.items[0].value, 6);
    assert_string_equal(back.program.skips.items[0].value, it.program.skips.items[0].value);
    assert_same_data(it.arena, &it.program, &back.program);
    assert_same_steps(&it.program, &back.program);

    rp_bytes text;
    assert_ok(rp_file_read(it.arena, path_in(&back, "program.yaml"), &text));
    assert_contains((const char *)text.data, "  - for: {k_: 5000}\n");
    assert_int_equal(access(path_in(&back, "inputs/x.npy"), R_OK), 0);
    assert_int_equal(access(path_in(&back, "sources/inc/b.h"), R_OK), 0);
}

static void follows_no_symbolic_link(void **state)
{
    static const char *const links[] = {"program.yaml", "inputs", "inputs/t.npy", "sources/in"};
    fixture it = load_everything(*state);
    const char *outside = temporary_folder(it.arena);
    for (size_t i = 0; i < RP_COUNT(links); i++) {
        fixture out = {.arena = it.arena, .folder = temporary_folder(it.arena)};
        const char *link = path_in(&out, links[i]);
        assert_ok(rp_make_folders(rp_path_folder(it.arena, link)));
        assert_int_equal(symlink(strchr(links[i], '.') ? path_in(&it, "k.hip") : outside, link), 0);
        assert_fails(rp_program_export(&it.program, it.store, out.folder), RP_INVALID,
                     "is a symbolic link");
        assert_int_equal(access(path_in(&out, "inputs/x.npy"), F_OK), -1);
    }
    it.program.modules.items[0].files.items[0].name = "../../a.hip";
    assert_fails(rp_program_export(&it.program, it.store, outside), RP_INVALID, "'..'");
    const char *path;
    assert_fails(rp_export_path(it.arena, outside, "golden/../../x", &path), RP_INVALID, "'..'");
    assert_int_equal(rmdir(outside), 0);
}

static void refuses_by_name_what_it_cannot_express(void **state)
{
    fixture it = load_everything(*state);
    const char *folder = temporary_folder(it.arena);
    rp_program *program = &it.program;
    rp_argument *arguments = program->steps.items[0].launch->arguments.items;
#define REFUSES(part, value, message)                                                              \
    do {                                                                                           \
        __typeof__(part) before = (part);                                                          \
        (part) = (value);                                                                          \
        assert_fails(rp_program_export(program, it.store, folder), RP_DECLINED, message);          \
        (part) = before;                                                                           \
    } while (0)
    REFUSES(program->origin, RP_CAPTURED, "the capture of an application");
    REFUSES(program->buffers.items[0].address, 4096, "buffer x: a program file cannot express a");
    REFUSES(program->buffers.items[4].type, RP_BYTES, "bytes with no type");
    REFUSES(program->outputs.count, 0, "no outputs");
    REFUSES(program->outputs.items[0].after, 0, "output x: a program file cannot express an");
    REFUSES(program->outputs.items[0].view.type, RP_I32, "name, type or shape");
    REFUSES(arguments[0].layout, NULL, "step 0 (kernel ns::k<float, 2>): a program file cannot");
    REFUSES(arguments[0].layout, "u64", "a pointer within a number");
    REFUSES(arguments[0].relocations.items[0].offset, 1, "the middle of an element");
    REFUSES(arguments[2].bytes.data, (const uint8_t *)"12345678", "a pointer to no buffer");
    REFUSES(arguments[4].bytes.data, (const uint8_t *)"\1\0\xc0\x7f", "bits are 0x7fc00001");
    REFUSES(program->steps.items[10004].to->size, 4, "a fill of part of a buffer");
    rp_step read = {.kind = RP_STEP_READ, .from = program->steps.items[4].from};
    REFUSES(program->steps.items[4], read, "step 4 (read)");
    REFUSES(program->skips.items[0].value, "\xff", "UTF-8");
    assert_int_equal(rmdir(folder), 0);
}

static void a_missing_chunk_leaves_the_old_file(void **state)
{
    fixture it = load_everything(*state);
    const rp_buffer *buffer = &it.program.buffers.items[6];
    const char *path = write_text(it.arena, it.folder, "old.npy", "old");
    assert_fails(rp_export_array(NULL, buffer->init, buffer->type, buffer->shape, path), RP_INVALID,
                 "is missing");
    rp_bytes text;
    assert_ok(rp_file_read(it.arena, path, &text));
    assert_string_equal(text.data, "old");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(the_loader_takes_it_back),
        ARENA_TEST(follows_no_symbolic_link),
        ARENA_TEST(refuses_by_name_what_it_cannot_express),
        ARENA_TEST(a_missing_chunk_leaves_the_old_file),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
