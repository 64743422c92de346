#include "archive/codec/cursor.h"

#include "archive/bounds.h"

#include <string.h>

static rp_error *ends_early(void)
{
    return rp_fail(RP_INVALID, "a value is longer than the data that holds it");
}

/* The count is in the first byte's low bits, or in the `width` bytes after it. */
static rp_error *open_container(rp_cursor *cursor, bool is_map, size_t width,
                                msgpack_object *out_value)
{
    if ((size_t)(cursor->end - cursor->at) <= width) return ends_early();
    uint32_t count = width ? 0 : *cursor->at & 15;
    for (size_t i = 1; i <= width; i++)
        count = count << 8 | cursor->at[i];
    cursor->at += 1 + width;
    if (count > (size_t)(cursor->end - cursor->at) / (is_map ? 2 : 1)) return ends_early();
    *out_value = is_map ? (msgpack_object){MSGPACK_OBJECT_MAP, {.map = {.size = count}}}
                        : (msgpack_object){MSGPACK_OBJECT_ARRAY, {.array = {.size = count}}};
    return NULL;
}

rp_error *rp_cursor_next(rp_cursor *cursor, msgpack_object *out_value)
{
    *out_value = (msgpack_object){0};
    if (cursor->at == cursor->end) return ends_early();
    uint8_t first = *cursor->at;
    if (first >= 0x80 && first <= 0x9f) return open_container(cursor, first < 0x90, 0, out_value);
    if (first >= 0xdc && first <= 0xdf)
        return open_container(cursor, first >= 0xde, first & 1 ? 4 : 2, out_value);

    /* Names and small numbers are most of a recording, and the library's parser is slow to start.
     */
    size_t left = (size_t)(cursor->end - cursor->at) - 1, length = first & 31;
    if (first < 0x80) {
        *out_value = (msgpack_object){MSGPACK_OBJECT_POSITIVE_INTEGER, {.u64 = *cursor->at++}};
        return NULL;
    }
    if (first >= 0xa0 && first < 0xc0 && length <= left) {
        *out_value = (msgpack_object){MSGPACK_OBJECT_STR,
                                      {.str = {(uint32_t)length, (const char *)cursor->at + 1}}};
        cursor->at += 1 + length;
        return NULL;
    }
    msgpack_zone unused = {0}; /* only arrays and maps allocate */
    size_t used = 0;
    msgpack_unpack_return status = msgpack_unpack(
        (const char *)cursor->at, (size_t)(cursor->end - cursor->at), &used, &unused, out_value);
    if (status == MSGPACK_UNPACK_CONTINUE) return ends_early();
    if (status < 0) return rp_fail(RP_INVALID, "not MessagePack");
    cursor->at += used;
    return NULL;
}

rp_error *rp_cursor_key(rp_cursor *cursor, rp_bytes *out_key)
{
    msgpack_object key;
    *out_key = (rp_bytes){(const uint8_t *)"", 0};
    RP_TRY(rp_cursor_next(cursor, &key));
    if (key.type != MSGPACK_OBJECT_STR || !key.via.str.size)
        return rp_fail(RP_INVALID, "a field has no name");
    *out_key = (rp_bytes){(const uint8_t *)key.via.str.ptr, key.via.str.size};
    return NULL;
}

static rp_error *skip(rp_cursor *cursor, unsigned depth)
{
    msgpack_object value;
    RP_TRY(rp_cursor_next(cursor, &value));
    if (value.type != MSGPACK_OBJECT_ARRAY && value.type != MSGPACK_OBJECT_MAP) return NULL;
    if (depth == RP_LIMIT_NESTING)
        return rp_fail(RP_INVALID, "nested deeper than the limit of %d", RP_LIMIT_NESTING);
    uint64_t items =
        value.type == MSGPACK_OBJECT_MAP ? (uint64_t)value.via.map.size * 2 : value.via.array.size;
    while (items--)
        RP_TRY(skip(cursor, depth + 1));
    return NULL;
}

rp_error *rp_cursor_skip(rp_cursor *cursor)
{
    return skip(cursor, 0);
}

int rp_key_compare(rp_bytes key, rp_bytes other)
{
    if (key.size && other.size && *key.data != *other.data) return *key.data - *other.data;
    int order = memcmp(key.data, other.data, RP_MIN(key.size, other.size));
    return order ? order : RP_COMPARE(key.size, other.size);
}
