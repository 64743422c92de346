#include "program/fixture.h"

#include "base/text.h"

#include <iconv.h>
#include <math.h>
#include <stddef.h>

static const char SAXPY[] = "name: saxpy\n"
                            "sizes: {n: {min: 1, max: 1000}}  # a comment\n"
                            "buffers:\n"
                            "  x: {type: f32, shape: [n], init: {uniform: [-1, 1]}}\n"
                            "  y: {type: f32, shape: [n], init: {normal: [0, 1]}}\n"
                            "steps:\n"
                            "  - kernel: saxpy\n"
                            "    source: k.hip\n"
                            "    block: [256]\n"
                            "    threads: [n]\n"
                            "    args: [{f32: 2.5}, x, y, {u32: n}]\n"
                            "outputs:\n"
                            "  y: {ulp: 2}\n";

#define LAUNCH "kernel: k, source: k.hip, block: 1, grid: 1"

/* Its one step is on line 4, from column 5. */
static rp_error *load_step(fixture *it, const char *step)
{
    return load_text(it, rp_format(it->arena,
                                   "sizes: {n: 10}\n"
                                   "buffers: {x: {type: f32, shape: [n]}, y: {type: f32, shape: "
                                   "[2, 5]}, z: {type: i16, shape: 3}}\n"
                                   "steps:\n  - %s\noutputs: {x: {}}\n",
                                   step));
}

static rp_error *load_buffer(fixture *it, const char *buffer)
{
    return load_text(
        it, rp_format(it->arena, "buffers:\n  x: {%s}\nsteps: []\noutputs: {x: {}}\n", buffer));
}

static rp_error *load_output(fixture *it, const char *output)
{
    return load_text(it, rp_format(it->arena,
                                   "buffers: {x: {type: f32, shape: 2}, y: {type: f32, shape: 2},\n"
                                   "  b: {type: bool, shape: 8}}\nsteps: []\noutputs: %s\n",
                                   output));
}

static const rp_argument *argument_of(fixture *it, const char *argument)
{
    assert_ok(load_step(it, rp_format(it->arena, "{" LAUNCH ", args: [%s]}", argument)));
    return it->program.steps.items[0].launch->arguments.items;
}

static void assert_is_saxpy(const fixture *it)
{
    const rp_program *program = &it->program;
    assert_string_equal(program->name, "saxpy");
    assert_int_equal(program->sizes.items[0].value, 1000);
    assert_int_equal(rp_buffer_size(&program->buffers.items[1]), 4000);
    const rp_recipe *recipe = program->buffers.items[0].init->recipe;
    assert_true(recipe->kind == RP_RECIPE_UNIFORM && recipe->a == -1 && recipe->b == 1);
    assert_int_equal(recipe->seed, rp_recipe_seed(0, "x"));
    assert_true(fabsf(((const float *)contents(it, program->buffers.items[0].init))[999]) <= 1);
    const rp_launch *launch = program->steps.items[0].launch;
    assert_memory_equal(launch->grid, ((uint64_t[]){4, 1, 1}), sizeof launch->grid);
    assert_memory_equal(launch->block, ((uint64_t[]){256, 1, 1}), sizeof launch->block);
    assert_int_equal(launch->arguments.count, 4);
    assert_memory_equal(launch->arguments.items[0].bytes.data, &(float){2.5F}, 4);
    assert_int_equal(launch->arguments.items[2].relocations.items[0].buffer, 1);
    assert_memory_equal(launch->arguments.items[3].bytes.data, &(uint32_t){1000}, 4);
    const rp_output *output = program->outputs.items;
    assert_true(output->view.range.buffer == 1 && output->view.range.size == 4000);
    assert_true(output->after == RP_NONE && output->expect_buffer == RP_NONE);
    assert_true(output->rule.kind == RP_RULE_ULP && output->rule.ulp == 2);
}

