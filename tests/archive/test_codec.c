/* The tables, and properties of loading and saving that hold for whatever rows they have. */
#include "archive/codec/cursor.h"
#include "archive/sample.h"
#include "base/text.h"

static size_t row_size(const rp_row *row)
{
    if (row->holding == RP_HELD_LIST) return sizeof(rp_items);
    if (row->holding == RP_HELD_POINTER) return sizeof(void *);
    return row->item_size * (row->holding == RP_HELD_TRIPLE ? 3 : 1);
}

/* A member without a row would be lost in silence. Only padding may lie between rows. */
static void check_table(rp_arena *arena, const rp_schema *schema, size_t struct_size)
{
    assert_true(schema->field_count <= 64);
    size_t *size_at = RP_NEW(arena, size_t, struct_size);
    size_at[schema->unknown_offset] = sizeof(rp_bytes);
    /* The two members that are left out on purpose. An output is dense. */
    if (strcmp((const char *)schema->fields->key.data, "blob") == 0 &&
        struct_size == sizeof(rp_attribute))
        size_at[offsetof(rp_attribute, path)] = sizeof(const char *);
    if (strcmp((const char *)schema->fields->key.data, "after") == 0)
        size_at[offsetof(rp_output, view.strides)] = sizeof(rp_indices);
    for (size_t i = 0; i < schema->field_count; i++) {
        const rp_row *row = &schema->fields[i];
        if (i && rp_key_compare(row[-1].key, row->key) >= 0)
            fail_msg("%s is out of order", row->key.data);
        if (row->encoding == RP_AS_CHOICE) assert_int_equal(row->item_size, sizeof(unsigned));
        if (row->schema) check_table(arena, row->schema, row->item_size);
        size_at[row->offset] = row_size(row);
    }
    for (size_t at = 0, padding = 0; at < struct_size; at += RP_MAX(size_at[at], 1)) {
        if (padding >= RP_MIN(size_at[at] ? size_at[at] : 8, 8))
            fail_msg("the struct with %s has no row for its byte %zu", schema->fields->key.data,
                     at - padding);
        padding = size_at[at] ? 0 : padding + 1;
    }
}

static void every_member_has_a_row_in_order(void **state)
{
    check_table(*state, &rp_recording_schema, sizeof(rp_recording));
}

typedef struct {
    rp_arena *arena;
    uint64_t seed;
} maker;

static uint64_t below(maker *self, uint64_t limit)
{
    return next_random(&self->seed) % limit;
}

/* Of every width, and often 0 or all ones. */
static uint64_t any_integer(maker *self)
{
    uint64_t bits = below(self, 5) ? next_random(&self->seed) >> below(self, 64) : 0;
    return below(self, 4) ? bits : ~bits;
}

static rp_bytes any_bytes(maker *self, unsigned top)
{
    size_t size = below(self, 20) ? below(self, 4) : below(self, 300);
    uint8_t *data = RP_NEW(self->arena, uint8_t, size + 1);
    for (size_t i = 0; i < size; i++)
        data[i] = (uint8_t)(1 + below(self, top));
    return (rp_bytes){data, size};
}

static void make_struct(maker *self, const rp_schema *schema, char *object);

static void make_item(maker *self, const rp_row *row, void *item)
{
    uint64_t bits = any_integer(self);
    unsigned choices = 0;
    switch (row->encoding) {
    case RP_AS_STRUCT: make_struct(self, row->schema, item); break;
    case RP_AS_BOOL: *(bool *)item = bits & 1; break;
    case RP_AS_CHOICE:
        while (row->choices[++choices])
            continue;
        *(unsigned *)item = (unsigned)below(self, choices);
        break;
    case RP_AS_TEXT:
    case RP_AS_OPTIONAL_TEXT:
        if (row->encoding == RP_AS_TEXT || bits)
            *(const char **)item = (const char *)any_bytes(self, bits & 1 ? 127 : 255).data;
        break;
    case RP_AS_BYTES: *(rp_bytes *)item = any_bytes(self, 256); break;
    case RP_AS_DIGEST:
        if (bits) *(rp_digest *)item = rp_sha256(&bits, sizeof bits);
        break;
    default: memcpy(item, &bits, sizeof bits);
    }
}

