#include "program/program.h"

#include <string.h>

uint64_t rp_buffer_size(const rp_buffer *buffer)
{
    uint64_t size = 0;
    rp_tensor_size(buffer->type, buffer->shape, &size);
    return size;
}

rp_view rp_buffer_view(const rp_program *program, uint64_t buffer)
{
    const rp_buffer *it = &program->buffers.items[buffer];
    return (rp_view){{buffer, .size = rp_buffer_size(it)}, it->type, .shape = it->shape};
}

uint64_t rp_view_count(const rp_view *view)
{
    if (!view->strides.count) return view->range.size / rp_type_size(view->type);
    uint64_t count = 1;
    RP_EACH (length, view->shape)
        count *= *length;
    return count;
}

double rp_program_peak_size(const rp_program *program)
{
    double live = 0;
    RP_EACH (buffer, program->buffers)
        if (!buffer->allocated) live += (double)rp_buffer_size(buffer);
    double peak = live;
    RP_EACH (step, program->steps) {
        if (step->kind != RP_STEP_ALLOCATE && step->kind != RP_STEP_FREE) continue;
        double size = (double)rp_buffer_size(&program->buffers.items[step->to->buffer]);
        live += step->kind == RP_STEP_FREE ? -size : size;
        peak = RP_MAX(peak, live);
    }
    return peak;
}

uint64_t rp_program_find_buffer(const rp_program *program, const char *name)
{
    for (size_t i = 0; i < program->buffers.count; i++)
        if (strcmp(program->buffers.items[i].name, name) == 0) return i;
    return RP_NONE;
}

uint64_t rp_program_find_output(const rp_program *program, const char *name)
{
    for (size_t i = 0; i < program->outputs.count; i++)
        if (strcmp(program->outputs.items[i].name, name) == 0) return i;
    return RP_NONE;
}

bool rp_program_has_operators(const rp_program *program)
{
    RP_EACH (step, program->steps)
        if (step->op) return true;
    return false;
}

rp_view rp_output_typed_view(const rp_output *output)
{
    if (output->view.type != RP_BYTES || !output->read_as) return output->view;
    return (rp_view){output->view.range, output->read_as->type, .shape = output->read_as->shape};
}

void rp_output_retype(rp_arena *arena, rp_output *output, rp_type type)
{
    output->view = rp_output_typed_view(output);
    if (output->view.type == type) return;
    output->view.type = type;
    output->view.shape = (rp_shape){0};
    *RP_PUSH(arena, output->view.shape) = output->view.range.size / rp_type_size(type);
}

bool rp_module_same_files(const rp_module *a, const rp_module *b)
{
    for (size_t i = 0; a->files.count == b->files.count && i < a->files.count; i++) {
        const rp_file *one = &a->files.items[i], *other = &b->files.items[i];
        if (strcmp(one->name, other->name) != 0 || !rp_blob_equal(&one->blob, &other->blob))
            return false;
    }
    return a->files.count == b->files.count;
}

static rp_view bytes_of(rp_range *range)
{
    return (rp_view){*range, RP_BYTES, .shape = {&range->size, 1, 1}};
}

rp_uses rp_step_access(rp_arena *arena, const rp_program *program, const rp_step *step)
{
    rp_uses uses = {0};
    if (step->from) *RP_PUSH(arena, uses) = (rp_use){bytes_of(step->from), .reads = true};
    if (step->to) *RP_PUSH(arena, uses) = (rp_use){bytes_of(step->to), .writes = true};
    if (step->op) {
        RP_EACH (input, step->op->inputs)
            *RP_PUSH(arena, uses) = (rp_use){rp_buffer_view(program, *input), .reads = true};
        RP_EACH (output, step->op->outputs)
            *RP_PUSH(arena, uses) = (rp_use){rp_buffer_view(program, *output), .writes = true};
    }
    if (!step->launch) return uses;
    RP_EACH (argument, step->launch->arguments)
        RP_EACH (pointer, argument->relocations)
            *RP_PUSH(arena, uses) = (rp_use){rp_buffer_view(program, pointer->buffer), true, true};
    RP_EACH (symbol, step->launch->symbols)
        *RP_PUSH(arena, uses) = (rp_use){rp_buffer_view(program, symbol->buffer), true, true};
    return uses;
}

const char *rp_step_kind_name(rp_step_kind kind)
{
    static const char *const names[] = {"allocate", "free", "upload", "copy",
                                        "fill",     "read", "launch", "operator"};
    return names[kind];
}

rp_error *rp_data_read_chunk(rp_store *store, const rp_data *data, size_t chunk, void *out_data)
{
    if (!data->recipe) return rp_blob_read_chunk(store, &data->blob, chunk, out_data);

    size_t size = rp_chunk_size(data->blob.size, chunk), width = rp_type_size(data->recipe->type);
    rp_recipe_generate(data->recipe, chunk * (RP_CHUNK_SIZE / width), size / width, out_data);
    rp_digest digest = rp_sha256(out_data, size);
    if (!rp_digest_equal(&digest, &data->blob.chunks.items[chunk]))
        return rp_fail(RP_INVALID, "generated data does not have the digest that was recorded");
    return NULL;
}