static void reads_a_whole_program(void **state)
{
    fixture it = new_fixture(*state);
    assert_ok(load_text(&it, SAXPY));
    assert_is_saxpy(&it);
}

static void reads_files_as_people_save_them(void **state)
{
    fixture it = new_fixture(*state);
    const char *crlf = rp_join(it.arena, rp_split(it.arena, SAXPY, "\n"), "\r\n");
    const char *const texts[] = {
        crlf,
        rp_format(it.arena, "\xef\xbb\xbf%s", crlf),
        rp_format(it.arena, "%%YAML 1.2\n---\n%s...\n---\n", SAXPY),
        "{\n\t\"name\":\"saxpy\",\"sizes\":{\"n\":1e3},\n\t\"buffers\":{\n"
        "\t\t\"x\":{\"type\":\"f32\",\"shape\":[\"n\"],\"init\":{\"uniform\":[-1.0,1E0]}},\n"
        "\t\t\"y\":{\"type\":\"f32\",\"shape\":[1000.0]}},\n\t\"steps\":[{\"kernel\":\"saxpy\","
        "\"source\":\".\\/k.hip\",\"block\":[256],\"threads\":[1000],\"args\":[{\"f32\":25e-1},"
        "\"x\",\"y\",{\"u32\":\"n\"}]}],\"outputs\":{\"y\":{\"ulp\":2}}}",
    };
    for (size_t i = 0; i < RP_COUNT(texts); i++) {
        assert_ok(load_text(&it, texts[i]));
        assert_is_saxpy(&it);
    }
    char wide[2048], *in = (char *)crlf, *out = wide;
    size_t left = strlen(crlf), room = sizeof wide;
    iconv_t converter = iconv_open("UTF-16", "UTF-8");
    assert_int_equal(iconv(converter, &in, &left, &out, &room), 0);
    iconv_close(converter);
    write_text(it.arena, it.folder, "mes données/k.hip", "");
    const char *path = path_in(&it, "mes données/é t.yaml");
    assert_ok(rp_file_write(path, wide, sizeof wide - room));
    assert_ok(load_path(&it, path));
    assert_is_saxpy(&it);
    assert_ok(rp_file_write(path, strchr(SAXPY, '\n'), strlen(strchr(SAXPY, '\n'))));
    assert_ok(load_path(&it, path));
    assert_string_equal(it.program.name, "é t");
}

static rp_sizes one_size(rp_arena *arena, const char *name, uint64_t value)
{
    rp_sizes sizes = {0};
    *RP_PUSH(arena, sizes) = (rp_size){.name = name, .value = value};
    return sizes;
}

static void makes_a_case_for_each_listed_size(void **state)
{
    fixture it = new_fixture(*state);
    const char *path =
        write_text(it.arena, it.folder, "p.yaml",
                   "sizes: {m: [1, 2], n: [0, 30, 4*10], r: {min: 2, max: 9}, all: m * n + r}\n"
                   "buffers: {x: {type: u8, shape: [all]}}\nsteps: []\noutputs: {x: }\n");
    rp_program_file *file;
    rp_sizes none = {0};
    assert_ok(rp_program_file_open(it.arena, path, one_size(it.arena, "other", 1), &file));
    assert_true(rp_program_file_has_size(file, "r") && !rp_program_file_has_size(file, "other"));
    assert_int_equal(rp_program_file_case_count(file), 6);
    assert_string_equal(rp_program_file_case_name(file, 0), "p-m1-n0");
    assert_ok(rp_program_file_load(it.arena, file, 4, none, UINT64_MAX, &it.program, &it.store));
    assert_string_equal(it.program.name, "p-m2-n30");
    assert_int_equal(rp_buffer_size(it.program.buffers.items), 69);

    rp_sizes defaults = one_size(it.arena, "r", 3);
    *RP_PUSH(it.arena, defaults) = (rp_size){.name = "all", .value = 1};
    assert_ok(
        rp_program_file_load(it.arena, file, 4, defaults, UINT64_MAX, &it.program, &it.store));
    assert_int_equal(rp_buffer_size(it.program.buffers.items), 63);

    rp_sizes chosen = one_size(it.arena, "n", 7);
    *RP_PUSH(it.arena, chosen) = (rp_size){.name = "r", .value = 5};
    assert_ok(rp_program_file_open(it.arena, path, chosen, &file));
    assert_int_equal(rp_program_file_case_count(file), 2);
    assert_ok(
        rp_program_file_load(it.arena, file, 1, defaults, UINT64_MAX, &it.program, &it.store));
    assert_string_equal(it.program.name, "p-m2-n7");
    assert_int_equal(rp_buffer_size(it.program.buffers.items), 19);

    assert_ok(rp_program_file_open(it.arena, path, one_size(it.arena, "r", 10), &file));
    assert_fails(rp_program_file_load(it.arena, file, 0, none, UINT64_MAX, &it.program, &it.store),
                 RP_INVALID, "p.yaml:1:41: r=10 is outside its range, 2 to 9");
}

