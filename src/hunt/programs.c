#include "hunt/programs.h"

#include "base/file.h"
#include "base/rounding.h"
#include "generate/evaluate.h"
#include "generate/print.h"
#include "program/export.h"

#include <string.h>

#define FIND_KERNEL "find"

enum { INPUTS, WRITTEN, ALIGNMENT = 16 };

static void pack(uint8_t *out, rp_type type, const uint64_t *values, size_t count)
{
    size_t size = rp_type_size(type);
    for (size_t i = 0; i < count; i++)
        memcpy(out + i * size, &values[i], size);
}

static rp_bytes packed(rp_arena *arena, rp_type type, const uint64_t *values, size_t count)
{
    uint8_t *bytes = RP_NEW(arena, uint8_t, count * rp_type_size(type));
    pack(bytes, type, values, count);
    return (rp_bytes){bytes, count * rp_type_size(type)};
}

/* Warps are CUDA's, on every target. */
static rp_program begin_program(const char *name)
{
    return (rp_program){.name = name, .wave = RP_GEN_WARP};
}

static rp_module *add_module(rp_arena *arena, rp_program *program, rp_store *store,
                             const char *source)
{
    rp_module *module = RP_PUSH(arena, program->modules);
    *RP_PUSH(arena, module->files) = (rp_file){
        "find.cu",
        .blob = rp_memory_store_add(store, (rp_bytes){(const uint8_t *)source, strlen(source)})};
    return module;
}

static rp_launch *add_launch(rp_arena *arena, rp_program *program, const char *name,
                             const rp_gen_kernel *kernel)
{
    rp_launch *launch = RP_NEW(arena, rp_launch, 1);
    *launch = (rp_launch){.kernel = name, .grid = {1, 1, 1}, .block = {kernel->threads, 1, 1}};
    *RP_PUSH(arena, program->steps) = (rp_step){RP_STEP_LAUNCH, .launch = launch};
    return launch;
}

static void add_value(rp_arena *arena, rp_launch *launch, const rp_gen_statement *parameter)
{
    *RP_PUSH(arena, launch->arguments) =
        (rp_argument){rp_type_name(parameter->type),
                      .bytes = packed(arena, parameter->type, parameter->values, 1)};
}

static void add_pointer(rp_arena *arena, rp_launch *launch, uint64_t buffer, uint64_t offset)
{
    rp_argument *argument = RP_PUSH(arena, launch->arguments);
    *argument = (rp_argument){"ptr", .bytes = packed(arena, RP_U64, &(uint64_t){0}, 1)};
    *RP_PUSH(arena, argument->relocations) = (rp_relocation){.buffer = buffer, .offset = offset};
}

static rp_buffer *add_buffer(rp_arena *arena, rp_program *program, const char *name, rp_type type,
                             uint64_t length)
{
    rp_buffer *buffer = RP_PUSH(arena, program->buffers);
    *buffer = (rp_buffer){.name = name, .type = type};
    *RP_PUSH(arena, buffer->shape) = length;
    return buffer;
}

static rp_data *new_data(rp_arena *arena, rp_store *store, rp_bytes bytes)
{
    rp_data *data = RP_NEW(arena, rp_data, 1);
    data->blob = rp_memory_store_add(store, bytes);
    return data;
}

/* Of the newest buffer. */
static rp_output *add_output(rp_arena *arena, rp_program *program)
{
    uint64_t buffer = program->buffers.count - 1;
    rp_output *output = RP_PUSH(arena, program->outputs);
    *output = (rp_output){program->buffers.items[buffer].name, rp_buffer_view(program, buffer),
                          .after = RP_NONE, .rule.kind = RP_RULE_EXACT, .expect_buffer = RP_NONE};
    return output;
}

uint64_t rp_batch_room(const rp_gen_kernel *kernel, const rp_gen_statement *buffer)
{
    return rp_round_up(kernel->threads * rp_type_size(buffer->type), ALIGNMENT);
}

