/* Conveniences over Jansson. */
#ifndef RP_BASE_JSON_H
#define RP_BASE_JSON_H

#include "base/arena.h"

#include <jansson.h>

/* Out of memory, Jansson would leave out a key or a result in silence. Call this first. */
void rp_json_never_fail(void);

/* Gives the caller's reference to the arena. */
json_t *rp_json_own(rp_arena *arena, json_t *value);

/* null for NULL. JSON is Unicode, so text that is not UTF-8 keeps only its ASCII. */
json_t *rp_json_text(const char *text);
/* Saturates at 2^53 - 1, the last integer that every reader of JSON keeps. */
json_t *rp_json_count(uint64_t count);

json_t *rp_json_counts(const uint64_t *counts, size_t length);
json_t *rp_json_texts(rp_strings texts);

void rp_json_set_text(json_t *object, const char *key, const char *text);
void rp_json_set_count(json_t *object, const char *key, uint64_t count);
/* Appends to the list under `key`, which is made if need be. Takes the reference. */
void rp_json_append(json_t *object, const char *key, json_t *value);

/* NULL and 0 where the key is absent. */
const char *rp_json_get_text(const json_t *object, const char *key);
uint64_t rp_json_get_count(const json_t *object, const char *key);

/* Loops with `item.value` as each element of an array; NULL is an empty one. */
#define RP_JSON_EACH(item, array)                                                                  \
    for (struct {                                                                                  \
             size_t at;                                                                            \
             json_t *value;                                                                        \
         }(item) = {0, NULL};                                                                      \
         ((item).value = json_array_get(array, (item).at)); (item).at++)

#endif