static void evaluates_expressions(void **state)
{
    static const struct {
        const char *text;
        int64_t value;
    } cases[] = {
        {"n", 10},           {"2 + 3 * n", 32},
        {"(2 + 3) * n", 50}, {"n - 3 - 2", 5},
        {"100 / n / 3", 3},  {"n % 4 * 2", 4},
        {"-n / 3", -3},      {"-n % 3", -1},
        {"2 - -n", 12},      {"0x1e+3", 33},
        {"1e+3 + 1", 1001},  {"010", 10},
        {"+ 7", 7},          {"0 - 9223372036854775808", INT64_MIN},
    };
    fixture it = new_fixture(*state);
    for (size_t i = 0; i < RP_COUNT(cases); i++)
        assert_memory_equal(
            argument_of(&it, rp_format(it.arena, "{i64: %s}", cases[i].text))->bytes.data,
            &cases[i].value, 8);
    assert_memory_equal(argument_of(&it, "{u64: 18446744073709551605 + n}")->bytes.data,
                        &(uint64_t){UINT64_MAX}, 8);
    assert_memory_equal(argument_of(&it, "{f64: 2 * n}")->bytes.data, &(double){20}, 8);
    assert_memory_equal(argument_of(&it, "{f64: .5}")->bytes.data, &(double){0.5}, 8);
    assert_memory_equal(argument_of(&it, "{f32: 1e-3}")->bytes.data, &(float){1e-3F}, 4);
}

static void lays_out_arguments_as_c_does(void **state)
{
    typedef struct {
        uint8_t a;
        struct {
            int16_t b;
            void *p;
            uint8_t c;
        } inner;
        float three[3];
        _Alignas(8) uint32_t two[2];
        void *none;
        _Alignas(16) double four[4];
        bool last;
    } wanted_type;
    static const wanted_type wanted = {1, {-2, NULL, 3}, {4, 5, 6}, {7, 10}, NULL, {1, 2, 3, 4}, 1};
    fixture it = new_fixture(*state);
    const rp_argument *argument = argument_of(
        &it, "{struct: [{u8: 1}, {struct: [{i16: -2}, {buffer: z, offset: 3}, {u8: 3}]}, "
             "{f32x3: [4, 5, 6]}, {u32x2: [7, n]}, null, {f64x4: [1, 2, 3, 4]}, {bool: true}]}");
    assert_string_equal(argument->layout, "{u8,{i16,ptr,u8},f32x3,u32x2,ptr,f64x4,bool}");
    assert_int_equal(argument->bytes.size, sizeof wanted);
    assert_memory_equal(argument->bytes.data, &wanted, sizeof wanted);
    assert_int_equal(argument->relocations.count, 1);
    const rp_relocation *pointer = argument->relocations.items;
    assert_int_equal(pointer->at, offsetof(wanted_type, inner.p));
    assert_true(pointer->buffer == 2 && pointer->offset == 6);

    argument = argument_of(&it, "null");
    assert_true(argument->bytes.size == 8 && argument->relocations.count == 0);
    assert_memory_equal(argument_of(&it, "{struct: [{u8: 0}, {c64: [1, -2]}]}")->bytes.data,
                        ((float[]){0, 0, 1, -2}), 16);
    assert_memory_equal(argument_of(&it, "{bf16: 1}")->bytes.data, "\x80\x3f", 2);
}

