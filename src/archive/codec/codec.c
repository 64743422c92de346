/* What loading and saving share, and the walk. */
#include "archive/codec/codec.h"

#include <stdlib.h>
#include <string.h>

rp_error *rp_row_blame(rp_error *error, const rp_row *field, size_t item)
{
    const char *key = (const char *)field->key.data;
    if (field->holding == RP_HELD_LIST) return rp_wrap(error, "%s[%zu]", key, item);
    return rp_wrap(error, "%s", key);
}

rp_error *rp_codec_walk(const rp_schema *schema, const void *object, rp_visit *visit, void *context)
{
    RP_TRY(visit(context, schema, object));
    for (const rp_row *field = schema->fields; field < schema->fields + schema->field_count;
         field++) {
        if (field->encoding != RP_AS_STRUCT) continue;
        rp_items items = rp_row_items(field, object);
        for (size_t i = 0; i < items.count; i++) {
            rp_error *error =
                rp_codec_walk(field->schema, items.items + i * field->item_size, visit, context);
            if (error) return rp_row_blame(error, field, i);
        }
    }
    return NULL;
}

void rp_space_reserve(rp_space *space, size_t capacity)
{
    if (space->data && capacity <= space->capacity) return;
    space->capacity = RP_MAX(capacity, 256);
    uint8_t *grown = realloc(space->data, space->capacity);
    if (!grown) rp_out_of_memory();
    space->data = grown;
}

void rp_space_append(rp_space *space, const void *data, size_t size)
{
    if (!size) return;
    if (size > space->capacity - space->size)
        rp_space_reserve(space, space->size + size + space->size / 2);
    memcpy(space->data + space->size, data, size);
    space->size += size;
}
