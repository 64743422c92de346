#include "result/json_codec.h"

#include "base/text.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define AT(type, address) (*(type *)(address))
#define EACH_ROW(row, table)                                                                       \
    for (const rp_json_row *(row) = (table)->rows; (row) < (table)->rows + (table)->count; (row)++)

typedef RP_LIST(char) any_list;

/* Lists differ in the type of their items, so their members are copied and not cast. */
static any_list list_at(const char *member)
{
    any_list list;
    memcpy(&list, member, sizeof list);
    return list;
}

static any_list new_list(rp_arena *arena, const rp_json_row *row, size_t count, char *member)
{
    any_list list = {count ? rp_arena_allocate(arena, count, row->item_size) : NULL, count, count};
    memcpy(member, &list, sizeof list);
    return list;
}

static char *pointer_at(const char *member)
{
    char *pointer;
    memcpy((void *)&pointer, member, sizeof pointer);
    return pointer;
}

static char *set_pointer(char *member, char *pointer)
{
    memcpy(member, (void *)&pointer, sizeof pointer);
    return pointer;
}

static bool is_set(const rp_json_row *row, const char *object)
{
    const char *member = object + row->offset;
    if (row->flag) return AT(const bool, object + row->flag - 1);
    if (row->is_list) return list_at(member).count;
    switch (row->kind) {
    case RP_JSON_AS_FLAG: return AT(const bool, member);
    case RP_JSON_AS_COUNT: return AT(const uint64_t, member) != row->unset;
    case RP_JSON_AS_REAL: return AT(const double, member) != 0;
    case RP_JSON_AS_NAME: return AT(const unsigned, member) != row->unset;
    case RP_JSON_AS_TEST: return AT(const unsigned, member) == row->value;
    default: return (row->kind != RP_JSON_AS_TEXT && !row->is_pointer) || pointer_at(member);
    }
}

static json_t *encode_item(const rp_json_row *row, const char *item)
{
    switch (row->kind) {
    case RP_JSON_AS_FLAG: return json_boolean(AT(const bool, item));
    case RP_JSON_AS_COUNT: return rp_json_count(AT(const uint64_t, item));
    case RP_JSON_AS_REAL: return json_real(fmax(fmin(AT(const double, item), DBL_MAX), -DBL_MAX));
    case RP_JSON_AS_TEXT: return rp_json_text(pointer_at(item) ? pointer_at(item) : "");
    case RP_JSON_AS_NAME: return rp_json_text(row->names[AT(const unsigned, item)]);
    case RP_JSON_AS_TEST: return json_true();
    default: return rp_json_encode(row->table, row->is_pointer ? pointer_at(item) : item);
    }
}

static json_t *encode_member(const rp_json_row *row, const char *member)
{
    if (!row->is_list) return encode_item(row, member);
    json_t *array = json_array();
    any_list list = list_at(member);
    for (size_t i = 0; i < list.count; i++)
        json_array_append_new(array, encode_item(row, list.items + i * row->item_size));
    return array;
}

static void encode_rows(const rp_json_table *table, const char *object, json_t *json)
{
    EACH_ROW (row, table) {
        if (row->kind == RP_JSON_AS_MEMBERS)
            encode_rows(row->table, object + row->offset, json);
        else if (row->if_unset == RP_JSON_ITS_VALUE || is_set(row, object))
            json_object_set_new(json, row->key, encode_member(row, object + row->offset));
        else if (row->if_unset == RP_JSON_NULL)
            json_object_set_new(json, row->key, json_null());
    }
}

json_t *rp_json_encode(const rp_json_table *table, const void *object)
{
    json_t *json = json_object();
    encode_rows(table, object, json);
    const char *unknown = table->unknown ? pointer_at((char *)object + table->unknown - 1) : NULL;
    if (unknown) json_object_update_missing_new(json, json_loads(unknown, 0, NULL));
    return json;
}

typedef struct {
    rp_arena *arena;
    rp_unknown_keys unknown;
} decoder;

static unsigned find_name(const rp_json_row *row, const char *name)
{
    unsigned at = 0;
    while (at < row->value && !(name && rp_same_text(name, row->names[at])))
        at++;
    return at;
}