static void unrolls_loops(void **state)
{
    fixture it = new_fixture(*state);
    assert_ok(load_step(&it, "{for: {i: 4}, steps: [{for: {j: i}, steps: "
                             "[{fill: z, value: i * n + j}]}, {copy: x, to: y}]}"));
    const char *seen = "";
    RP_EACH (step, it.program.steps)
        seen = step->kind == RP_STEP_COPY
                   ? rp_format(it.arena, "%s c", seen)
                   : rp_format(it.arena, "%s %d", seen, step->pattern.data[0]);
    assert_string_equal(seen, " c 10 c 20 21 c 30 31 32 c");
    assert_int_equal(it.program.steps.items[1].pattern.size, 2);
    assert_true(it.program.steps.items[0].from->buffer == 0);
    assert_true(it.program.steps.items[0].to->buffer == 1);
}

static void reads_the_rest_of_a_launch(void **state)
{
    fixture it = new_fixture(*state);
    assert_ok(load_step(&it, "{kernel: 'ns::k<float, 256>', source: k.hip, block: [4, 3, 2], "
                             "threads: [n, 0, 2], shared: 4 * n, symbols: {'ns::table': z}}"));
    const rp_launch *launch = it.program.steps.items[0].launch;
    assert_string_equal(launch->kernel, "ns::k<float, 256>");
    assert_memory_equal(launch->grid, ((uint64_t[]){3, 0, 1}), sizeof launch->grid);
    assert_int_equal(launch->shared, 40);
    assert_string_equal(launch->symbols.items[0].name, "ns::table");
    assert_int_equal(launch->symbols.items[0].buffer, 2);
}

static void reads_first_contents(void **state)
{
    static const struct {
        const char *buffer, *bytes;
        size_t size;
    } cases[] = {
        {"type: u8, shape: [2, 2], init: {values: [[1, 2], [3, 4]]}", "\1\2\3\4", 4},
        {"type: u8, shape: [2, 2], init: {values: [1, 2, 3, 4]}", "\1\2\3\4", 4},
        {"type: u8, shape: [2, 1], init: {values: [1, 2]}", "\1\2", 2},
        {"type: i8, shape: [], init: {values: [-1]}", "\xff", 1},
        {"type: f64, shape: [0], init: {values: []}", "", 0},
        {"type: f64, shape: [3, 0], init: {normal: [0, 1]}", "", 0},
        {"type: f16, shape: 2, init: {values: [-.inf, 1]}", "\0\xfc\0\x3c", 4},
        {"type: bool, shape: 2, init: {values: [true, 0]}", "\1\0", 2},
        {"type: c64, shape: 2, init: {values: [[0, 2], 2]}", "\0\0\0\0\0\0\0@\0\0\0@\0\0\0\0", 16},
        {"type: f8e4m3, shape: 2, init: {fill: 448}", "\x7e\x7e", 2},
        {"type: i16, shape: 2, init: {uniform: [-2, -2]}", "\xfe\xff\xfe\xff", 4},
        {"init: {file: a.npy}", "\1\0\2\0", 4},
        {"type: bf16, shape: [2], init: {file: a.npy}", "\1\0\2\0", 4},
    };
    fixture it = new_fixture(*state);
    write_array(&it, "a.npy", RP_U16, 2, "\1\0\2\0");
    for (size_t i = 0; i < RP_COUNT(cases); i++) {
        assert_ok(load_buffer(&it, cases[i].buffer));
        const rp_buffer *buffer = it.program.buffers.items;
        assert_int_equal(rp_buffer_size(buffer), cases[i].size);
        assert_memory_equal(contents(&it, buffer->init), cases[i].bytes, cases[i].size);
    }
    for (rp_type type = RP_BOOL; type < RP_TYPE_COUNT; type++) {
        assert_ok(
            load_buffer(&it, rp_format(it.arena, "type: %s, shape: 9, init: {uniform: [0, 1]}",
                                       rp_type_name(type))));
        assert_int_equal(it.program.outputs.items[0].view.type, type);
        contents(&it, it.program.buffers.items[0].init);
    }
}

