/* Recordings for the tests, and ways to save them, well or badly. */
#ifndef RP_TESTS_ARCHIVE_SAMPLE_H
#define RP_TESTS_ARCHIVE_SAMPLE_H

#include "archive/index.h"
#include "archive/reader.h"
#include "archive/schema.h"
#include "archive/writer.h"
#include "base/file.h"
#include "support/check.h"

#include <string.h>

#define BYTES(literal) ((rp_bytes){(const uint8_t *)(literal), sizeof(literal) - 1})
#define KEEP(type, ...) ((type *)rp_copy(arena, &(type){__VA_ARGS__}, sizeof(type)))
#define ADD(list, ...) (*RP_PUSH(arena, list) = (__typeof__(*(list).items)){__VA_ARGS__})

static inline uint64_t next_random(uint64_t *state)
{
    uint64_t mixed = *state += 0x9e3779b97f4a7c15;
    mixed = (mixed ^ mixed >> 30) * 0xbf58476d1ce4e5b9;
    mixed = (mixed ^ mixed >> 27) * 0x94d049bb133111eb;
    return mixed ^ mixed >> 31;
}

static inline rp_bytes generate(rp_arena *arena, rp_recipe recipe, size_t count)
{
    size_t size = count * rp_type_size(recipe.type);
    uint8_t *data = RP_NEW(arena, uint8_t, size);
    rp_recipe_generate(&recipe, 0, count, data);
    return (rp_bytes){data, size};
}

static inline rp_bytes normal(rp_arena *arena, rp_type type, uint64_t seed, size_t count)
{
    return generate(
        arena, (rp_recipe){.kind = RP_RECIPE_NORMAL, .type = type, .seed = seed, .b = 1}, count);
}

static inline rp_values values_of(rp_store *store, rp_bytes bytes)
{
    return (rp_values){.sha256 = rp_sha256(bytes.data, bytes.size),
                       .blob = rp_memory_store_add(store, bytes)};
}

/* One buffer of bytes, which is also the output, with its truth. */
static inline rp_recording plain_recording(rp_arena *arena, rp_values values)
{
    rp_recording recording = {.program.name = "plain"};
    rp_shape shape = {0};
    ADD(shape, values.blob.size);
    ADD(recording.program.buffers, .name = "x", .shape = shape,
        .init = KEEP(rp_data, .blob = values.blob));
    ADD(recording.program.outputs, .name = "x", .view.range.size = values.blob.size,
        .view.shape = shape, .after = RP_NONE, .expect_buffer = RP_NONE);
    ADD(recording.reference, .values = rp_copy(arena, &values, sizeof values));
    return recording;
}

enum { SAMPLE_COUNT = 100, SAMPLE_SIZE = 400 };

static inline void add_sample_steps(rp_arena *arena, rp_store *store, rp_program *program)
{
    rp_launch *launch = KEEP(rp_launch, .module = 1, .kernel = "scale", .grid = {4, 3, 2},
                             .block = {32, 1, 1}, .shared = 1024);
    ADD(launch->arguments, .layout = "{u64,ptr}",
        .bytes = BYTES("\7\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0"));
    ADD(launch->arguments.items[0].relocations, .at = 8, .buffer = 1, .offset = 4);
    ADD(launch->symbols, .name = "table", .buffer = 1);
    ADD(launch->attributes, .name = "mode", .text = "");
    rp_operator *op = KEEP(rp_operator, .name = "Softmax");
    ADD(op->inputs, 0);
    ADD(op->outputs, 1);
    ADD(op->attributes, .name = "axis", .integers = {KEEP(int64_t, -1), 1, 1});
    ADD(op->attributes, .name = "alpha", .reals = {KEEP(double, 0.5), 1, 1});
    rp_blob matrix = rp_memory_store_add(store, BYTES("matrix"));
    ADD(op->attributes, .name = "matrix", .blob = rp_copy(arena, &matrix, sizeof matrix));

    rp_range *part = KEEP(rp_range, .buffer = 2, .offset = 8, .size = 4);
    ADD(program->steps, .kind = RP_STEP_ALLOCATE, .to = KEEP(rp_range, .buffer = 2));
    ADD(program->steps, .kind = RP_STEP_UPLOAD, .to = part,
        .data = KEEP(rp_data, .blob = rp_memory_store_add(store, BYTES("four"))));
    ADD(program->steps, .kind = RP_STEP_COPY, .from = part, .to = KEEP(rp_range, .size = 4));
    ADD(program->steps, .kind = RP_STEP_FILL, .to = part, .pattern = BYTES("\1\2"));
    ADD(program->steps, .kind = RP_STEP_READ, .from = part);
    ADD(program->steps, .kind = RP_STEP_LAUNCH, .launch = launch);
    ADD(program->steps, .kind = RP_STEP_OPERATOR, .op = op);
    ADD(program->steps, .kind = RP_STEP_FREE, .to = KEEP(rp_range, .buffer = 2));
}

