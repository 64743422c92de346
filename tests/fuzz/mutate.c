/* Changes a recording by its schema, so that it still loads and reaches the checks beyond. */
#include "archive/codec/cursor.h"
#include "archive/recording.h"
#include "archive/schema.h"
#include "fuzz/fuzz.h"

#include <math.h>
#include <stdlib.h>

typedef struct {
    rp_arena *arena;
    unsigned seed;
    size_t seen;
    const rp_schema *wanted, *schema; /* any will do if none is wanted */
    const void *object;
    rp_recording recording;
} mutator;

static size_t below(mutator *self, size_t count)
{
    return (size_t)rand_r(&self->seed) % count;
}

static rp_error *consider(void *context, const rp_schema *schema, const void *object)
{
    mutator *self = context;
    if ((self->wanted && schema != self->wanted) || below(self, ++self->seen)) return NULL;
    self->schema = schema;
    self->object = object;
    return NULL;
}

static char *any_struct(mutator *self, const rp_schema *wanted)
{
    self->seen = 0;
    self->wanted = wanted;
    self->object = NULL;
    rp_codec_walk(&rp_recording_schema, &self->recording, consider, self);
    return (char *)self->object;
}

static rp_bytes other_bytes(mutator *self, rp_bytes bytes)
{
    size_t capacity = bytes.size + 32;
    uint8_t *data = RP_NEW(self->arena, uint8_t, capacity + 1);
    if (bytes.size) memcpy(data, bytes.data, bytes.size);
    size_t size = LLVMFuzzerMutate(data, RP_MAX(bytes.size, 1), capacity);
    data[size] = 0;
    return (rp_bytes){data, size};
}

static uint64_t other_integer(mutator *self, uint64_t value)
{
    uint64_t power = (uint64_t)1 << below(self, 64), small = below(self, 5);
    uint64_t choices[] = {0,         small, -small,    value + 1, value - 1,
                          value * 2, power, power - 1, value / 2, value + power};
    return choices[below(self, RP_COUNT(choices))];
}

static void change_item(mutator *self, const rp_row *field, void *item)
{
    static const double reals[] = {0, -0.0, 1, -1, 5e-324, 1e-3, 1e39, 1.7e308, INFINITY, NAN};
    unsigned choices = 0;
    const char *text, *other;
    switch (field->encoding) {
    case RP_AS_BOOL: *(bool *)item = !*(bool *)item; break;
    case RP_AS_REAL: *(double *)item = reals[below(self, RP_COUNT(reals))]; break;
    case RP_AS_BYTES: *(rp_bytes *)item = other_bytes(self, *(rp_bytes *)item); break;
    case RP_AS_DIGEST: *(uint8_t *)item ^= 1; break;
    case RP_AS_TEXT:
    case RP_AS_OPTIONAL_TEXT:
        text = *(const char **)item ? *(const char **)item : "";
        text =
            (const char *)other_bytes(self, (rp_bytes){(const uint8_t *)text, strlen(text)}).data;
        *(const char **)item = below(self, 8) ? text : NULL;
        break;
    case RP_AS_CHOICE:
        while (field->choices[choices + 1])
            choices++;
        *(unsigned *)item = (unsigned)below(self, choices + 1);
        break;
    case RP_AS_STRUCT:
        other = any_struct(self, field->schema);
        if (other) memmove(item, other, field->item_size);
        break;
    default: *(uint64_t *)item = other_integer(self, *(uint64_t *)item);
    }
}

/* Drops the item at a place, or puts a new one there. */
static void change_count(mutator *self, const rp_row *field, char *object)
{
    rp_items old = rp_row_items(field, object);
    bool drops = old.count && (field->holding == RP_HELD_POINTER || below(self, 2));
    size_t count = drops ? old.count - 1 : old.count + 1, size = field->item_size;
    size_t place = below(self, RP_MAX(count, old.count));
    rp_items new = {count ? rp_arena_allocate(self->arena, count, size) : NULL, count, count};
    for (size_t i = 0; old.count && i < count; i++) {
        size_t from = drops ? i + (i >= place) : i - (i && i >= place);
        memcpy(new.items + i *size, old.items + from * size, size);
    }
    if (!drops && below(self, 2)) change_item(self, field, new.items + place *size);
    memcpy(object + field->offset, &new,
           field->holding == RP_HELD_LIST ? sizeof new : sizeof new.items);
}

static void change_field(mutator *self)
{
    char *object = any_struct(self, NULL);
    const rp_row *field = &self->schema->fields[below(self, self->schema->field_count)];
    rp_items items = rp_row_items(field, object);
    bool counted = field->holding == RP_HELD_LIST || field->holding == RP_HELD_POINTER;
    if (!items.count || (counted && below(self, 2)))
        change_count(self, field, object);
    else
        change_item(self, field, items.items + below(self, items.count) * field->item_size);
}

rp_bytes fuzz_first_value(rp_bytes stream)
{
    rp_cursor cursor = rp_cursor_over(stream);
    rp_error *error = rp_cursor_skip(&cursor);
    if (!error) stream.size = (size_t)(cursor.at - stream.data);
    rp_error_free(error);
    return stream;
}

size_t fuzz_mutate_archive(uint8_t *data, size_t size, size_t capacity, unsigned seed)
{
    RP_SCRATCH(arena);
    rp_bytes last = {data, size};
    for (size_t first; (first = fuzz_first_value(last).size) < last.size;)
        last = (rp_bytes){last.data + first, last.size - first};
    mutator self = {.arena = arena, .seed = seed};
    rp_error *error = rp_codec_load(arena, &rp_recording_schema, last, false, &self.recording);
    rp_error_free(error);
    if (error) return 0;

    do
        change_field(&self);
    while (!below(&self, 3));
    rp_space saved = {0};
    rp_codec_save(&rp_recording_schema, &self.recording, &saved);
    size_t before = size - last.size, after = before + saved.size;
    if (after <= capacity) memcpy(data + before, saved.data, saved.size);
    free(saved.data);
    return after <= capacity ? after : 0;
}
