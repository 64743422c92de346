/* Reads MessagePack a value at a time. msgpack-c would allocate for whatever count an array or
 * a map declares, so it is given only the other values. */
#ifndef RP_ARCHIVE_CODEC_CURSOR_H
#define RP_ARCHIVE_CODEC_CURSOR_H

#include "base/arena.h"

#include <msgpack.h>

typedef struct {
    const uint8_t *at, *end;
} rp_cursor;

static inline rp_cursor rp_cursor_over(rp_bytes bytes)
{
    return (rp_cursor){bytes.data, bytes.size ? bytes.data + bytes.size : bytes.data};
}

/* Of an array or a map, gives only the size, which the remaining bytes can hold: its items are
 * the next values. Strings point into the cursor's bytes. */
rp_error *rp_cursor_next(rp_cursor *cursor, msgpack_object *out_value);

/* The key of a map's next field. */
rp_error *rp_cursor_key(rp_cursor *cursor, rp_bytes *out_key);

/* Passes a value and all that is in it. */
rp_error *rp_cursor_skip(rp_cursor *cursor);

/* As strcmp: the order of a map's fields. */
int rp_key_compare(rp_bytes key, rp_bytes other);

#endif
