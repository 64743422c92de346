#include "archive/codec/codec.h"
#include "archive/codec/cursor.h"
#include "base/text.h"
#include "program/program.h"

#include <string.h>

static void save_struct(msgpack_packer *out, const rp_schema *schema, const void *object);

static bool is_utf8(const char *text)
{
    uint32_t code;
    for (size_t length; *text; text += length) {
        length = (uint8_t)*text < 0x80 ? 1 : rp_utf8_decode(text, &code);
        if (!length) return false;
    }
    return true;
}

static void save_text(msgpack_packer *out, const char *text)
{
    if (!text) text = "";
    if (is_utf8(text))
        msgpack_pack_str_with_body(out, text, strlen(text));
    else
        msgpack_pack_bin_with_body(out, text, strlen(text));
}

static void save_choice(msgpack_packer *out, const char *const *choices, const void *item)
{
    unsigned choice;
    memcpy(&choice, item, sizeof choice);
    while (*choices && choice--)
        choices++;
    save_text(out, *choices); /* a value with no name is saved as "", which no reader takes */
}

static void save_item(msgpack_packer *out, const rp_row *field, const void *item)
{
    const rp_bytes *bytes = field->encoding == RP_AS_BYTES ? item : NULL;
    switch (field->encoding) {
    case RP_AS_BOOL: (*(const bool *)item ? msgpack_pack_true : msgpack_pack_false)(out); break;
    case RP_AS_UNSIGNED:
    case RP_AS_INDEX: msgpack_pack_uint64(out, *(const uint64_t *)item); break;
    case RP_AS_SIGNED: msgpack_pack_int64(out, *(const int64_t *)item); break;
    case RP_AS_REAL: msgpack_pack_double(out, *(const double *)item); break;
    case RP_AS_TEXT:
    case RP_AS_OPTIONAL_TEXT: save_text(out, *(const char *const *)item); break;
    case RP_AS_BYTES: msgpack_pack_bin_with_body(out, bytes->data, bytes->size); break;
    case RP_AS_DIGEST: msgpack_pack_bin_with_body(out, item, sizeof(rp_digest)); break;
    case RP_AS_CHOICE: save_choice(out, field->choices, item); break;
    case RP_AS_STRUCT: save_struct(out, field->schema, item); break;
    }
}

static bool is_default(const rp_row *field, const void *object)
{
    static const rp_digest zeros; /* the largest of the plain values */
    if (field->holding == RP_HELD_LIST || field->holding == RP_HELD_POINTER)
        return !rp_row_items(field, object).count;
    const void *member = (const char *)object + field->offset;
    if (field->holding == RP_HELD_INLINE && field->encoding == RP_AS_UNSIGNED)
        return !*(const uint64_t *)member;
    switch (field->encoding) {
    case RP_AS_INDEX: return *(const uint64_t *)member == RP_NONE;
    case RP_AS_TEXT: return !*(const char *const *)member || !**(const char *const *)member;
    case RP_AS_BYTES: return !((const rp_bytes *)member)->size;
    case RP_AS_STRUCT:
        for (size_t i = 0; i < field->schema->field_count; i++)
            if (!is_default(&field->schema->fields[i], member)) return false;
        return !rp_codec_unknown(field->schema, member).size;
    default:
        return memcmp(member, &zeros, rp_row_items(field, object).count * field->item_size) == 0;
    }
}

static void save_field(msgpack_packer *out, const rp_row *field, const void *object)
{
    rp_items items = rp_row_items(field, object);
    msgpack_pack_str_with_body(out, field->key.data, field->key.size);
    if (field->holding == RP_HELD_LIST || field->holding == RP_HELD_TRIPLE)
        msgpack_pack_array(out, items.count);
    for (size_t i = 0; i < items.count; i++)
        save_item(out, field, items.items + i * field->item_size);
}

/* Passes the unknown fields whose keys come before `limit`, or all of them, and counts them. */
static size_t pass_unknown(rp_cursor *unknown, const rp_bytes *limit)
{
    size_t count = 0;
    for (rp_cursor ahead = *unknown; ahead.at != ahead.end; *unknown = ahead, count++) {
        rp_bytes key;
        rp_error *error = rp_cursor_key(&ahead, &key);
        if (!error && limit && rp_key_compare(key, *limit) > 0) break;
        if (!error) error = rp_cursor_skip(&ahead);
        if (error) ahead.at = ahead.end; /* not from a load: copied, for the next load to refuse */
        rp_error_free(error);
    }
    return count;
}

static void save_unknown(msgpack_packer *out, rp_cursor *unknown, const rp_bytes *limit)
{
    const uint8_t *start = unknown->at;
    if (start != unknown->end && pass_unknown(unknown, limit))
        out->callback(out->data, (const char *)start, (size_t)(unknown->at - start));
}

static void save_struct(msgpack_packer *out, const rp_schema *schema, const void *object)
{
    rp_cursor unknown = rp_cursor_over(rp_codec_unknown(schema, object)), counted = unknown;
    uint64_t present = 0;
    for (size_t i = 0; i < schema->field_count; i++)
        present |= (uint64_t)!is_default(&schema->fields[i], object) << i;
    msgpack_pack_map(out, (size_t)__builtin_popcountll(present) + pass_unknown(&counted, NULL));
    for (; present; present &= present - 1) {
        const rp_row *field = &schema->fields[__builtin_ctzll(present)];
        save_unknown(out, &unknown, &field->key);
        save_field(out, field, object);
    }
    save_unknown(out, &unknown, NULL);
}

static int append(void *space, const char *data, size_t size)
{
    rp_space_append(space, data, size);
    return 0;
}

void rp_codec_save(const rp_schema *schema, const void *object, rp_space *space)
{
    save_struct(&(msgpack_packer){space, append}, schema, object);
}

typedef struct {
    rp_bytes expected;
    size_t at;
    bool differs;
} comparison;

static int compare(void *context, const char *data, size_t size)
{
    comparison *self = context;
    self->differs = self->differs || size > self->expected.size - self->at ||
                    (size && memcmp(self->expected.data + self->at, data, size) != 0);
    if (!self->differs) self->at += size;
    return 0;
}

bool rp_codec_saves_as(const rp_schema *schema, const void *object, rp_bytes bytes, size_t *out_at)
{
    comparison state = {.expected = bytes};
    save_struct(&(msgpack_packer){&state, compare}, schema, object);
    *out_at = state.at;
    return !state.differs && state.at == bytes.size;
}
