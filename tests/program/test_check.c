/* Each test spoils one field at a time of a sound program with every kind of step. */
#include "program/fixture.h"

#include <math.h>

enum { X, Y, HEAP };
enum { ALLOCATE, UPLOAD, LAUNCH, COPY, FILL, OPERATOR, READ, FREE, STEP_COUNT };

#define COPY_OF(arena, ...) rp_copy(arena, &(__VA_ARGS__), sizeof(__VA_ARGS__))

static rp_range *range(rp_arena *arena, uint64_t buffer, uint64_t offset, uint64_t size)
{
    return COPY_OF(arena, (rp_range){.buffer = buffer, .offset = offset, .size = size});
}

static rp_program sound_program(rp_arena *arena)
{
    fixture it = new_fixture(arena);
    write_text(arena, it.folder, "k.hip", "#include <k.h>");
    write_text(arena, it.folder, "k.h", "");
    assert_ok(load_text(&it, "sizes: {m: 1, n: 2}\nskip: {hip: a, cpu: b}\nbuffers:\n"
                             "  x: {type: f32, shape: 4, init: {uniform: [0, 1]}}\n"
                             "  y: {type: f32, shape: 4}\n  heap: {type: f32, shape: 4}\n"
                             "steps: [{kernel: k, source: k.hip, options: -O2 -I., block: 2,\n"
                             "  grid: 1, args: [x, {struct: [y, y]}], symbols: {a: x, b: y}}]\n"
                             "outputs: {y: {expect: {buffer: x}}, heap: {}}"));
    rp_program program = it.program;
    program.buffers.items[HEAP].allocated = true;
    program.outputs.items[1].after = READ;
    rp_operator *op = COPY_OF(arena, (rp_operator){.name = "Relu"});
    *RP_PUSH(arena, op->inputs) = X;
    *RP_PUSH(arena, op->outputs) = Y;
    *RP_PUSH(arena, op->attributes) = (rp_attribute){.name = "a", .text = ""};
    *RP_PUSH(arena, op->attributes) = (rp_attribute){.name = "b"};
    rp_step steps[STEP_COUNT] = {
        [ALLOCATE] = {RP_STEP_ALLOCATE, .to = range(arena, HEAP, 0, 16)},
        [UPLOAD] = {RP_STEP_UPLOAD, .to = range(arena, HEAP, 0, 16),
                    .data = COPY_OF(arena, *program.buffers.items[X].init)},
        [LAUNCH] = program.steps.items[0],
        [COPY] = {RP_STEP_COPY, .from = range(arena, X, 0, 8), .to = range(arena, X, 8, 8)},
        [FILL] = {RP_STEP_FILL, .to = range(arena, Y, 4, 12),
                  .pattern = {(const uint8_t *)"abcdefgh", 4}},
        [OPERATOR] = {RP_STEP_OPERATOR, .op = op},
        [READ] = {RP_STEP_READ, .from = range(arena, HEAP, 16, 0)},
        [FREE] = {RP_STEP_FREE, .to = range(arena, HEAP, 0, 0)},
    };
    program.steps.items = rp_copy(arena, steps, sizeof steps);
    program.steps.count = program.steps.capacity = STEP_COUNT;
    assert_ok(rp_program_check(&program));
    return program;
}

#define WITH(part, value, assertion)                                                               \
    do {                                                                                           \
        __typeof__(part) before = (part);                                                          \
        (part) = (value);                                                                          \
        assertion;                                                                                 \
        (part) = before;                                                                           \
    } while (0)
#define REFUSES(part, value, message)                                                              \
    WITH(part, value, assert_fails(rp_program_check(&program), RP_INVALID, message))
#define TAKES(part, value) WITH(part, value, assert_ok(rp_program_check(&program)))

static void checks_settings(void **state)
{
    rp_program program = sound_program(*state);
    REFUSES(program.wave, 48, "not 32 or 64");
    REFUSES(program.origin, 9, "origin");
    REFUSES(program.sizes.items[1].name, "m", "used twice");
    REFUSES(program.skips.items[1].name, "hip", "used twice");
    REFUSES(program.skips.items[1].value, NULL, "no reason");
}

