/* Buffers and their first contents. */
#include "program/file/loader.h"

#include "base/capacity.h"
#include "base/parallel.h"

#include <inttypes.h>
#include <string.h>

#define MAX_TOTAL_SIZE ((uint64_t)1 << 40)
#define INIT_KEYS "file values fill uniform normal"

static rp_error *read_shape(rp_loader *loader, const rp_node *node, rp_shape *out_shape)
{
    uint64_t lengths[RP_MAX_RANK];
    size_t rank = 0;
    RP_TRY(rp_read_counts(loader->scope, node, RP_MAX_RANK, lengths, &rank));
    for (size_t i = 0; i < rank; i++)
        *RP_PUSH(loader->arena, *out_shape) = lengths[i];
    return NULL;
}

static const rp_node *first_item(const rp_node *node)
{
    return node->kind == RP_NODE_LIST && node->entries.count ? node->entries.items[0].value : NULL;
}

static rp_error *read_nested(rp_loader *loader, const rp_node *node, rp_type type, rp_shape shape,
                             uint8_t **cursor)
{
    if (shape.count == 0) {
        RP_TRY(rp_read_element(loader->scope, node, type, *cursor));
        *cursor += rp_type_size(type);
        return NULL;
    }
    RP_TRY(rp_node_expect(node, RP_NODE_LIST, "a row of values"));
    if (node->entries.count != shape.items[0])
        return rp_fail_at(node, "there are %zu values, where the shape has %" PRIu64,
                          node->entries.count, shape.items[0]);
    rp_shape inner = {.items = shape.items + 1, .count = shape.count - 1};
    RP_EACH (item, node->entries)
        RP_TRY(read_nested(loader, item->value, type, inner, cursor));
    return NULL;
}

/* Nested as the shape is, or all in one list. */
static rp_error *load_values(rp_loader *loader, const rp_node *node, rp_buffer *buffer)
{
    RP_TRY(rp_node_expect(node, RP_NODE_LIST, "'values'"));
    uint64_t size = rp_buffer_size(buffer), count = size / rp_type_size(buffer->type);
    const rp_node *first = first_item(node);
    bool nested = buffer->shape.count > 1 && node->entries.count == buffer->shape.items[0] &&
                  first && first->kind == RP_NODE_LIST;
    rp_shape shape = nested ? buffer->shape : (rp_shape){.items = &count, .count = 1};
    /* Too few values fail before they get to the end, so the shape alone never sizes this. */
    uint8_t *data = rp_arena_allocate(loader->arena, RP_MIN(count, node->weight) + 1,
                                      rp_type_size(buffer->type));
    uint8_t *cursor = data;
    RP_TRY(read_nested(loader, node, buffer->type, shape, &cursor));
    buffer->init->blob = rp_memory_store_add(loader->store, (rp_bytes){data, size});
    return NULL;
}

static rp_error *read_parameters(rp_loader *loader, const rp_node *node, rp_recipe *recipe)
{
    bool uniform = recipe->kind == RP_RECIPE_UNIFORM;
    if (node->kind != RP_NODE_LIST || node->entries.count != 2)
        return rp_fail_at(node, "expected %s", uniform ? "[low, high]" : "[mean, deviation]");
    double *reals[] = {&recipe->a, &recipe->b};
    uint64_t *ends[] = {&recipe->low, &recipe->high};
    for (size_t i = 0; i < 2; i++) {
        const rp_node *item = node->entries.items[i].value;
        if (rp_type_is_float(recipe->type) || !uniform) {
            RP_TRY(rp_read_element(loader->scope, item, RP_F64, reals[i]));
            continue;
        }
        /* As its own type for the range, and then as 64 bits for the sign. */
        RP_TRY(rp_read_element(loader->scope, item, recipe->type, ends[i]));
        if (rp_type_is_signed_integer(recipe->type))
            RP_TRY(rp_read_element(loader->scope, item, RP_I64, ends[i]));
    }
    return NULL;
}

static rp_error *load_recipe(rp_loader *loader, const rp_entry *init, rp_buffer *buffer)
{
    rp_recipe *recipe = buffer->init->recipe = RP_NEW(loader->arena, rp_recipe, 1);
    recipe->type = buffer->type;
    buffer->init->blob.size = rp_buffer_size(buffer);
    if (strcmp(init->key->text, "fill") == 0) {
        uint8_t *value = RP_NEW(loader->arena, uint8_t, RP_MAX_ELEMENT_SIZE);
        recipe->kind = RP_RECIPE_FILL;
        recipe->value = (rp_bytes){value, rp_type_size(buffer->type)};
        return rp_read_element(loader->scope, init->value, buffer->type, value);
    }
    recipe->kind = strcmp(init->key->text, "uniform") == 0 ? RP_RECIPE_UNIFORM : RP_RECIPE_NORMAL;
    recipe->seed = rp_recipe_seed(loader->program->seed, buffer->name);
    RP_TRY(read_parameters(loader, init->value, recipe));
    return rp_at(init->value, rp_recipe_check(recipe));
}

