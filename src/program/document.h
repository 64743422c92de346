/* A YAML document as a tree whose nodes know their place, so that errors can name it.
 * Every error here is RP_INVALID and starts with "PATH:LINE:COLUMN: ". */
#ifndef RP_PROGRAM_DOCUMENT_H
#define RP_PROGRAM_DOCUMENT_H

#include "base/arena.h"

enum { RP_MAX_DOCUMENT_SIZE = 16 << 20, RP_MAX_DOCUMENT_WEIGHT = 4 << 20 };

typedef enum { RP_NODE_NULL, RP_NODE_TEXT, RP_NODE_LIST, RP_NODE_MAP } rp_node_kind;

typedef struct rp_node rp_node;

typedef struct {
    const rp_node *key; /* NULL in a list */
    const rp_node *value;
} rp_entry;

/* An alias is its anchor's node, and merge keys (<<) are already applied. */
struct rp_node {
    rp_node_kind kind;
    uint32_t line, column;
    uint16_t height;
    bool plain;       /* a text with no quotes */
    uint64_t weight;  /* the work of reading it: its nodes with aliases expanded, and long texts */
    const char *text; /* as written, numbers included; "" for a list or a map */
    RP_LIST(rp_entry) entries;
    const char *path;
};

/* UTF-8, or UTF-16 with a byte-order mark. The keys of a map are texts, and differ. */
rp_error *rp_document_read(rp_arena *arena, const char *path, const rp_node **out_root);
rp_error *rp_document_parse(rp_arena *arena, const char *path, rp_bytes bytes,
                            const rp_node **out_root);

/* Puts the node's place before the error's text. NULL in, NULL out. */
void rp_node_place_error(const rp_node *node, rp_error *error);
#define rp_at(node, cause)                                                                         \
    __extension__({                                                                                \
        rp_error *placed_ = (cause);                                                               \
        if (placed_) rp_node_place_error(node, placed_);                                           \
        placed_;                                                                                   \
    })
#define rp_fail_at(node, ...) rp_at(node, rp_fail(RP_INVALID, __VA_ARGS__))

/* `what` names the node for the message: "a step", "'args'". */
rp_error *rp_node_expect(const rp_node *node, rp_node_kind kind, const char *what);
/* A map with no key outside `keys`, which has a space between each two. */
rp_error *rp_node_expect_keys(const rp_node *node, const char *keys, const char *what);

/* The value of a key in a map, or NULL. */
const rp_node *rp_node_find(const rp_node *map, const char *key);
rp_error *rp_node_require(const rp_node *map, const char *key, const rp_node **out_value);
/* The one entry whose key is in `keys`; none or several is an error. */
rp_error *rp_node_one_of(const rp_node *map, const char *keys, const rp_entry **out_entry);

/* "unknown KIND 'NAME'", and the nearest of those known. It has no place yet. */
__attribute__((returns_nonnull)) rp_error *rp_fail_unknown(const char *kind, const char *name,
                                                           rp_strings known);

#endif