static inline rp_program sample_program(rp_arena *arena, rp_store *store)
{
    rp_program program = {.name = "sample",
                          .origin = RP_CAPTURED,
                          .incomplete = "killed",
                          .seed = UINT64_MAX,
                          .wave = 64};
    ADD(program.sizes, .name = "n", .value = SAMPLE_COUNT);
    ADD(program.skips, .name = "hip", .value = "déjà vu");

    rp_shape shape = {KEEP(uint64_t, SAMPLE_COUNT), 1, 1};
    rp_recipe *recipe =
        KEEP(rp_recipe, .kind = RP_RECIPE_UNIFORM, .type = RP_F32, .seed = 5, .a = -1, .b = 2);
    rp_blob generated =
        rp_memory_store_add(rp_memory_store_new(arena), generate(arena, *recipe, SAMPLE_COUNT));
    rp_blob stored = rp_memory_store_add(store, normal(arena, RP_F32, 1, SAMPLE_COUNT));
    ADD(program.buffers, .name = "x", .type = RP_F32, .shape = shape,
        .init = KEEP(rp_data, .blob = generated, .recipe = recipe));
    ADD(program.buffers, .name = "y", .type = RP_F32, .shape = shape,
        .init = KEEP(rp_data, .blob = stored));
    ADD(program.buffers, .name = "heap", .shape = shape, .allocated = true,
        .address = 0x7f0000000000);
    ADD(program.buffers, .name = "counter", .type = RP_U32,
        .variable = KEEP(rp_variable, .module = 1, .name = "counter"));

    rp_module *source = RP_PUSH(arena, program.modules);
    ADD(source->files, .name = "scale.hip",
        .blob = rp_memory_store_add(store, BYTES("// source\n")));
    ADD(source->options, "-DN=4");
    ADD(source->include_folders, ".");
    ADD(program.modules, .kind = RP_MODULE_CUDA);
    ADD(program.modules.items[1].files, .name = "scale.cubin",
        .blob = rp_memory_store_add(store, BYTES("\177ELF")));
    add_sample_steps(arena, store, &program);

    ADD(program.outputs, .name = "y", .view.range = {.buffer = 1, .size = SAMPLE_SIZE},
        .after = RP_NONE, .view.type = RP_F32, .view.shape = shape,
        .rule = {.kind = RP_RULE_NEAR, .atol = 0.25, .rtol = 0.125}, .expect_buffer = 0);
    ADD(program.outputs, .name = "x", .view.range.size = SAMPLE_SIZE, .after = 0,
        .view.type = RP_F32, .view.shape = shape, .rule = {.kind = RP_RULE_ULP, .ulp = 2},
        .expect = rp_copy(arena, &stored, sizeof stored), .expect_buffer = RP_NONE);
    return program;
}

/* Small, sound, and with every kind of step. It is what sample-v1.reprise holds, so it stays as it
 * is: test_codec.c tests new fields by itself. */
