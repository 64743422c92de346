/* Structs to MessagePack maps and back, driven by a table for each struct. */
#ifndef RP_ARCHIVE_CODEC_CODEC_H
#define RP_ARCHIVE_CODEC_CODEC_H

#include "base/digest.h"

#include <string.h>

typedef enum {
    RP_AS_BOOL,
    RP_AS_UNSIGNED,
    RP_AS_INDEX, /* unsigned, and RP_NONE by default */
    RP_AS_SIGNED,
    RP_AS_REAL,
    RP_AS_TEXT,          /* never NULL once loaded; NULL is saved as "" */
    RP_AS_OPTIONAL_TEXT, /* NULL by default */
    RP_AS_BYTES,
    RP_AS_DIGEST,
    RP_AS_CHOICE, /* an enum, saved by name */
    RP_AS_STRUCT,
} rp_encoding;

typedef enum { RP_HELD_INLINE, RP_HELD_POINTER, RP_HELD_LIST, RP_HELD_TRIPLE } rp_holding;

typedef struct rp_schema rp_schema;

typedef struct {
    rp_bytes key;
    size_t offset, item_size;
    rp_holding holding;
    rp_encoding encoding;
    const rp_schema *schema;    /* of a struct */
    const char *const *choices; /* of an enum, ending with NULL */
} rp_row;

struct rp_schema {
    const rp_row *fields; /* in order of key; at most 64 */
    size_t field_count, unknown_offset;
};

/* The rows of a table. The member's name is the key, and its type decides the encoding. */
// clang-format off
#define RP_MEMBER(type, member) (((type *)0)->member)
#define RP_ENCODING_OF(value) _Generic((value), bool: RP_AS_BOOL, uint64_t: RP_AS_UNSIGNED, \
    int64_t: RP_AS_SIGNED, double: RP_AS_REAL, const char *: RP_AS_TEXT, rp_bytes: RP_AS_BYTES, \
    rp_digest: RP_AS_DIGEST)
#define RP_ROW(name, type, member, item, how, ...) \
    {.key = {(const uint8_t *)(name), sizeof(name) - 1}, .offset = offsetof(type, member), \
     .item_size = sizeof(item), .holding = RP_HELD_##how, .encoding = __VA_ARGS__}
#define RP_INLINE_ROW(name, type, member, ...) \
    RP_ROW(name, type, member, RP_MEMBER(type, member), INLINE, __VA_ARGS__)

#define RP_FIELD_NAMED(name, type, member) \
    RP_INLINE_ROW(name, type, member, RP_ENCODING_OF(RP_MEMBER(type, member)))
#define RP_FIELD(type, member) RP_FIELD_NAMED(#member, type, member)
#define RP_FIELD_INDEX(type, member) RP_INLINE_ROW(#member, type, member, RP_AS_INDEX)
#define RP_FIELD_OPTIONAL_TEXT(type, member) RP_INLINE_ROW(#member, type, member, RP_AS_OPTIONAL_TEXT)
#define RP_FIELD_CHOICE_NAMED(name, type, member, names) \
    RP_INLINE_ROW(name, type, member, RP_AS_CHOICE, .choices = (names))
#define RP_FIELD_CHOICE(type, member, names) RP_FIELD_CHOICE_NAMED(#member, type, member, names)
#define RP_FIELD_TRIPLE(type, member) RP_ROW(#member, type, member, uint64_t, TRIPLE, RP_AS_UNSIGNED)
#define RP_FIELD_LIST_NAMED(name, type, member) RP_ROW(name, type, member, \
    *RP_MEMBER(type, member).items, LIST, RP_ENCODING_OF(*RP_MEMBER(type, member).items))
#define RP_FIELD_LIST(type, member) RP_FIELD_LIST_NAMED(#member, type, member)
#define RP_FIELD_STRUCT_NAMED(name, type, member, of) \
    RP_INLINE_ROW(name, type, member, RP_AS_STRUCT, .schema = &of##_schema)
#define RP_FIELD_STRUCT(type, member, of) RP_FIELD_STRUCT_NAMED(#member, type, member, of)
#define RP_FIELD_POINTER_NAMED(name, type, member, of) RP_ROW(name, type, member, \
    *RP_MEMBER(type, member), POINTER, RP_AS_STRUCT, .schema = &of##_schema)
#define RP_FIELD_POINTER(type, member, of) RP_FIELD_POINTER_NAMED(#member, type, member, of)
#define RP_FIELD_STRUCTS_NAMED(name, type, member, of) RP_ROW(name, type, member, \
    *RP_MEMBER(type, member).items, LIST, RP_AS_STRUCT, .schema = &of##_schema)
#define RP_FIELD_STRUCTS(type, member, of) RP_FIELD_STRUCTS_NAMED(#member, type, member, of)

/* Defines TYPE_schema. */
#define RP_SCHEMA(type, ...) \
    static const rp_row type##_fields[] = {__VA_ARGS__}; \
    const rp_schema type##_schema = {type##_fields, RP_COUNT(type##_fields), offsetof(type, unknown)}
// clang-format on

/* The items of a field, however it holds them. */
typedef RP_LIST(char) rp_items;

static inline rp_items rp_row_items(const rp_row *field, const void *object)
{
    char *member = (char *)object + field->offset;
    rp_items items = {member, field->holding == RP_HELD_TRIPLE ? 3 : 1, 0};
    if (field->holding == RP_HELD_INLINE || field->holding == RP_HELD_TRIPLE) return items;
    memcpy((void *)&items.items, member, sizeof items.items);
    items.count = items.items != NULL;
    if (items.items && field->holding == RP_HELD_LIST)
        memcpy(&items.count, member + offsetof(rp_items, count), sizeof items.count);
    return items;
}

/* Fills a zeroed object from exactly one map. With `borrow`, its rp_bytes point into `bytes`.
 * A field that this release must know and does not is reported last, with the rest loaded. */
rp_error *rp_codec_load(rp_arena *arena, const rp_schema *schema, rp_bytes bytes, bool borrow,
                        void *out_object);

/* Memory that grows, and is used again. All zeros is empty; release `data` with free. */
typedef struct {
    uint8_t *data;
    size_t size, capacity;
} rp_space;

/* Keeps the contents. */
void rp_space_reserve(rp_space *space, size_t capacity);
void rp_space_append(rp_space *space, const void *data, size_t size);

/* Appends the object's one encoding. */
void rp_codec_save(const rp_schema *schema, const void *object, rp_space *space);

/* Whether the object would be saved as these bytes; if not, where they first differ. */
bool rp_codec_saves_as(const rp_schema *schema, const void *object, rp_bytes bytes, size_t *out_at);

/* Visits the object and then every struct in it, until a visit fails. */
typedef rp_error *rp_visit(void *context, const rp_schema *schema, const void *object);
rp_error *rp_codec_walk(const rp_schema *schema, const void *object, rp_visit *visit,
                        void *context);

static inline rp_bytes rp_codec_unknown(const rp_schema *schema, const void *object)
{
    return *(const rp_bytes *)((const char *)object + schema->unknown_offset);
}

/* Puts the field, and the item if it is a list, before an error's text. NULL in, NULL out. */
rp_error *rp_row_blame(rp_error *error, const rp_row *field, size_t item);

#endif