/* Reading a generated chunk checks its digest. */
static void digests_every_generated_chunk(void **state)
{
    fixture it = new_fixture(*state);
    assert_ok(load_buffer(&it, "type: u32, shape: 1048577, init: {uniform: [0, 99]}"));
    contents(&it, it.program.buffers.items[0].init);
    assert_ok(load_buffer(&it, "type: u32, shape: 5 * 1024 * 1024 * 256 + 1, init: {fill: 7}"));
    const rp_data *data = it.program.buffers.items[0].init;
    uint32_t *chunk = rp_arena_allocate(it.arena, RP_CHUNK_SIZE, 1);
    assert_int_equal(data->blob.chunks.count, 1281);
    assert_ok(rp_data_read_chunk(NULL, data, 1279, chunk));
    assert_ok(rp_data_read_chunk(NULL, data, 1280, chunk));
    assert_int_equal(chunk[0], 7);
}

static void reads_settings(void **state)
{
    fixture it = new_fixture(*state);
    assert_ok(load_text(&it, rp_format(it.arena,
                                       "%sseed: 0xffffffffffffffff\nwave: 64\n"
                                       "skip: {hip: needs wave 32}",
                                       SAXPY)));
    assert_int_equal(it.program.buffers.items[1].init->recipe->seed,
                     rp_recipe_seed(UINT64_MAX, "y"));
    assert_int_equal(it.program.wave, 64);
    assert_string_equal(rp_pairs_find(it.program.skips, "hip"), "needs wave 32");
}

static void reads_rules_and_truths(void **state)
{
    fixture it = new_fixture(*state);
    write_array(&it, "t.npy", RP_F32, 2, (float[]){1, 2});
    assert_ok(load_output(&it, "{x: {atol: 1e-3, rtol: .5, expect: t.npy}, "
                               "y: {rms: 0.25, expect: {buffer: x}}, b: {exact: true}}"));
    const rp_output *outputs = it.program.outputs.items;
    assert_true(outputs[0].rule.kind == RP_RULE_NEAR);
    assert_true(outputs[0].rule.atol == 1e-3 && outputs[0].rule.rtol == 0.5);
    assert_memory_equal(contents(&it, &(rp_data){.blob = *outputs[0].expect}), ((float[]){1, 2}),
                        8);
    assert_true(outputs[1].rule.kind == RP_RULE_RMS && outputs[1].rule.rms == 0.25);
    assert_int_equal(outputs[1].expect_buffer, 0);
    assert_true(outputs[2].rule.kind == RP_RULE_EXACT);

    rp_type type;
    rp_rule rule;
    assert_ok(rp_rule_parse("{type: bf16, rtol: 0.01}", &type, &rule));
    assert_true(type == RP_BF16 && rule.kind == RP_RULE_NEAR && rule.rtol == 0.01 && !rule.atol);
    assert_ok(rp_rule_parse("{ulp: 3}", &type, &rule));
    assert_true(type == RP_BYTES && rule.ulp == 3);
    assert_fails(rp_rule_parse("{rtoll: 1}", &type, &rule), RP_INVALID, "did you mean 'rtol'");
}

typedef struct {
    const char *text, *message;
} refusal;