static void make_struct(maker *self, const rp_schema *schema, char *object)
{
    /* Keys that fall before, among and after the known ones. */
    const rp_bytes unknown[] = {BYTES("\xa1_\xc0"), BYTES("\xa2nb\x92\x01\x81\xa1k\xd4\x05\x06"),
                                BYTES("\xa2"
                                      "a0\xc3\xa5name2\xa1x\xa3zzz\x90")};
    if (!below(self, 3)) *(rp_bytes *)(object + schema->unknown_offset) = unknown[below(self, 3)];
    for (const rp_row *row = schema->fields; row < schema->fields + schema->field_count; row++) {
        size_t count = below(self, row->holding == RP_HELD_LIST ? 4 : 2);
        rp_items list = {count ? rp_arena_allocate(self->arena, count, row->item_size) : NULL,
                         count, count};
        if (row->holding == RP_HELD_LIST || row->holding == RP_HELD_POINTER)
            memcpy(object + row->offset, &list, row_size(row));
        rp_items items = rp_row_items(row, object);
        for (size_t i = 0; i < items.count; i++)
            make_item(self, row, items.items + i * row->item_size);
    }
}

static void assert_same_struct(const rp_schema *schema, const void *a, const void *b)
{
    assert_same_bytes(rp_codec_unknown(schema, a), rp_codec_unknown(schema, b));
    for (const rp_row *row = schema->fields; row < schema->fields + schema->field_count; row++) {
        rp_items left = rp_row_items(row, a), right = rp_row_items(row, b);
        assert_int_equal(left.count, right.count);
        for (size_t at = 0; at < left.count * row->item_size; at += row->item_size) {
            const void *x = left.items + at, *y = right.items + at;
            if (row->encoding == RP_AS_STRUCT)
                assert_same_struct(row->schema, x, y);
            else if (row->encoding == RP_AS_BYTES)
                assert_same_bytes(*(const rp_bytes *)x, *(const rp_bytes *)y);
            else if (row->encoding == RP_AS_TEXT || row->encoding == RP_AS_OPTIONAL_TEXT)
                assert_true(rp_same_text(*(const char *const *)x, *(const char *const *)y));
            else
                assert_memory_equal(x, y, row->item_size);
        }
    }
}

static void any_recording_loads_as_it_was_saved(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < 1000; seed++) {
        RP_SCRATCH(arena);
        rp_recording made = {0}, loaded = {0};
        make_struct(&(maker){arena, seed}, &rp_recording_schema, (char *)&made);
        rp_bytes bytes = saved_bytes(arena, &made);
        assert_ok(rp_wrap(rp_codec_load(arena, &rp_recording_schema, bytes, false, &loaded),
                          "seed %d", (int)seed));
        assert_same_struct(&rp_recording_schema, &made, &loaded);
        assert_same_bytes(saved_bytes(arena, &loaded), bytes);
    }
}

/* Past the digests: what a file made on purpose could hold. */
static void altered_recordings_are_refused_or_sound(void **state)
{
    rp_recording sample = sample_recording(*state, rp_memory_store_new(*state));
    rp_bytes original = saved_bytes(*state, &sample);
    size_t accepted = 0, refused = 0, at;
    for (uint64_t seed = 0; accepted + refused < 10000;) {
        RP_SCRATCH(arena);
        uint8_t *data = rp_copy(arena, original.data, original.size);
        data[next_random(&seed) % original.size] = (uint8_t)next_random(&seed);
        rp_bytes bytes = {data, original.size};
        rp_recording loaded = {0};
        rp_error *error = rp_codec_load(arena, &rp_recording_schema, bytes, true, &loaded);
        if (!error) {
            rp_bytes again = saved_bytes(arena, &loaded);
            assert_int_equal(rp_codec_saves_as(&rp_recording_schema, &loaded, bytes, &at),
                             rp_key_compare(again, bytes) == 0);
            error = rp_recording_check(&loaded);
        }
        *(error ? &refused : &accepted) += 1;
        if (error) assert_fails(error, RP_INVALID, "");
    }
    assert_true(accepted > 1000 && refused > 1000);
}

static void only_utf8_is_saved_as_a_string(void **state)
{
    const char *texts[] = {
        "é",    "\x7f", "\xed\x9f\xbf", "\xf4\x8f\xbf\xbf", /* and from here, not: */
        "\x80", "\xc3", "\xc0\xaf",     "\xe0\x80\xaf",     "\xed\xa0\x80", "\xf4\x90\x80\x80",
        "\xff"};
    const size_t type_at = sizeof "\x81\xa7program\x81\xa4name" - 1;
    for (size_t i = 0; i < RP_COUNT(texts); i++) {
        rp_bytes bytes = saved_bytes(*state, &(rp_recording){.program.name = texts[i]});
        assert_int_equal(bytes.data[type_at], i < 4 ? 0xa0 + strlen(texts[i]) : 0xc4);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(every_member_has_a_row_in_order),
        ARENA_TEST(any_recording_loads_as_it_was_saved),
        ARENA_TEST(altered_recordings_are_refused_or_sound),
        ARENA_TEST(only_utf8_is_saved_as_a_string),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