static inline rp_recording sample_recording(rp_arena *arena, rp_store *store)
{
    rp_recording recording = {.program = sample_program(arena, store)};
    rp_values kept = values_of(store, normal(arena, RP_F32, 2, SAMPLE_COUNT));
    kept.scale = (rp_scale){.rms = 1.5, .peak = 3};
    rp_values omitted =
        values_of(rp_memory_store_new(arena), normal(arena, RP_F32, 3, SAMPLE_COUNT));
    omitted.omitted = omitted.varies = true;
    ADD(recording.reference, .values = rp_copy(arena, &kept, sizeof kept));
    ADD(recording.reference, .missing = "machine code");

    rp_golden golden = {.target = "cuda",
                        .kind = "cuda/sm_90",
                        .model = "Test/Model 1",
                        .recorded = "2026-01-02T03:04:05Z",
                        .repeats = 3,
                        .forced = true,
                        .stack.device = "test device"};
    ADD(golden.stack.components, .role = "runtime", .path = "/opt/caf\xe9/lib.so",
        .version = "12.4", .build = "ab12");
    ADD(golden.stack.flags, "-O3");
    ADD(golden.stack.environment, .name = "NVIDIA_TF32_OVERRIDE", .value = "");
    *RP_PUSH(arena, golden.outputs) = kept;
    *RP_PUSH(arena, golden.outputs) = omitted;
    for (size_t i = 0; i < recording.program.steps.count; i++)
        ADD(golden.timings, .seconds = (double)i, .spread = 0.5);
    ADD(golden.changes, .step = 1, .buffer = 2, .hash = 0xfedcba9876543210);
    ADD(golden.changes, .step = 5, .buffer = 1, .hash = 1, .varies = true);
    ADD(golden.binaries, .blob = rp_memory_store_add(store, BYTES("compiled")));
    ADD(golden.binaries.items[0].names, .name = "scale", .value = "_Z5scale");
    *RP_PUSH(arena, recording.goldens) = golden;
    return recording;
}

typedef struct {
    int fd;
    const char *path;
    rp_writer *writer;
} draft;

static inline draft new_file(rp_arena *arena)
{
    draft file = {0};
    assert_ok(rp_scratch_file(arena, &file.fd));
    file.path = rp_format(arena, "/proc/self/fd/%d", file.fd);
    return file;
}

static inline draft begin(rp_arena *arena)
{
    draft file = new_file(arena);
    assert_ok(rp_writer_begin(arena, file.fd, &file.writer));
    return file;
}

static inline draft save(rp_arena *arena, const rp_recording *recording, rp_store *store)
{
    draft file = begin(arena);
    assert_ok(rp_writer_finish(file.writer, recording, store));
    return file;
}

static inline draft save_sample(rp_arena *arena)
{
    rp_store *store = rp_memory_store_new(arena);
    rp_recording recording = sample_recording(arena, store);
    return save(arena, &recording, store);
}

static inline rp_archive *open_archive(rp_arena *arena, const char *path)
{
    rp_archive *archive = NULL;
    assert_ok(rp_archive_open(arena, path, &archive));
    assert_non_null(archive);
    return archive;
}

static inline rp_error *open_and_verify(const char *path)
{
    RP_SCRATCH(scratch);
    rp_archive *archive;
    RP_TRY(rp_archive_open(scratch, path, &archive));
    return rp_archive_verify(archive);
}

static inline rp_bytes saved_bytes(rp_arena *arena, const rp_recording *recording)
{
    rp_space space = {0};
    rp_codec_save(&rp_recording_schema, recording, &space);
    rp_arena_defer(arena, free, space.data);
    return rp_space_bytes(space);
}

static inline void assert_same_bytes(rp_bytes a, rp_bytes b)
{
    assert_int_equal(a.size, b.size);
    assert_true(!a.size || memcmp(a.data, b.data, a.size) == 0);
}

#endif