static void assert_refusals(fixture *it, rp_error *(*load)(fixture *, const char *),
                            const refusal *cases, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        rp_error *error = load(it, cases[i].text);
        if (!error) fail_msg("took %s", cases[i].text);
        assert_non_null(error);
        assert_true(rp_starts_with(error->text, path_in(it, "p.yaml:")));
        assert_fails(error, RP_INVALID, cases[i].message);
    }
}

static void refuses_bad_steps(void **state)
{
#define ARGUMENT(text) "{" LAUNCH ", args: [" text "]}"
    static const refusal cases[] = {
        {"{kernel: k, blok: 1}", ":4:17: unknown key 'blok'; did you mean 'block'?"},
        {"{kernal: k, block: 1}", ":4:6: unknown key 'kernal'; did you mean 'kernel'?"},
        {"{block: 1}", "a step needs one of these keys: kernel, copy"},
        {"saxpy", "a step must be a map, but is a single value"},
        {"{op: Softmax, in: [x], out: [y]}", "'op' steps are not supported"},
        {"{" LAUNCH ", threads: 1}", "'threads' cannot go with 'grid'"},
        {"{" LAUNCH ", binary: k.hip}", "'binary' cannot go with 'source'"},
        {"{kernel: k, source: k.hip, grid: 1}", "'block' is missing"},
        {"{kernel: k, source: k.hip, block: 1}", "needed: threads, grid"},
        {"{kernel: k, source: k.hip, block: 0, threads: 1}", "a dimension of 0"},
        {"{kernel: k, source: k.hip, block: [], grid: 1}", "one, two or three"},
        {"{kernel: k, source: k.hip, block: [1, 1, 1, 1], grid: 1}", "more than 3 dimensions"},
        {"{kernel: k, source: k.hip, block: 1, grid: 0x100000000}", "does not fit in 32 bits"},
        {"{kernel: k, source: no.hip, block: 1, grid: 1}", "no.hip: No such file"},
        {"{kernel: k, source: ., block: 1, grid: 1}", "is a folder"},
        {"{kernel: 'k; int x', source: k.hip, block: 1, grid: 1}", "is not a C++ name"},
        {"{" LAUNCH ", options: [-DA, -fplugin=a.so]}", ":4:66: the option '-fplugin=a.so' is not"},
        {"{" LAUNCH ", symbols: {s: w}}", "unknown buffer 'w'"},
        {ARGUMENT("2.5"), "as in {f32: 2.5}"},
        {ARGUMENT("n"), "as in {i32: n}"},
        {ARGUMENT("xx"), "unknown buffer 'xx'; the nearest is 'x'"},
        {ARGUMENT("{f23: 1}"), "did you mean 'f32'"},
        {ARGUMENT("{ptr: 1}"), "unknown key 'ptr'"},
        {ARGUMENT("{f32: 1, u8: 1}"), "an argument is a buffer, null, or"},
        {ARGUMENT("[x]"), "an argument is a buffer, null, or"},
        {ARGUMENT("{buffer: x, ofset: 1}"), "did you mean 'offset'"},
        {ARGUMENT("{buffer: x, offset: 11}"), "11 is past the end of x, which has 10"},
        {ARGUMENT("{buffer: x, offset: 0x4000000000000000}"), "past the end"},
        {ARGUMENT("{u32x2: [1]}"), "u32x2 takes a list of 2"},
        {ARGUMENT("{u8: 26 * n}"), "260 is out of range for u8"},
        {ARGUMENT("{u32: -1}"), "out of range for u32"},
        {ARGUMENT("{i32: 1.5}"), "not an integer"},
        {ARGUMENT("{f16: 1e6}"), "out of range for f16"},
        {ARGUMENT("{f32: 1/n}"), "would divide as integers"},
        {ARGUMENT("{f32: }"), "a number must be a single value, but is empty"},
        {ARGUMENT("{i64: 1 / (n - 10)}"), "divides by zero"},
        {ARGUMENT("{i64: 1 % 0}"), "divides by zero"},
        {ARGUMENT("{u64: 0xffffffffffffffff * 0xffffffffffffffff}"), "overflows 64 bits"},
        {ARGUMENT("{u64: 0xffffffffffffffff + 1 - 1}"), "overflows 64 bits"},
        {ARGUMENT("{i64: (n}"), "expected ')' at the end"},
        {ARGUMENT("{i64: n n}"), "expected one of + - * / % at 'n'"},
        {ARGUMENT("{i64: n *}"), "expected a number, a size or '('"},
        {ARGUMENT("{i64: N}"), "unknown size 'N'; did you mean 'n'?"},
        {"{copy: x, to: z}", "x is f32[10] and z is i16[3]"},
        {"{copy: x, to: x}", "overlap"},
        {"{fill: x}", "'value' is missing"},
        {"{for: {n: 2}, steps: []}", "'n' is a size or a loop's variable already"},
        {"{for: {k: -1}, steps: []}", "is negative"},
        {"{for: 3, steps: []}", "as in {k: n}"},
        {"{for: {k: 3}, steps: [{fill: z, value: 1 / (2 - k)}]}", "by zero (with k = 2)"},
        {"{for: {k: 1e12}, steps: []}", "a loop repeats at most 1048576 times"},
        {"{for: {i: 1e4}, steps: [{for: {j: 1e4}, steps: [{copy: x, to: y}]}]}",
         "more than 1048576 steps"},
        {"{for: {i: 1e6}, steps: [{for: {j: 1e6}, steps: []}]}", "the loops expand to more"},
    };
    fixture it = new_fixture(*state);
    assert_refusals(&it, load_step, cases, RP_COUNT(cases));
    char signs[1000] = {0};
    memset(signs, '(', sizeof signs - 1);
    assert_fails(load_step(&it, rp_format(it.arena, "{fill: x, value: %s}", signs)), RP_INVALID,
                 "nests more than 64");
}

