#include "program/layout.h"

#include "base/rounding.h"

#include <string.h>

enum { MAX_DEPTH = 32, MAX_ALIGNMENT = 16, POINTER_SIZE = 8 };

bool rp_field_parse(const char *text, size_t length, rp_field *out_field)
{
    char word[16] = {0};
    if (length >= sizeof word) return false;
    memcpy(word, text, length);
    *out_field = (rp_field){.is_pointer = strcmp(word, "ptr") == 0};
    if (length > 2 && word[length - 2] == 'x' && strchr("1234", word[length - 1])) {
        out_field->components = (size_t)(word[length - 1] - '0');
        word[length - 2] = '\0';
    }
    if (out_field->is_pointer) return true;
    if (!rp_type_from_name(word, &out_field->type) || out_field->type == RP_BYTES) return false;
    return !out_field->components || rp_type_component(out_field->type) == out_field->type;
}

typedef struct {
    rp_arena *arena;
    const char *at;
    rp_layout layout;
} reader;

typedef struct {
    size_t size, alignment;
} extent;

static bool read_field(reader *in, extent *out_extent)
{
    rp_field field;
    size_t length = strcspn(in->at, ",}");
    if (!rp_field_parse(in->at, length, &field)) return false;
    in->at += length;
    if (in->arena) *RP_PUSH(in->arena, in->layout.fields) = field;
    size_t width = field.is_pointer ? POINTER_SIZE : rp_type_size(field.type);
    size_t size = width * RP_MAX(field.components, 1);
    *out_extent = (extent){size, field.components == 3 ? width : RP_MIN(size, MAX_ALIGNMENT)};
    return true;
}

static bool read_value(reader *in, unsigned depth, extent *out_extent)
{
    if (*in->at != '{') return read_field(in, out_extent);
    extent whole = {0, 1}, member;
    do {
        in->at++;
        size_t first = in->layout.fields.count;
        if (depth == MAX_DEPTH || !read_value(in, depth + 1, &member)) return false;
        size_t offset = rp_round_up(whole.size, member.alignment);
        for (size_t i = first; i < in->layout.fields.count; i++)
            in->layout.fields.items[i].offset += offset;
        whole = (extent){offset + member.size, RP_MAX(whole.alignment, member.alignment)};
    } while (*in->at == ',');
    *out_extent = (extent){rp_round_up(whole.size, whole.alignment), whole.alignment};
    return *in->at++ == '}';
}

rp_error *rp_layout_parse(rp_arena *arena, const char *text, rp_layout *out_layout)
{
    reader in = {.arena = arena, .at = text};
    extent whole;
    if (!read_value(&in, 0, &whole) || *in.at)
        return rp_fail(RP_INVALID, "an argument's layout is malformed, or nests over %d structs",
                       MAX_DEPTH);
    *out_layout = in.layout;
    out_layout->size = whole.size;
    return NULL;
}
