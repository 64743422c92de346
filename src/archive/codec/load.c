#include "archive/bounds.h"
#include "archive/codec/codec.h"
#include "archive/codec/cursor.h"
#include "program/program.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    rp_arena *arena;
    rp_cursor cursor;
    bool borrow;
    uint64_t budget;   /* the bytes that structs and lists may still take */
    rp_bytes required; /* the first field that this release must know, and does not */
} loader;

static rp_error *load_struct(loader *self, const rp_schema *schema, char *object);

/* A name from a file, short and safe to print. */
static const char *printable(rp_arena *arena, rp_bytes name)
{
    size_t size = RP_MIN(name.size, 64);
    char *text = rp_copy(arena, name.data, size);
    for (size_t i = 0; i < size; i++)
        if (name.data[i] < ' ' || name.data[i] > '~') text[i] = '?';
    return text;
}

static rp_error *expected(const char *what)
{
    return rp_fail(RP_INVALID, "expected %s", what);
}

static rp_error *needs_newer(loader *self, const char *what, rp_bytes name)
{
    return rp_fail(RP_INVALID, "needs a newer release of reprise, one that knows %s \"%s\"", what,
                   printable(self->arena, name));
}

static rp_bytes bytes_of(const msgpack_object *value)
{
    if (value->type == MSGPACK_OBJECT_STR)
        return (rp_bytes){(const uint8_t *)value->via.str.ptr, value->via.str.size};
    return (rp_bytes){(const uint8_t *)value->via.bin.ptr, value->via.bin.size};
}

static rp_error *load_text(loader *self, const msgpack_object *value, const char **out_text)
{
    if (value->type != MSGPACK_OBJECT_STR && value->type != MSGPACK_OBJECT_BIN)
        return expected("text");
    rp_bytes bytes = bytes_of(value);
    *out_text = rp_copy(self->arena, bytes.data, bytes.size);
    return strlen(*out_text) == bytes.size ? NULL : expected("text without a NUL in it");
}

static rp_error *load_choice(loader *self, const rp_row *field, const msgpack_object *value,
                             void *out_choice)
{
    if (value->type != MSGPACK_OBJECT_STR) return expected("a name");
    rp_bytes name = bytes_of(value);
    for (unsigned i = 0; field->choices[i]; i++) {
        const char *choice = field->choices[i];
        if (strlen(choice) != name.size || memcmp(choice, name.data, name.size) != 0) continue;
        memcpy(out_choice, &i, sizeof i);
        return NULL;
    }
    return needs_newer(self, "the value", name);
}

static rp_error *load_item(loader *self, const rp_row *field, void *item)
{
    if (field->encoding == RP_AS_STRUCT) return load_struct(self, field->schema, item);
    msgpack_object value;
    RP_TRY(rp_cursor_next(&self->cursor, &value));
    switch (field->encoding) {
    case RP_AS_BOOL:
        if (value.type != MSGPACK_OBJECT_BOOLEAN) return expected("true or false");
        *(bool *)item = value.via.boolean;
        return NULL;
    case RP_AS_UNSIGNED:
    case RP_AS_INDEX:
        if (value.type != MSGPACK_OBJECT_POSITIVE_INTEGER) return expected("an unsigned integer");
        *(uint64_t *)item = value.via.u64;
        return NULL;
    case RP_AS_SIGNED:
        if (value.type != MSGPACK_OBJECT_NEGATIVE_INTEGER &&
            (value.type != MSGPACK_OBJECT_POSITIVE_INTEGER || value.via.u64 > INT64_MAX))
            return expected("a signed 64-bit integer");
        *(int64_t *)item = value.via.i64;
        return NULL;
    case RP_AS_REAL:
        if (value.type != MSGPACK_OBJECT_FLOAT64) return expected("a 64-bit float");
        *(double *)item = value.via.f64;
        return NULL;
    case RP_AS_BYTES: {
        if (value.type != MSGPACK_OBJECT_BIN) return expected("bytes");
        rp_bytes bytes = bytes_of(&value);
        if (!self->borrow) bytes.data = rp_copy(self->arena, bytes.data, bytes.size);
        *(rp_bytes *)item = bytes;
        return NULL;
    }
    case RP_AS_DIGEST:
        if (value.type != MSGPACK_OBJECT_BIN || value.via.bin.size != sizeof(rp_digest))
            return expected("a digest of 32 bytes");
        memcpy(item, value.via.bin.ptr, sizeof(rp_digest));
        return NULL;
    case RP_AS_CHOICE: return load_choice(self, field, &value, item);
    default: return load_text(self, &value, item);
    }
}