static void refuses_bad_buffers(void **state)
{
    static const refusal cases[] = {
        {"type: float, shape: 1", ":2:13: unknown type 'float'; the types are bool, i8"},
        {"type: bytes, shape: 1", "unknown type"},
        {"type:f32, shape: 1", "put a space after the colon"},
        {"type: f32", "'shape' is missing"},
        {"type: f32, shape: [-1]", "is negative"},
        {"type: f32, shape: [4,096]", "if '4,096' is one number"},
        {"type: f32, shape: [1e10, 1e10]", "the shape is too large"},
        {"type: f32, shape: 1e15, init: {fill: 0}", "more than 1 TiB"},
        {"type: f32, shape: 1e15, init: {values: [1]}", "there are 1 values"},
        {"type: u8, shape: [2, 2], init: {values: [[1, 2], [3]]}", "where the shape has 2"},
        {"type: u8, shape: [2, 2], init: {values: [[1, 2], 3]}", "must be a list"},
        {"type: u8, shape: 1, init: {}", "one of these keys is needed"},
        {"type: u8, shape: 1, init: {fill: 0, values: [1]}", "cannot go with"},
        {"type: u8, shape: 1, init: {uniform: [0, 256]}", "out of range"},
        {"type: u64, shape: 1, init: {uniform: [-1, -1]}", "out of range"},
        {"type: u8, shape: 1, init: {uniform: [2, 1]}", "the low end is above"},
        {"type: u8, shape: 1, init: {normal: [0, 1]}", "needs a floating-point type"},
        {"type: f32, shape: 1, init: {normal: 1}", "[mean, deviation]"},
        {"type: f32, init: {file: a.npy}", "a.npy holds f64[2], but x is f32[2]"},
        {"shape: [1, 2], init: {file: a.npy}", "a.npy holds f64[2], but x is f64[1, 2]"},
        {"init: {file: k.hip}", "k.hip: "},
        {"init: {file: b.npy}", "b.npy: No such file"},
    };
    fixture it = new_fixture(*state);
    write_array(&it, "a.npy", RP_F64, 2, (double[]){1, 2});
    assert_refusals(&it, load_buffer, cases, RP_COUNT(cases));
}

