#include "base/json.h"

#include <stdlib.h>

static void *allocate(size_t size)
{
    return rp_allocate(1, size);
}

void rp_json_never_fail(void)
{
    json_set_alloc_funcs(allocate, free);
}

static void release(void *value)
{
    json_decref(value);
}

json_t *rp_json_own(rp_arena *arena, json_t *value)
{
    rp_arena_defer(arena, release, value);
    return value;
}

json_t *rp_json_text(const char *text)
{
    json_t *value = text ? json_string(text) : json_null();
    if (value) return value;
    RP_SCRATCH(scratch);
    char *ascii = rp_format(scratch, "%s", text);
    for (char *at = ascii; *at; at++)
        if (*at & 0x80) *at = '?';
    return json_string(ascii);
}

json_t *rp_json_count(uint64_t count)
{
    return json_integer((json_int_t)RP_MIN(count, (1ULL << 53) - 1));
}

json_t *rp_json_texts(rp_strings texts)
{
    json_t *list = json_array();
    RP_EACH (text, texts)
        json_array_append_new(list, rp_json_text(*text));
    return list;
}

void rp_json_set_text(json_t *object, const char *key, const char *text)
{
    json_object_set_new(object, key, rp_json_text(text));
}

void rp_json_set_count(json_t *object, const char *key, uint64_t count)
{
    json_object_set_new(object, key, rp_json_count(count));
}

void rp_json_append(json_t *object, const char *key, json_t *value)
{
    if (!json_object_get(object, key)) json_object_set_new(object, key, json_array());
    json_array_append_new(json_object_get(object, key), value);
}

const char *rp_json_get_text(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

uint64_t rp_json_get_count(const json_t *object, const char *key)
{
    return (uint64_t)json_integer_value(json_object_get(object, key));
}

json_t *rp_json_counts(const uint64_t *counts, size_t length)
{
    json_t *list = json_array();
    for (size_t i = 0; i < length; i++)
        json_array_append_new(list, rp_json_count(counts[i]));
    return list;
}