static void names_are_safe_as_file_names(void **state)
{
    rp_program program = sound_program(*state);
    const char *const bad[] = {NULL,
                               "",
                               ".",
                               "..",
                               "a/b",
                               "/",
                               "a\\b",
                               "a\n",
                               "\x1b[m",
                               "\x7f",
                               "\xc2\x9b",
                               "\xff",
                               "\xc3",
                               "\xc0\xaf",
                               "\xed\xa0\x80",
                               "\xf4\x90\x80\x80",
                               rp_format(*state, "%241s", "")};
    for (size_t i = 0; i < RP_COUNT(bad); i++) {
        REFUSES(program.name, bad[i], "name");
        REFUSES(program.buffers.items[Y].name, bad[i], "buffer 1: ");
        REFUSES(program.outputs.items[0].name, bad[i], "output 0: ");
    }
    const char *const good[] = {"read.0", "...", "é 行 😀", "-", rp_format(*state, "%240s", "")};
    for (size_t i = 0; i < RP_COUNT(good); i++)
        TAKES(program.buffers.items[Y].name, good[i]);
    REFUSES(program.buffers.items[HEAP].name, "x", "used twice");
    REFUSES(program.outputs.items[1].name, "y", "used twice");
}

static void checks_buffers(void **state)
{
    rp_program program = sound_program(*state);
    rp_buffer *x = &program.buffers.items[X];
    REFUSES(x->type, RP_TYPE_COUNT, "type is unknown");
    REFUSES(x->shape.count, RP_MAX_RANK + 1, "dimensions");
    REFUSES(x->shape.items[0], (uint64_t)1 << 62, "too large");
    REFUSES(x->shape.items[0], 5, "16 bytes, not 20");
    REFUSES(x->init->blob.chunks.count, 0, "need 1 chunks, not 0");
    REFUSES(x->init->recipe->a, NAN, "not a finite");
    REFUSES(x->address, UINT64_MAX - 8, "last address");
    rp_variable variable = {.name = "ns::table"};
    x->variable = &variable;
    assert_ok(rp_program_check(&program));
    REFUSES(variable.module, 1, "no module 1");
    REFUSES(variable.name, "a;b", "not a C++ name");
}

static void checks_modules(void **state)
{
    rp_program program = sound_program(*state);
    rp_module *module = program.modules.items;
    static const char *const bad[] = {"/etc/a.h", "../a.h", "a/../b", "a//b", "./a", "a/", "a\\b"};
    for (size_t i = 0; i < RP_COUNT(bad); i++) {
        REFUSES(module->files.items[1].name, bad[i], "module 0: a part of the path");
        REFUSES(module->include_folders.items[0], bad[i], "module 0: a part of the path");
    }
    TAKES(module->files.items[1].name, "a b/..c/é.h");
    REFUSES(module->files.items[1].name, "k.hip", "used twice");
    REFUSES(module->files.items[0].blob.size, RP_CHUNK_SIZE + 1, "need 2 chunks");
    REFUSES(module->files.count, 0, "no file");
    REFUSES(module->kind, RP_MODULE_CUDA, "a binary is one file");
    REFUSES(module->kind, 7, "kind is unknown");
    REFUSES(module->options.items[0], "-I/etc", "not allowed");
}

static void only_an_expression_is_pasted_into_source(void **state)
{
    rp_program program = sound_program(*state);
    rp_launch *launch = program.steps.items[LAUNCH].launch;
    static const char *const bad[] = {"k;",  "k{",  "k}",  "k\"", "k'",  "k#",  "k//",
                                      "k/*", "k\\", "k)(", "k(",  "k<%", "k%:", "k?\?<"};
    for (size_t i = 0; i < RP_COUNT(bad); i++) {
        REFUSES(launch->kernel, bad[i], "not a C++ name");
        REFUSES(launch->symbols.items[0].name, bad[i], "not a C++ name");
    }
    REFUSES(launch->kernel, "k\n#include <a>", "control character");
    REFUSES(launch->kernel, NULL, "empty");
    TAKES(launch->kernel, "::ns::k<const float *, -1, (4 / 2 > 1), a[2]>");
    program.modules.items[0].kind = RP_MODULE_CUDA;
    program.modules.items[0].files.count = 1;
    TAKES(launch->kernel, "k<main::{lambda()#1}>");
}