/* Makes room for the items of a field that is present. */
static rp_error *make_items(loader *self, const rp_row *field, char *object)
{
    size_t count = 1;
    if (field->holding == RP_HELD_LIST || field->holding == RP_HELD_TRIPLE) {
        msgpack_object array;
        RP_TRY(rp_cursor_next(&self->cursor, &array));
        if (array.type != MSGPACK_OBJECT_ARRAY) return expected("an array");
        count = array.via.array.size;
    }
    if (field->holding == RP_HELD_TRIPLE) return count == 3 ? NULL : expected("three integers");
    if (field->holding == RP_HELD_INLINE) return NULL;

    if (count * field->item_size > self->budget)
        return rp_fail(RP_INVALID, "takes more memory than the limit of %d times its size",
                       RP_LIMIT_MODEL);
    self->budget -= count * field->item_size;
    rp_items list = {rp_arena_allocate(self->arena, count, field->item_size), count, count};
    if (field->holding == RP_HELD_LIST)
        memcpy(object + field->offset, &list, sizeof list);
    else
        memcpy(object + field->offset, &list.items, sizeof list.items);
    return NULL;
}

static rp_error *load_field(loader *self, const rp_row *field, char *object)
{
    RP_TRY(rp_wrap(make_items(self, field, object), "%s", (const char *)field->key.data));
    rp_items items = rp_row_items(field, object);
    for (size_t i = 0; i < items.count; i++) {
        rp_error *error = load_item(self, field, items.items + i * field->item_size);
        if (error) return rp_row_blame(error, field, i);
    }
    return NULL;
}

/* Gives an absent field its default, where that is not all zeros. */
static void set_default(const rp_row *field, char *object)
{
    if (field->holding != RP_HELD_INLINE) return;
    void *member = object + field->offset;
    if (field->encoding == RP_AS_INDEX) *(uint64_t *)member = RP_NONE;
    if (field->encoding == RP_AS_TEXT) *(const char **)member = "";
    if (field->encoding == RP_AS_STRUCT)
        for (size_t i = 0; i < field->schema->field_count; i++)
            set_default(&field->schema->fields[i], member);
}

/* Both the map and the table are in order of key, so one pass pairs them. */
static rp_error *load_fields(loader *self, const rp_schema *schema, size_t count, char *object,
                             rp_space *unknown)
{
    const rp_row *field = schema->fields, *end = field + schema->field_count;
    for (rp_bytes key, previous = {0}; count--; previous = key) {
        const uint8_t *start = self->cursor.at;
        RP_TRY(rp_cursor_key(&self->cursor, &key));
        if (previous.size && rp_key_compare(previous, key) >= 0)
            return rp_fail(RP_INVALID, "field \"%s\" is repeated or out of order",
                           printable(self->arena, key));
        int order = -1;
        while (field < end && (order = rp_key_compare(field->key, key)) < 0)
            set_default(field++, object);
        if (order == 0) {
            RP_TRY(load_field(self, field++, object));
            continue;
        }
        RP_TRY(rp_wrap(rp_cursor_skip(&self->cursor), "%s", printable(self->arena, key)));
        rp_space_append(unknown, start, (size_t)(self->cursor.at - start));
        if (key.data[0] == '!' && !self->required.size) self->required = key;
    }
    while (field < end)
        set_default(field++, object);
    return NULL;
}

static rp_error *load_struct(loader *self, const rp_schema *schema, char *object)
{
    msgpack_object map;
    RP_TRY(rp_cursor_next(&self->cursor, &map));
    if (map.type != MSGPACK_OBJECT_MAP) return expected("a map");
    rp_space unknown = {0};
    rp_error *error = load_fields(self, schema, map.via.map.size, object, &unknown);
    if (unknown.size)
        *(rp_bytes *)(object + schema->unknown_offset) =
            (rp_bytes){rp_copy(self->arena, unknown.data, unknown.size), unknown.size};
    free(unknown.data);
    return error;
}

rp_error *rp_codec_load(rp_arena *arena, const rp_schema *schema, rp_bytes bytes, bool borrow,
                        void *out_object)
{
    loader self = {.arena = arena,
                   .cursor = rp_cursor_over(bytes),
                   .borrow = borrow,
                   .budget = RP_LIMIT_ALLOWANCE + RP_LIMIT_MODEL * bytes.size};
    rp_error *error = load_struct(&self, schema, out_object);
    /* What else seems wrong may be what that field changes. */
    if (self.required.size)
        return rp_error_first(needs_newer(&self, "the field", self.required), error);
    if (!error && self.cursor.at != self.cursor.end) return expected("nothing after the map");
    return error;
}
