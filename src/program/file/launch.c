/* A kernel step: its dimensions, arguments and symbols. */
#include "program/file/loader.h"

#include "base/text.h"
#include "program/layout.h"

#include <inttypes.h>
#include <string.h>

static rp_error *read_dimensions(rp_loader *loader, const rp_node *node, uint64_t *out_lengths)
{
    size_t count = 0;
    out_lengths[0] = out_lengths[1] = out_lengths[2] = 1;
    RP_TRY(rp_read_counts(loader->scope, node, 3, out_lengths, &count));
    return count ? NULL : rp_fail_at(node, "give one, two or three dimensions");
}

static rp_error *load_dimensions(rp_loader *loader, const rp_node *node, rp_launch *launch)
{
    const rp_node *block, *shared = rp_node_find(node, "shared");
    const rp_entry *extent;
    RP_TRY(rp_node_require(node, "block", &block));
    RP_TRY(read_dimensions(loader, block, launch->block));
    RP_TRY(rp_node_one_of(node, "threads grid", &extent));
    RP_TRY(read_dimensions(loader, extent->value, launch->grid));
    for (size_t i = 0; i < 3; i++) {
        uint64_t threads = launch->grid[i], width = launch->block[i];
        if (width == 0) return rp_fail_at(block, "a block has a dimension of 0");
        if (strcmp(extent->key->text, "threads") == 0)
            launch->grid[i] = threads / width + (threads % width != 0);
    }
    return shared ? rp_read_count(loader->scope, shared, &launch->shared) : NULL;
}

/* An argument taken apart: the pieces of its layout's text, and the node of each field, which is
 * NULL for one that stays 0. */
typedef struct {
    rp_arena *arena;
    rp_strings layout;
    RP_LIST(const rp_node *) fields;
} outline;

static rp_error *explain_argument(const rp_node *node)
{
    RP_SCRATCH(scratch);
    const char *keys = "buffer offset struct";
    for (rp_type type = RP_BOOL; type < RP_TYPE_COUNT; type++)
        keys = rp_format(scratch, "%s %s", keys, rp_type_name(type));
    if (node->kind == RP_NODE_MAP && node->entries.count == 1)
        RP_TRY(rp_node_expect_keys(node, keys, "an argument"));
    return rp_fail_at(node, "an argument is a buffer, null, or one of {buffer: x, offset: 4}, "
                            "{f32: 2.5}, {u32x2: [w, h]} and {struct: [...]}");
}

static rp_error *outline_value(outline *self, const rp_node *node)
{
    const rp_node *members = rp_node_find(node, "struct");
    if (members) {
        RP_TRY(rp_node_expect_keys(node, "struct", "an argument"));
        RP_TRY(rp_node_expect(members, RP_NODE_LIST, "'struct'"));
        /* In C++ an empty struct has one byte. */
        if (!members->entries.count) {
            *RP_PUSH(self->arena, self->layout) = "{u8";
            *RP_PUSH(self->arena, self->fields) = NULL;
        }
        RP_EACH (member, members->entries) {
            *RP_PUSH(self->arena, self->layout) = member == members->entries.items ? "{" : ",";
            RP_TRY(outline_value(self, member->value));
        }
        *RP_PUSH(self->arena, self->layout) = "}";
        return NULL;
    }
    const char *word = "ptr";
    if (node->kind > RP_NODE_TEXT && !rp_node_find(node, "buffer")) {
        rp_field field;
        if (node->kind != RP_NODE_MAP || node->entries.count != 1) return explain_argument(node);
        word = node->entries.items[0].key->text;
        if (!rp_field_parse(word, strlen(word), &field) || field.is_pointer)
            return explain_argument(node);
    }
    *RP_PUSH(self->arena, self->layout) = word;
    *RP_PUSH(self->arena, self->fields) = node;
    return NULL;
}

static rp_error *load_pointer(rp_loader *loader, const rp_node *node, rp_relocation *relocation)
{
    const rp_node *name = node, *offset = rp_node_find(node, "offset");
    if (node->kind == RP_NODE_MAP) {
        RP_TRY(rp_node_expect_keys(node, "buffer offset", "an argument"));
        RP_TRY(rp_node_require(node, "buffer", &name));
    } else if (!rp_names_find(loader->buffers, name->text) &&
               (rp_sizes_find(loader->scope, name->text) || strspn(name->text, "+-.0123456789"))) {
        return rp_fail_at(name, "'%s' is not a buffer; a number needs its type, as in {%s: %s}",
                          name->text, strchr(name->text, '.') ? "f32" : "i32", name->text);
    }
    rp_range whole;
    RP_TRY(rp_loader_buffer(loader, name, &whole));
    relocation->buffer = whole.buffer;
    if (!offset) return NULL;
    uint64_t elements = 0, width = rp_type_size(loader->program->buffers.items[whole.buffer].type);
    RP_TRY(rp_read_count(loader->scope, offset, &elements));
    if (elements > whole.size / width)
        return rp_fail_at(offset,
                          "%" PRIu64 " is past the end of %s, which has %" PRIu64 " elements",
                          elements, name->text, whole.size / width);
    relocation->offset = elements * width;
    return NULL;
}

