/* Results grouped by a key, in the order in which the keys first came. */
#ifndef RP_COLLECT_GROUPS_H
#define RP_COLLECT_GROUPS_H

#include "program/names.h"
#include "result/result.h"

typedef struct {
    const char *key;
    rp_results results;
} rp_group;

/* All zeros is empty. RP_EACH visits the groups. */
typedef struct {
    rp_group *items;
    size_t count, capacity;
    rp_names *indices;
} rp_groups;

/* Keeps no copy of the key. A NULL key adds nothing. */
void rp_groups_add(rp_arena *arena, rp_groups *groups, const char *key, rp_result *result);
/* Empty if no result has the key. */
rp_results rp_groups_find(const rp_groups *groups, const char *key);

#endif
