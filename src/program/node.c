/* Asking a document's nodes for what they should hold. */
#include "program/document.h"

#include "base/text.h"

#include <ctype.h>
#include <string.h>

enum { COMPARED_LENGTH = 64, MOST_LISTED = 24 };

void rp_node_place_error(const rp_node *node, rp_error *error)
{
    error->code = RP_INVALID;
    /* The text may quote the file, whose escapes can spell a terminal's commands. */
    for (char *at = error->text; *at; at++)
        if (iscntrl((unsigned char)*at)) *at = '?';
    rp_error_prefix(error, "%s:%u:%u", node->path, node->line, node->column);
}

/* The letters to add, drop, change or swap, case aside. */
static size_t edit_distance(const char *a, const char *b)
{
    size_t rows = strnlen(a, COMPARED_LENGTH), columns = strnlen(b, COMPARED_LENGTH);
    uint8_t cost[COMPARED_LENGTH + 1][COMPARED_LENGTH + 1];
    for (size_t i = 0; i <= rows; i++) {
        for (size_t j = 0; j <= columns; j++) {
            int best = (int)(i + j);
            if (i && j) {
                bool differ = tolower((unsigned char)a[i - 1]) != tolower((unsigned char)b[j - 1]);
                best = RP_MIN(cost[i - 1][j], cost[i][j - 1]) + 1;
                best = RP_MIN(best, cost[i - 1][j - 1] + differ);
            }
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                best = RP_MIN(best, cost[i - 2][j - 2] + 1);
            cost[i][j] = (uint8_t)best;
        }
    }
    return cost[rows][columns];
}

rp_error *rp_fail_unknown(const char *kind, const char *name, rp_strings known)
{
    RP_SCRATCH(scratch);
    const char *nearest = NULL;
    size_t least = SIZE_MAX;
    RP_EACH (candidate, known) {
        size_t distance = edit_distance(name, *candidate);
        if (distance >= least) continue;
        least = distance;
        nearest = *candidate;
    }
    if (!nearest) return rp_fail(RP_INVALID, "unknown %s '%s'; there are none", kind, name);
    if (least * 3 <= strlen(name) || known.count > MOST_LISTED)
        return rp_fail(RP_INVALID, "unknown %s '%s'; did you mean '%s'?", kind, name, nearest);
    return rp_fail(RP_INVALID, "unknown %s '%s'; the nearest is '%s', of: %s", kind, name, nearest,
                   rp_join(scratch, known, ", "));
}

rp_error *rp_node_expect(const rp_node *node, rp_node_kind kind, const char *what)
{
    static const char *const kinds[] = {"empty", "a single value", "a list", "a map"};
    if (node->kind == kind) return NULL;
    return rp_fail_at(node, "%s must be %s, but is %s", what, kinds[kind], kinds[node->kind]);
}

rp_error *rp_node_expect_keys(const rp_node *node, const char *keys, const char *what)
{
    RP_TRY(rp_node_expect(node, RP_NODE_MAP, what));
    RP_EACH (entry, node->entries) {
        const char *key = entry->key->text;
        if (rp_is_listed(key, keys)) continue;
        if (strchr(key, ':'))
            return rp_fail_at(entry->key, "unknown key '%s'; put a space after the colon", key);
        RP_SCRATCH(scratch);
        return rp_at(entry->key, rp_fail_unknown("key", key, rp_split(scratch, keys, " ")));
    }
    return NULL;
}

const rp_node *rp_node_find(const rp_node *map, const char *key)
{
    RP_EACH (entry, map->entries)
        if (entry->key && strcmp(entry->key->text, key) == 0) return entry->value;
    return NULL;
}

rp_error *rp_node_require(const rp_node *map, const char *key, const rp_node **out_value)
{
    *out_value = rp_node_find(map, key);
    return *out_value ? NULL : rp_fail_at(map, "the key '%s' is missing", key);
}

rp_error *rp_node_one_of(const rp_node *map, const char *keys, const rp_entry **out_entry)
{
    const rp_entry *found = NULL;
    RP_EACH (entry, map->entries) {
        if (!rp_is_listed(entry->key->text, keys)) continue;
        if (found)
            return rp_fail_at(entry->key, "'%s' cannot go with '%s'", entry->key->text,
                              found->key->text);
        found = entry;
    }
    *out_entry = found;
    if (found) return NULL;
    RP_SCRATCH(scratch);
    return rp_fail_at(map, "one of these keys is needed: %s",
                      rp_join(scratch, rp_split(scratch, keys, " "), ", "));
}