static void checks_launches(void **state)
{
    rp_program program = sound_program(*state);
    rp_launch *launch = program.steps.items[LAUNCH].launch;
    REFUSES(launch->module, RP_NONE, "step 2: there is no module");
    TAKES(launch->grid[1], 0);
    TAKES(launch->grid[1], UINT32_MAX);
    REFUSES(launch->grid[1], (uint64_t)1 << 32, "32 bits");
    REFUSES(launch->block[2], 0, "dimension of 0");
    REFUSES(launch->block[2], (uint64_t)1 << 31, "32 bits");
    REFUSES(launch->shared, (uint64_t)1 << 32, "shared memory");
    REFUSES(launch->symbols.items[1].name, "a", "used twice");
    REFUSES(launch->symbols.items[1].buffer, 3, "no buffer 3");

    rp_argument *pair = &launch->arguments.items[1];
    rp_relocation *second = &pair->relocations.items[1];
    REFUSES(second->at, 9, "argument 2: a pointer at byte 9 is outside");
    REFUSES(second->at, UINT64_MAX - 3, "is outside");
    REFUSES(second->buffer, 3, "no buffer 3");
    TAKES(second->offset, 16);
    REFUSES(second->offset, 17, "outside y");
    REFUSES(pair->layout, "{ptr,u8,ptr}", "has 24");
    static const char *const malformed[] = {"",           "{",          "{}",    "{ptr,ptr",
                                            "{ptr,ptr}}", "{ptr,,ptr}", "ptrx2", "u32x5",
                                            "c64x2",      "u64,u64"};
    for (size_t i = 0; i < RP_COUNT(malformed); i++)
        REFUSES(pair->layout, malformed[i], "malformed");
    REFUSES(pair->layout, memset(RP_NEW(*state, char, 100001), '{', 100000), "nests over");
    pair->layout = NULL;
    assert_ok(rp_program_check(&program));
    REFUSES(pair->bytes.size, 7, "is outside its 7 bytes");
    REFUSES(pair->bytes.size, SIZE_MAX, "more than 65536 bytes");
}

static void checks_other_steps(void **state)
{
    rp_program program = sound_program(*state);
    rp_step *steps = program.steps.items;
    REFUSES(steps[READ].kind, 99, "kind is unknown");
    for (size_t i = UPLOAD; i <= READ; i++)
        for (size_t other = 0; other < STEP_COUNT; other++)
            if (other != i) REFUSES(steps[i].kind, steps[other].kind, "its fields are not those");
    REFUSES(steps[READ].from->size, 1, "outside heap");
    REFUSES(steps[READ].from->size, UINT64_MAX - 7, "outside heap");
    REFUSES(steps[COPY].to->offset, UINT64_MAX - 3, "outside x");
    REFUSES(steps[COPY].to->offset, 7, "overlap");
    REFUSES(steps[COPY].from->offset, 1, "overlap");
    REFUSES(steps[COPY].to->size, 4, "copies 8 bytes to 4");
    REFUSES(steps[UPLOAD].to->size, 8, "16 bytes, not 8");
    REFUSES(steps[FILL].pattern.size, 3, "not 3");
    REFUSES(steps[FILL].pattern.size, 8, "does not divide 12");
    REFUSES(steps[OPERATOR].op->name, NULL, "empty");
    REFUSES(steps[OPERATOR].op->inputs.items[0], 3, "no buffer 3");
    REFUSES(steps[OPERATOR].op->outputs.items[0], 3, "no buffer 3");
    rp_attribute *attributes = steps[OPERATOR].op->attributes.items;
    rp_blob blob = {.size = 1};
    REFUSES(attributes[1].name, "a", "used twice");
    REFUSES(attributes[0].blob, &blob, "several values");
    REFUSES(attributes[1].blob, &blob, "need 1 chunks");
    steps[UPLOAD].to->size = steps[UPLOAD].data->blob.size = 15;
    assert_fails(rp_program_check(&program), RP_INVALID, "not a whole number of f32");
}

static void checks_lifetimes(void **state)
{
    rp_program program = sound_program(*state);
    rp_step *steps = program.steps.items;
    REFUSES(steps[ALLOCATE].kind, RP_STEP_FREE, "step 0: heap is used before it is allocated");
    REFUSES(steps[ALLOCATE], steps[FILL], "step 1: heap is used before");
    REFUSES(steps[FREE].kind, RP_STEP_ALLOCATE, "allocated twice");
    REFUSES(steps[READ], steps[FREE], "step 7: heap is used after it is freed");
    REFUSES(steps[FREE].to->buffer, X, "x exists for the whole run");
    TAKES(program.outputs.items[1].after, ALLOCATE);
    REFUSES(program.outputs.items[1].after, FREE, "output heap: heap is used after");
    REFUSES(program.outputs.items[1].after, RP_NONE, "output heap: heap is used after");
    REFUSES(program.outputs.items[0].expect_buffer, HEAP, "output y: heap is used after");

    steps[UPLOAD] = steps[FREE];
    program.steps.count = READ;
    program.outputs.count = 1;
    assert_ok(rp_program_check(&program));
    rp_launch *launch = steps[LAUNCH].launch;
    uint64_t *const uses[] = {&launch->arguments.items[1].relocations.items[1].buffer,
                              &launch->symbols.items[1].buffer,
                              &steps[COPY].from->buffer,
                              &steps[FILL].to->buffer,
                              steps[OPERATOR].op->inputs.items,
                              steps[OPERATOR].op->outputs.items};
    for (size_t i = 0; i < RP_COUNT(uses); i++)
        REFUSES(*uses[i], HEAP, "heap is used after it is freed");
}