/* Gives whether the value fits the row. */
static bool decode_item(decoder self, const rp_json_row *row, const json_t *json, char *item)
{
    const char *text = json_string_value(json);
    bool required = row->is_list || row->if_unset == RP_JSON_ITS_VALUE;
    switch (row->kind) {
    case RP_JSON_AS_FLAG: AT(bool, item) = json_is_true(json); return json_is_boolean(json);
    case RP_JSON_AS_COUNT:
        AT(uint64_t, item) =
            json_is_integer(json) ? (uint64_t)json_integer_value(json) : row->unset;
        return json_is_integer(json);
    case RP_JSON_AS_REAL: AT(double, item) = json_number_value(json); return json_is_number(json);
    case RP_JSON_AS_TEXT:
        set_pointer(item, text ? rp_copy(self.arena, text, strlen(text)) : required ? "" : NULL);
        return text;
    case RP_JSON_AS_NAME: {
        unsigned at = find_name(row, text);
        unsigned otherwise = json && row->if_unknown ? row->if_unknown : (unsigned)row->unset;
        AT(unsigned, item) = at < row->value ? at : otherwise;
        return at < row->value;
    }
    case RP_JSON_AS_TEST:
        if (json_is_true(json)) AT(unsigned, item) = row->value;
        return true;
    default:
        if (row->is_pointer && !required && !json_is_object(json)) return false;
        if (row->is_pointer) item = set_pointer(item, RP_NEW(self.arena, char, row->table->size));
        rp_json_decode(self.arena, row->table, json, self.unknown, item);
        return json_is_object(json);
    }
}

static bool decode_member(decoder self, const rp_json_row *row, const json_t *json, char *member)
{
    if (!row->is_list) return decode_item(self, row, json, member);
    any_list list = new_list(self.arena, row, json_array_size(json), member);
    for (size_t i = 0; i < list.count; i++)
        decode_item(self, row, json_array_get(json, i), list.items + i * row->item_size);
    return json_is_array(json);
}

/* Gives how many of the object's keys the table has. */
static size_t decode_rows(decoder self, const rp_json_table *table, const json_t *json,
                          char *object)
{
    size_t known = 0;
    EACH_ROW (row, table) {
        if (row->kind == RP_JSON_AS_MEMBERS) {
            known += decode_rows(self, row->table, json, object + row->offset);
            continue;
        }
        const json_t *value = json_object_get(json, row->key);
        known += value != NULL;
        if (decode_member(self, row, value, object + row->offset) && row->flag)
            AT(bool, object + row->flag - 1) = true;
    }
    return known;
}

static void remove_known_keys(const rp_json_table *table, json_t *json)
{
    EACH_ROW (row, table) {
        if (row->kind == RP_JSON_AS_MEMBERS)
            remove_known_keys(row->table, json);
        else
            json_object_del(json, row->key);
    }
}

void rp_json_decode(rp_arena *arena, const rp_json_table *table, const json_t *json,
                    rp_unknown_keys unknown, void *out_object)
{
    size_t known = decode_rows((decoder){arena, unknown}, table, json, out_object);
    if (unknown == RP_DROP_UNKNOWN_KEYS || !table->unknown || known == json_object_size(json))
        return;
    json_t *rest = rp_json_own(arena, json_copy((json_t *)json));
    remove_known_keys(table, rest);
    rp_arena_defer(arena, free,
                   set_pointer((char *)out_object + table->unknown - 1, json_dumps(rest, 0)));
}

static void copy_text(rp_arena *arena, char *member)
{
    const char *text = pointer_at(member);
    if (text) set_pointer(member, rp_copy(arena, text, strlen(text)));
}

/* Replaces what the object points to with copies. */
static void copy_rows(rp_arena *arena, const rp_json_table *table, char *object)
{
    if (table->unknown) copy_text(arena, object + table->unknown - 1);
    EACH_ROW (row, table) {
        char *member = object + row->offset;
        any_list list = {member, 1, 1};
        if (row->is_list) {
            any_list shared = list_at(member);
            list = new_list(arena, row, shared.count, member);
            if (list.count) memcpy(list.items, shared.items, list.count * row->item_size);
        }
        for (size_t i = 0; i < list.count; i++) {
            char *item = list.items + i * row->item_size;
            if (row->kind == RP_JSON_AS_TEXT)
                copy_text(arena, item);
            else if (row->table && !row->is_pointer)
                copy_rows(arena, row->table, item);
            else if (row->table && pointer_at(item))
                set_pointer(item, rp_json_copy(arena, row->table, pointer_at(item)));
        }
    }
}

void *rp_json_copy(rp_arena *arena, const rp_json_table *table, const void *object)
{
    char *copy = rp_copy(arena, object, table->size);
    copy_rows(arena, table, copy);
    return copy;
}
