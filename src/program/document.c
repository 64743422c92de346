/* Builds the tree from libyaml's events. */
#include "program/document.h"

#include "base/file.h"
#include "base/text.h"
#include "program/names.h"

#include <yaml.h>

enum { MAX_DEPTH = 100, BYTES_PER_WEIGHT = 16 };

typedef struct {
    rp_arena *arena, *scratch;
    const char *path;
    rp_bytes bytes;
    yaml_parser_t parser;
    yaml_event_t event;
    rp_names *anchors;
    uint64_t weight;
} builder;

static rp_node place_of(const builder *self, yaml_mark_t mark)
{
    return (rp_node){.path = self->path,
                     .line = (uint32_t)mark.line + 1,
                     .column = (uint32_t)mark.column + 1,
                     .text = ""};
}

static rp_node place_of_byte(const builder *self, size_t offset)
{
    rp_node place = place_of(self, (yaml_mark_t){0});
    for (size_t i = 0; i < RP_MIN(offset, self->bytes.size); i++) {
        place.line += self->bytes.data[i] == '\n';
        place.column = self->bytes.data[i] == '\n' ? 1 : place.column + 1;
    }
    return place;
}

/* Causes that libyaml's own words do not show. */
static const char *hint(const builder *self)
{
    const uint8_t *space = memmem(self->bytes.data, self->bytes.size, "\xc2\xa0", 2);
    if (strstr(self->parser.problem, "Unicode character escape"))
        return "; write the character itself, not a pair of \\u escapes";
    if (!space) return "";
    return rp_format(self->scratch, "; line %u has a no-break space, which is no space to YAML",
                     place_of_byte(self, (size_t)(space - self->bytes.data)).line);
}

static rp_error *syntax_error(const builder *self)
{
    const yaml_parser_t *parser = &self->parser;
    if (parser->error == YAML_MEMORY_ERROR) rp_out_of_memory();
    if (parser->error == YAML_READER_ERROR) {
        rp_node place = place_of_byte(self, parser->problem_offset);
        return rp_fail_at(&place, "%s; the file must be UTF-8 text", parser->problem);
    }
    rp_node place = place_of(self, parser->problem_mark);
    if (parser->error == YAML_SCANNER_ERROR && *parser->buffer.pointer == '\t')
        return rp_fail_at(&place, "found a tab; YAML is indented with spaces");
    if (!parser->context || parser->context_mark.line == parser->problem_mark.line)
        return rp_fail_at(&place, "bad YAML: %s%s", parser->problem, hint(self));
    return rp_fail_at(&place, "bad YAML: %s, %s that starts on line %zu%s", parser->problem,
                      parser->context, parser->context_mark.line + 1, hint(self));
}

static rp_error *advance(builder *self)
{
    yaml_event_delete(&self->event);
    return yaml_parser_parse(&self->parser, &self->event) ? NULL : syntax_error(self);
}

static rp_error *add_weight(builder *self, const rp_node *place, uint64_t weight)
{
    self->weight += weight;
    if (self->weight <= RP_MAX_DOCUMENT_WEIGHT) return NULL;
    return rp_fail_at(place, "the file has more than %d values, with its aliases expanded",
                      RP_MAX_DOCUMENT_WEIGHT);
}

static rp_error *read_scalar(builder *self, rp_node *node)
{
    const yaml_event_t *event = &self->event;
    size_t length = event->data.scalar.length;
    node->text = rp_copy(self->arena, event->data.scalar.value, length);
    if (strlen(node->text) != length) return rp_fail_at(node, "the text has a NUL in it");
    node->plain = event->data.scalar.plain_implicit;
    bool is_null = node->plain && (!length || rp_is_listed(node->text, "~ null Null NULL"));
    node->kind = is_null ? RP_NODE_NULL : RP_NODE_TEXT;
    node->weight += length / BYTES_PER_WEIGHT;
    return NULL;
}

static rp_error *merge(builder *self, rp_node *map, rp_names *seen, const rp_node *from)
{
    if (from->kind == RP_NODE_LIST) {
        RP_EACH (item, from->entries)
            RP_TRY(merge(self, map, seen, item->value));
        return NULL;
    }
    RP_TRY(rp_node_expect(from, RP_NODE_MAP, "what '<<' merges"));
    RP_EACH (entry, from->entries)
        if (!rp_names_set(seen, entry->key->text, entry->key))
            *RP_PUSH(self->arena, map->entries) = *entry;
    return NULL;
}

static rp_error *settle_keys(builder *self, rp_node *map)
{
    RP_SCRATCH(scratch);
    rp_names *seen = rp_names_new(scratch);
    const rp_node *merged = NULL;
    size_t kept = 0;
    RP_EACH (entry, map->entries) {
        const rp_node *key = entry->key;
        if (key->kind > RP_NODE_TEXT) return rp_fail_at(key, "a key must be text");
        const rp_node *first = rp_names_set(seen, key->text, key);
        if (first)
            return rp_fail_at(key, "the key '%s' is repeated; it is first on line %u", key->text,
                              first->line);
        if (key->plain && strcmp(key->text, "<<") == 0)
            merged = entry->value;
        else
            map->entries.items[kept++] = *entry;
    }
    map->entries.count = kept;
    return merged ? merge(self, map, seen, merged) : NULL;
}

static rp_error *read_node(builder *self, unsigned depth, const rp_node **out_node);