/* A file whose elements are not read until all the buffers are known to fit. */
typedef struct {
    const rp_node *path;
    rp_array array;
} input_file;

static rp_error *open_file(rp_loader *loader, const rp_node *path, bool has_shape,
                           rp_buffer *buffer, input_file *out_file)
{
    rp_array array;
    RP_TRY(rp_loader_array(loader, path, buffer->type, &array));
    if (buffer->type == RP_BYTES) buffer->type = array.type;
    if (!has_shape) buffer->shape = array.shape;
    *out_file = (input_file){path, array};
    return rp_array_expect(path, &array, buffer);
}

static rp_error *load_buffer(rp_loader *loader, const rp_node *node, rp_buffer *buffer,
                             input_file *out_file)
{
    RP_TRY(rp_node_expect_keys(node, "type shape init", "a buffer"));
    const rp_node *type = rp_node_find(node, "type"), *shape = rp_node_find(node, "shape");
    const rp_node *init_map = rp_node_find(node, "init");
    const rp_entry *init = NULL;
    if (type) RP_TRY(rp_read_type(type, &buffer->type));
    if (shape) RP_TRY(read_shape(loader, shape, &buffer->shape));
    if (init_map) {
        RP_TRY(rp_node_expect_keys(init_map, INIT_KEYS, "'init'"));
        RP_TRY(rp_node_one_of(init_map, INIT_KEYS, &init));
        buffer->init = RP_NEW(loader->arena, rp_data, 1);
        if (strcmp(init->key->text, "file") == 0)
            return open_file(loader, init->value, shape != NULL, buffer, out_file);
    }
    RP_TRY(rp_node_require(node, "type", &type));
    RP_TRY(rp_node_require(node, "shape", &shape));
    uint64_t size;
    if (!rp_tensor_size(buffer->type, buffer->shape, &size))
        return rp_fail_at(shape, "the shape is too large");
    if (!init) return NULL;
    return strcmp(init->key->text, "values") == 0 ? load_values(loader, init->value, buffer)
                                                  : load_recipe(loader, init, buffer);
}

rp_error *rp_load_buffers(rp_loader *loader, const rp_node *buffers)
{
    RP_TRY(rp_node_expect(buffers, RP_NODE_MAP, "'buffers'"));
    uint64_t total = 0;
    input_file *files = RP_NEW(loader->scratch, input_file, buffers->entries.count);
    RP_EACH (entry, buffers->entries) {
        rp_buffer buffer = {.name = rp_loader_text(loader, entry->key)};
        RP_TRY(rp_at(entry->key, rp_name_check(buffer.name)));
        if (entry->key->kind == RP_NODE_NULL)
            return rp_fail_at(entry->key, "'%s' is the null pointer; a buffer needs another name",
                              buffer.name);
        RP_TRY(load_buffer(loader, entry->value, &buffer, &files[entry - buffers->entries.items]));
        total += rp_buffer_size(&buffer);
        if (total > MAX_TOTAL_SIZE)
            return rp_fail_at(entry->key, "with %s, the buffers come to more than 1 TiB",
                              buffer.name);
        *RP_PUSH(loader->arena, loader->program->buffers) = buffer;
    }
    RP_TRY(rp_capacity_check((double)total, loader->capacity, "the largest target"));
    RP_EACH (buffer, loader->program->buffers) {
        rp_names_set(loader->buffers, buffer->name, buffer);
        const input_file *file = &files[buffer - loader->program->buffers.items];
        if (file->path)
            RP_TRY(rp_loader_add_array(loader, file->path, file->array, &buffer->init->blob));
    }
    return NULL;
}

typedef struct {
    rp_data *data;
    rp_task_buffers *buffers;
} digester;

static rp_error *digest_chunk(void *context, size_t chunk)
{
    digester *self = context;
    const rp_recipe *recipe = self->data->recipe;
    size_t size = rp_chunk_size(self->data->blob.size, chunk), width = rp_type_size(recipe->type);
    void *bytes = rp_task_buffer(self->buffers);
    rp_recipe_generate(recipe, chunk * (RP_CHUNK_SIZE / width), size / width, bytes);
    self->data->blob.chunks.items[chunk] = rp_sha256(bytes, size);
    return NULL;
}

rp_error *rp_digest_recipes(rp_loader *loader)
{
    RP_SCRATCH(scratch);
    digester self = {.buffers = rp_task_buffers_new(scratch, RP_CHUNK_SIZE)};
    RP_EACH (buffer, loader->program->buffers) {
        if (!buffer->init || !buffer->init->recipe) continue;
        self.data = buffer->init;
        rp_blob *blob = &self.data->blob;
        *blob = rp_blob_new(loader->arena, blob->size);
        size_t count = blob->chunks.count;
        if (self.data->recipe->kind != RP_RECIPE_FILL || count < 2) {
            RP_TRY(rp_parallel_for(count, digest_chunk, &self));
            continue;
        }
        digest_chunk(&self, 0);
        for (size_t i = 1; i < count; i++)
            blob->chunks.items[i] = blob->chunks.items[0];
        digest_chunk(&self, count - 1);
    }
    return NULL;
}