static uint64_t size_of_inputs(rp_gen_kernels kernels)
{
    uint64_t size = ALIGNMENT;
    RP_EACH (kernel, kernels)
        RP_EACH (it, kernel->statements)
            if (it->kind == RP_GEN_INPUT) size += rp_batch_room(kernel, it);
    return size;
}

rp_program rp_batch_program(rp_arena *arena, rp_gen_kernels kernels, rp_store *store,
                            uint64_t *out_starts)
{
    rp_program program = begin_program("batch");
    uint64_t used[2] = {0}, size = size_of_inputs(kernels);
    uint8_t *inputs = RP_NEW(arena, uint8_t, size);
    rp_text_builder builder;
    FILE *source = rp_text_begin(&builder);
    RP_EACH (kernel, kernels) {
        const char *name = rp_format(arena, "k%td", kernel - kernels.items);
        fprintf(source, "extern \"C\" __global__ void %s%s", name,
                rp_gen_print(arena, kernel).text);
        rp_launch *launch = add_launch(arena, &program, name, kernel);
        *out_starts++ = used[WRITTEN];
        RP_EACH (it, kernel->statements) {
            if (it->kind == RP_GEN_PARAMETER) add_value(arena, launch, it);
            if (it->kind == RP_GEN_PARAMETER || !rp_gen_has_parameter(it)) continue;
            uint64_t buffer = it->kind == RP_GEN_INPUT ? INPUTS : WRITTEN;
            if (buffer == INPUTS)
                pack(inputs + used[INPUTS], it->type, it->values, kernel->threads);
            add_pointer(arena, launch, buffer, used[buffer]);
            used[buffer] += rp_batch_room(kernel, it);
        }
    }
    add_module(arena, &program, store, rp_text_end(arena, &builder));
    add_buffer(arena, &program, "inputs", RP_U8, size)->init =
        new_data(arena, store, (rp_bytes){inputs, size});
    add_buffer(arena, &program, "written", RP_U8, used[WRITTEN]);
    add_output(arena, &program);
    return program;
}

const char *rp_find_source(rp_arena *arena, const rp_gen_kernel *kernel)
{
    return rp_format(arena, "__global__ void " FIND_KERNEL "%s", rp_gen_print(arena, kernel).text);
}

static bool has_floats(const rp_gen_kernel *kernel)
{
    RP_EACH (it, kernel->statements)
        if (rp_type_is_float(it->type)) return true;
    return false;
}

rp_error *rp_find_program_write(const char *folder, const char *name, const char *heading,
                                const rp_gen_kernel *kernel)
{
    RP_SCRATCH(arena);
    rp_store *store = rp_memory_store_new(arena);
    rp_program program = begin_program(name);
    rp_module *module = add_module(
        arena, &program, store, rp_format(arena, "%s%s", heading, rp_find_source(arena, kernel)));
    if (has_floats(kernel)) *RP_PUSH(arena, module->options) = "-ffp-contract=off";
    rp_launch *launch = add_launch(arena, &program, FIND_KERNEL, kernel);
    rp_strings names = rp_gen_print(arena, kernel).parameters;
    const uint64_t **values = rp_gen_evaluate(arena, kernel);
    RP_EACH (it, kernel->statements) {
        if (it->kind == RP_GEN_PARAMETER) add_value(arena, launch, it);
        if (it->kind == RP_GEN_PARAMETER || !rp_gen_has_parameter(it)) continue;
        rp_buffer *buffer = add_buffer(arena, &program, names.items[launch->arguments.count],
                                       it->type, kernel->threads);
        add_pointer(arena, launch, program.buffers.count - 1, 0);
        if (it->kind == RP_GEN_GLOBAL) continue;
        const uint64_t *own = it->values ? it->values : values[it - kernel->statements.items];
        rp_data *data = new_data(arena, store, packed(arena, it->type, own, kernel->threads));
        if (it->kind == RP_GEN_INPUT)
            buffer->init = data;
        else
            add_output(arena, &program)->expect = &data->blob;
    }
    RP_TRY(rp_make_folders(folder));
    return rp_program_export(&program, store, folder);
}