static rp_error *read_child(builder *self, rp_node *parent, unsigned depth, const rp_node **out)
{
    RP_TRY(read_node(self, depth + 1, out));
    parent->weight += (*out)->weight;
    parent->height = RP_MAX(parent->height, (*out)->height + 1);
    return advance(self);
}

static rp_error *read_collection(builder *self, rp_node *node, unsigned depth)
{
    bool is_map = self->event.type == YAML_MAPPING_START_EVENT;
    node->kind = is_map ? RP_NODE_MAP : RP_NODE_LIST;
    RP_TRY(advance(self));
    while (self->event.type != (is_map ? YAML_MAPPING_END_EVENT : YAML_SEQUENCE_END_EVENT)) {
        rp_entry entry = {0};
        if (is_map) RP_TRY(read_child(self, node, depth, &entry.key));
        RP_TRY(read_child(self, node, depth, &entry.value));
        *RP_PUSH(self->arena, node->entries) = entry;
    }
    return is_map ? settle_keys(self, node) : NULL;
}

static rp_error *check_depth(const rp_node *place, unsigned depth)
{
    if (depth <= MAX_DEPTH) return NULL;
    return rp_fail_at(place, "lists and maps nest more than %d deep", MAX_DEPTH);
}

/* An anchor is known only once its node ends, so no node can contain itself. */
static rp_error *read_alias(builder *self, const rp_node *place, unsigned depth,
                            const rp_node **out_node)
{
    const char *name = (const char *)self->event.data.alias.anchor;
    const rp_node *node = *out_node = rp_names_find(self->anchors, name);
    if (!node) return rp_fail_at(place, "no anchor '%s' ends before this alias", name);
    RP_TRY(check_depth(place, depth + node->height));
    return add_weight(self, place, node->weight);
}

static rp_error *check_tag(const rp_node *place, const char *tag)
{
    static const char *const harmless[] = {YAML_STR_TAG,  YAML_INT_TAG, YAML_FLOAT_TAG,
                                           YAML_BOOL_TAG, YAML_SEQ_TAG, YAML_MAP_TAG};
    for (size_t i = 0; i < RP_COUNT(harmless); i++)
        if (!tag || strcmp(tag, harmless[i]) == 0) return NULL;
    return rp_fail_at(place, "the tag '%s' has no meaning here", tag);
}

/* From the node's first event to its last. */
static rp_error *read_node(builder *self, unsigned depth, const rp_node **out_node)
{
    rp_node place = place_of(self, self->event.start_mark);
    RP_TRY(check_depth(&place, depth));
    if (self->event.type == YAML_ALIAS_EVENT) return read_alias(self, &place, depth, out_node);

    /* The events of scalars, lists and maps all start with these two members. */
    const char *anchor = (const char *)self->event.data.scalar.anchor;
    RP_TRY(check_tag(&place, (const char *)self->event.data.scalar.tag));
    if (anchor) anchor = rp_format(self->scratch, "%s", anchor);
    rp_node *node = RP_NEW(self->arena, rp_node, 1);
    *node = place;
    node->weight = 1;
    bool is_scalar = self->event.type == YAML_SCALAR_EVENT;
    if (is_scalar) RP_TRY(read_scalar(self, node));
    RP_TRY(add_weight(self, node, node->weight));
    if (!is_scalar) RP_TRY(read_collection(self, node, depth));
    if (anchor) rp_names_set(self->anchors, anchor, node);
    *out_node = node;
    return NULL;
}

static rp_error *read_stream(builder *self, const rp_node **out_root)
{
    const rp_node *root = NULL;
    do {
        RP_TRY(advance(self));
        if (self->event.type != YAML_DOCUMENT_START_EVENT) continue;
        const rp_node *node;
        RP_TRY(advance(self));
        RP_TRY(read_node(self, 0, &node));
        if (node->kind == RP_NODE_NULL) continue;
        if (root) return rp_fail_at(node, "a second document; give each a file of its own");
        root = node;
    } while (self->event.type != YAML_STREAM_END_EVENT);
    rp_node start = place_of(self, (yaml_mark_t){0});
    if (!root) return rp_fail_at(&start, "there is nothing in it");
    *out_root = root;
    return NULL;
}

rp_error *rp_document_parse(rp_arena *arena, const char *path, rp_bytes bytes,
                            const rp_node **out_root)
{
    RP_SCRATCH(scratch);
    builder self = {.arena = arena,
                    .scratch = scratch,
                    .path = rp_format(arena, "%s", path),
                    .bytes = bytes,
                    .anchors = rp_names_new(scratch)};
    if (!yaml_parser_initialize(&self.parser)) rp_out_of_memory();
    yaml_parser_set_input_string(&self.parser, bytes.data, bytes.size);
    rp_error *error = read_stream(&self, out_root);
    yaml_event_delete(&self.event);
    yaml_parser_delete(&self.parser);
    return error;
}

rp_error *rp_document_read(rp_arena *arena, const char *path, const rp_node **out_root)
{
    RP_SCRATCH(scratch);
    int fd;
    uint64_t size;
    RP_TRY(rp_file_open(scratch, path, &fd, &size));
    if (size > RP_MAX_DOCUMENT_SIZE)
        return rp_fail(RP_INVALID, "%s:1:1: the file is larger than %d MiB", path,
                       RP_MAX_DOCUMENT_SIZE >> 20);
    uint8_t *data = RP_NEW(scratch, uint8_t, size);
    RP_TRY(rp_wrap(rp_read_at(fd, data, size, 0), "%s", path));
    return rp_document_parse(arena, path, (rp_bytes){data, size}, out_root);
}
