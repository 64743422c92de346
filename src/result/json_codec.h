/* Structs to JSON objects and back, driven by a table for each struct. */
#ifndef RP_RESULT_JSON_CODEC_H
#define RP_RESULT_JSON_CODEC_H

#include "base/json.h"

typedef enum {
    RP_JSON_AS_FLAG,
    RP_JSON_AS_COUNT,
    RP_JSON_AS_REAL,
    RP_JSON_AS_TEXT,
    RP_JSON_AS_NAME,    /* an enum */
    RP_JSON_AS_TEST,    /* an enum, as true where it has one value */
    RP_JSON_AS_OBJECT,  /* a struct */
    RP_JSON_AS_MEMBERS, /* a struct whose keys stand among its owner's */
} rp_json_kind;

typedef struct rp_json_table rp_json_table;

typedef struct {
    const char *key;
    size_t offset, item_size;
    rp_json_kind kind;
    bool is_list, is_pointer;
    /* What is written for a member that is not set. */
    enum { RP_JSON_ITS_VALUE, RP_JSON_NULL, RP_JSON_NO_KEY } if_unset;
    uint64_t unset; /* of a count or an enum; all else is unset as 0, NULL or an empty list */
    size_t flag;    /* or, one past the offset of the bool that says whether it is set */
    const rp_json_table *table;
    const char *const *names;
    unsigned value;      /* the count of names, or what is tested for */
    unsigned if_unknown; /* if not 0, what a key that holds none of the names is read as */
} rp_json_row;

struct rp_json_table {
    const rp_json_row *rows;
    size_t count, size;
    size_t unknown; /* one past the offset of text that keeps a later release's keys, or 0 */
};

/* The rows of a table. Each ends with one of the five ways of being written that come first. */
// clang-format off
#define RP_ALWAYS .if_unset = RP_JSON_ITS_VALUE
#define RP_OR_NULL .if_unset = RP_JSON_NULL
#define RP_IF_SET .if_unset = RP_JSON_NO_KEY
#define RP_IF(type, member) RP_IF_SET, .flag = offsetof(type, member) + 1
#define RP_NULL_UNLESS(type, member) RP_OR_NULL, .flag = offsetof(type, member) + 1

#define RP_JSON_OF(type, member) (((type *)0)->member)
#define RP_JSON_KIND(value) _Generic((value), bool: RP_JSON_AS_FLAG, uint64_t: RP_JSON_AS_COUNT, \
    double: RP_JSON_AS_REAL, const char *: RP_JSON_AS_TEXT)
#define RP_JSON_ROW(type, name, member, ...) \
    {.key = (name), .offset = offsetof(type, member), .kind = __VA_ARGS__}
#define RP_JSON_LIST_ROW(type, name, member, ...) RP_JSON_ROW(type, name, member, __VA_ARGS__, \
    .is_list = true, .item_size = sizeof(__typeof__(*RP_JSON_OF(type, member).items)))

#define RP_JSON_VALUE(type, name, member, ...) \
    RP_JSON_ROW(type, name, member, RP_JSON_KIND(RP_JSON_OF(type, member)), __VA_ARGS__)
#define RP_JSON_VALUES(type, name, member, ...) \
    RP_JSON_LIST_ROW(type, name, member, RP_JSON_KIND(*RP_JSON_OF(type, member).items), __VA_ARGS__)
/* A count that is unset as RP_NONE. */
#define RP_JSON_INDEX(type, name, member, ...) \
    RP_JSON_VALUE(type, name, member, .unset = UINT64_MAX, __VA_ARGS__)
#define RP_JSON_NAME(type, name, member, array, ...) RP_JSON_ROW(type, name, member, \
    RP_JSON_AS_NAME, .names = (array), .value = RP_COUNT(array), __VA_ARGS__)
#define RP_JSON_TEST(type, name, member, tested) \
    RP_JSON_ROW(type, name, member, RP_JSON_AS_TEST, .value = (tested), RP_IF_SET)
#define RP_JSON_OBJECT(type, name, member, of, ...) \
    RP_JSON_ROW(type, name, member, RP_JSON_AS_OBJECT, .table = &(of), __VA_ARGS__)
#define RP_JSON_POINTER(type, name, member, of, ...) \
    RP_JSON_OBJECT(type, name, member, of, .is_pointer = true, __VA_ARGS__)
#define RP_JSON_OBJECTS(type, name, member, of, ...) \
    RP_JSON_LIST_ROW(type, name, member, RP_JSON_AS_OBJECT, .table = &(of), __VA_ARGS__)
#define RP_JSON_POINTERS(type, name, member, of, ...) \
    RP_JSON_OBJECTS(type, name, member, of, .is_pointer = true, __VA_ARGS__)
#define RP_JSON_MEMBERS(type, member, of) \
    RP_JSON_ROW(type, NULL, member, RP_JSON_AS_MEMBERS, .table = &(of))

/* A table's initialiser, at file scope. */
#define RP_JSON_ROWS(...) .rows = (const rp_json_row[]){__VA_ARGS__}, \
    .count = sizeof((const rp_json_row[]){__VA_ARGS__}) / sizeof(rp_json_row)
#define RP_JSON_TABLE(type, ...) {.size = sizeof(type), RP_JSON_ROWS(__VA_ARGS__)}
#define RP_JSON_OPEN_TABLE(type, ...) \
    {.size = sizeof(type), .unknown = offsetof(type, unknown) + 1, RP_JSON_ROWS(__VA_ARGS__)}
// clang-format on

/* A new reference. */
json_t *rp_json_encode(const rp_json_table *table, const void *object);

typedef enum { RP_DROP_UNKNOWN_KEYS, RP_KEEP_UNKNOWN_KEYS } rp_unknown_keys;

/* Sets every member that the table lists, in an object whose flags are false. A value that is
 * missing, of another type or an unknown name is unset; text that is always written is then "". A
 * list of structs or texts never has NULL in it. */
void rp_json_decode(rp_arena *arena, const rp_json_table *table, const json_t *json,
                    rp_unknown_keys unknown, void *out_object);

/* A copy that shares nothing that the table lists. */
void *rp_json_copy(rp_arena *arena, const rp_json_table *table, const void *object);

#endif