static void checks_outputs(void **state)
{
    rp_program program = sound_program(*state);
    rp_output *y = &program.outputs.items[0], *heap = &program.outputs.items[1];
    REFUSES(y->view.range.offset, 1, "outside y");
    REFUSES(y->view.range.size, 12, "make 16 bytes");
    REFUSES(y->after, STEP_COUNT, "no step 8");
    REFUSES(y->rule.kind, 9, "rule is unknown");
    REFUSES(y->rule.atol, INFINITY, "not finite");
    REFUSES(y->rule.rtol, NAN, "not finite");
    REFUSES(y->rule.rms, -1, "negative");
    REFUSES(y->expect_buffer, 3, "no buffer 3");
    REFUSES(y->expect_buffer, Y, "its own buffer");
    REFUSES(y->view.type, RP_I32, "another type or size");
    rp_blob none = {0};
    REFUSES(heap->expect, &none, "0 bytes, not 16");
    REFUSES(y->expect, &program.buffers.items[X].init->blob, "both");
    heap->view.type = RP_BYTES;
    heap->view.range.size = 4;
    TAKES(heap->rule.kind, RP_RULE_EXACT);
    REFUSES(heap->rule.kind, RP_RULE_NEAR, "only be compared exactly");
}

/* Comparing every name with every other would take minutes here. */
static void finds_one_repeat_among_many_names(void **state)
{
    rp_program program = sound_program(*state);
    rp_output model = program.outputs.items[1];
    for (int i = 0; i < 300000; i++) {
        model.name = rp_format(*state, "read.%d", i);
        *RP_PUSH(*state, program.outputs) = model;
    }
    REFUSES(program.outputs.items[300001].name, "read.7", "output 300001: the name 'read.7' is");
}

static void a_step_names_what_it_reads_and_writes(void **state)
{
    static const char *const expected[STEP_COUNT] = {
        [ALLOCATE] = "w heap 0+16 bytes[16];",
        [UPLOAD] = "w heap 0+16 bytes[16];",
        [LAUNCH] = ("rw x 0+16 f32[4];rw y 0+16 f32[4];rw y 0+16 f32[4];"
                    "rw x 0+16 f32[4];rw y 0+16 f32[4];"),
        [COPY] = "r x 0+8 bytes[8];w x 8+8 bytes[8];",
        [FILL] = "w y 4+12 bytes[12];",
        [OPERATOR] = "r x 0+16 f32[4];w y 0+16 f32[4];",
        [READ] = "r heap 16+0 bytes[0];",
        [FREE] = "w heap 0+0 bytes[0];",
    };
    rp_program program = sound_program(*state);
    for (size_t i = 0; i < STEP_COUNT; i++) {
        const char *text = "";
        rp_uses uses = rp_step_access(*state, &program, &program.steps.items[i]);
        RP_EACH (use, uses) {
            rp_range at = use->view.range;
            text = rp_format(*state, "%s%s%s %s %d+%d %s;", text, use->reads ? "r" : "",
                             use->writes ? "w" : "", program.buffers.items[at.buffer].name,
                             (int)at.offset, (int)at.size,
                             rp_tensor_text(*state, use->view.type, use->view.shape));
        }
        assert_string_equal(text, expected[i]);
    }
}

static void a_view_counts_elements_and_not_the_gaps_between(void **state)
{
    rp_program program = sound_program(*state);
    rp_view view = rp_buffer_view(&program, Y);
    assert_int_equal(rp_view_count(&view), 4);
    view.shape = (rp_shape){(uint64_t[]){2}, 1, 1};
    view.strides = (rp_indices){(uint64_t[]){3}, 1, 1};
    assert_int_equal(rp_view_count(&view), 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(checks_settings),
        ARENA_TEST(names_are_safe_as_file_names),
        ARENA_TEST(checks_buffers),
        ARENA_TEST(checks_modules),
        ARENA_TEST(only_an_expression_is_pasted_into_source),
        ARENA_TEST(checks_launches),
        ARENA_TEST(checks_other_steps),
        ARENA_TEST(checks_lifetimes),
        ARENA_TEST(checks_outputs),
        ARENA_TEST(a_step_names_what_it_reads_and_writes),
        ARENA_TEST(a_view_counts_elements_and_not_the_gaps_between),
        ARENA_TEST(finds_one_repeat_among_many_names),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