static rp_error *load_numbers(rp_loader *loader, const rp_entry *given, const rp_field *field,
                              uint8_t *out_bytes)
{
    const rp_node *value = given->value;
    if (!field->components) return rp_read_element(loader->scope, value, field->type, out_bytes);
    if (value->kind != RP_NODE_LIST || value->entries.count != field->components)
        return rp_fail_at(value, "%s takes a list of %zu values", given->key->text,
                          field->components);
    for (size_t i = 0; i < field->components; i++)
        RP_TRY(rp_read_element(loader->scope, value->entries.items[i].value, field->type,
                               out_bytes + i * rp_type_size(field->type)));
    return NULL;
}

static rp_error *load_argument(rp_loader *loader, rp_arena *scratch, const rp_node *node,
                               rp_argument *argument)
{
    outline parts = {.arena = scratch};
    rp_layout layout;
    RP_TRY(outline_value(&parts, node));
    const char *text =
        parts.layout.count == 1 ? parts.layout.items[0] : rp_join(scratch, parts.layout, "");
    RP_TRY(rp_at(node, rp_layout_parse(scratch, text, &layout)));
    uint8_t *bytes = RP_NEW(loader->arena, uint8_t, layout.size);
    argument->layout = rp_copy(loader->arena, text, strlen(text));
    argument->bytes = (rp_bytes){bytes, layout.size};
    const rp_field *field = layout.fields.items;
    RP_EACH (given, parts.fields) {
        if (!field->is_pointer) {
            if (*given)
                RP_TRY(load_numbers(loader, (*given)->entries.items, field, bytes + field->offset));
        } else if ((*given)->kind != RP_NODE_NULL) {
            rp_relocation *relocation = RP_PUSH(loader->arena, argument->relocations);
            relocation->at = field->offset;
            RP_TRY(load_pointer(loader, *given, relocation));
        } else if (!*(*given)->text) {
            return rp_fail_at(*given, "an argument is empty; the null pointer is written null");
        }
        field++;
    }
    return NULL;
}

static rp_error *load_arguments(rp_loader *loader, const rp_node *list, rp_launch *launch)
{
    RP_SCRATCH(scratch);
    RP_TRY(rp_node_expect(list, RP_NODE_LIST, "'args'"));
    launch->arguments.items = RP_NEW(loader->arena, rp_argument, list->entries.count);
    launch->arguments.capacity = list->entries.count;
    RP_EACH (item, list->entries)
        RP_TRY(
            load_argument(loader, scratch, item->value, RP_PUSH(loader->arena, launch->arguments)));
    return NULL;
}

static rp_error *load_symbols(rp_loader *loader, const rp_node *map, rp_launch *launch)
{
    RP_TRY(rp_node_expect(map, RP_NODE_MAP, "'symbols'"));
    RP_EACH (entry, map->entries) {
        rp_range whole;
        RP_TRY(rp_loader_buffer(loader, entry->value, &whole));
        *RP_PUSH(loader->arena, launch->symbols) =
            (rp_symbol){.name = rp_loader_text(loader, entry->key), .buffer = whole.buffer};
    }
    return NULL;
}

rp_error *rp_load_launch(rp_loader *loader, const rp_node *node, rp_step *out_step)
{
    const rp_node *kernel = rp_node_find(node, "kernel"), *arguments = rp_node_find(node, "args");
    const rp_node *symbols = rp_node_find(node, "symbols");
    rp_launch *launch = RP_NEW(loader->arena, rp_launch, 1);
    RP_TRY(rp_node_expect(kernel, RP_NODE_TEXT, "'kernel'"));
    launch->kernel = rp_loader_text(loader, kernel);
    RP_TRY(rp_load_module(loader, node, &launch->module));
    RP_TRY(load_dimensions(loader, node, launch));
    if (arguments) RP_TRY(load_arguments(loader, arguments, launch));
    if (symbols) RP_TRY(load_symbols(loader, symbols, launch));
    *out_step = (rp_step){.kind = RP_STEP_LAUNCH, .launch = launch};
    return NULL;
}