static void refuses_bad_outputs(void **state)
{
    static const refusal cases[] = {
        {"{}", "there are no outputs"},
        {"", "there are no outputs"},
        {"[x]", "must be a map"},
        {"{w: {}}", "unknown buffer 'w'"},
        {"{x: {ulps: 1}}", "did you mean 'ulp'"},
        {"{x: {ulp: 1, atol: 1}}", "'atol' cannot go with 'ulp'"},
        {"{x: {exact: false}}", "'exact' is true, or left out"},
        {"{x: {rtol: -1}}", "negative or not finite"},
        {"{x: {atol: .inf}}", "negative or not finite"},
        {"{x: {rms: .nan}}", "negative or not finite"},
        {"{b: {ulp: 1}}", "can only be compared exactly"},
        {"{x: {expect: a.npy}}", "a.npy holds f64[2], but x is f32[2]"},
        {"{x: {expect: {buffer: x}}}", "cannot expect itself"},
        {"{x: {expect: {buffer: b}}}", "b holds bool"},
    };
    fixture it = new_fixture(*state);
    write_array(&it, "a.npy", RP_F64, 2, (double[]){1, 2});
    assert_refusals(&it, load_output, cases, RP_COUNT(cases));
}

static void refuses_a_bad_top_level(void **state)
{
    static const refusal cases[] = {
        {"- a", ":1:1: a program must be a map, but is a list"},
        {"name: a\nbufers: {}", ":2:1: unknown key 'bufers'; did you mean 'buffers'?"},
        {"buffers: {}\nsteps: []", "the key 'outputs' is missing"},
        {"name: ../a", "has a slash in it"},
        {"name: \"a\\eb\"", "control character"},
        {"\"\\e[2J\": 1", "unknown key '?[2J'"},
        {"buffers: {a/b: {}}", "has a slash in it"},
        {"buffers: {null: {}}", "the null pointer"},
        {"wave: 16", "32 or 64"},
        {"skip: {rocm: slow}", "unknown key 'rocm'"},
        {"skip: {hip: }", "needs a reason"},
        {"sizes: {a-b: 1}", "not a name"},
        {"sizes: {inf: 1}", "is a value"},
        {"sizes: {n: m, m: 1}", "unknown size 'm'"},
        {"sizes: {n: []}", "lists 1 to"},
        {"sizes: {n: [1, 1]}", "listed twice"},
        {"sizes: {n: {min: 2, max: 1}}", "'min' is above 'max'"},
        {"sizes: {a: &v [1, 2, 3, 4, 5, 6, 7, 8, 9], b: *v, c: *v, d: *v}", "more than 4096 cases"},
    };
    fixture it = new_fixture(*state);
    assert_refusals(&it, load_text, cases, RP_COUNT(cases));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(reads_a_whole_program),
        ARENA_TEST(reads_files_as_people_save_them),
        ARENA_TEST(makes_a_case_for_each_listed_size),
        ARENA_TEST(evaluates_expressions),
        ARENA_TEST(lays_out_arguments_as_c_does),
        ARENA_TEST(unrolls_loops),
        ARENA_TEST(reads_the_rest_of_a_launch),
        ARENA_TEST(reads_first_contents),
        ARENA_TEST(digests_every_generated_chunk),
        ARENA_TEST(reads_settings),
        ARENA_TEST(reads_rules_and_truths),
        ARENA_TEST(refuses_bad_steps),
        ARENA_TEST(refuses_bad_buffers),
        ARENA_TEST(refuses_bad_outputs),
        ARENA_TEST(refuses_a_bad_top_level),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
