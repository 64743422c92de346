#include "collect/groups.h"

void rp_groups_add(rp_arena *arena, rp_groups *groups, const char *key, rp_result *result)
{
    if (!key) return;
    if (!groups->indices) groups->indices = rp_names_new(arena);
    const size_t *index = rp_names_find(groups->indices, key);
    if (!index) {
        index = rp_copy(arena, &groups->count, sizeof groups->count);
        rp_names_set(groups->indices, key, index);
        RP_PUSH(arena, *groups)->key = key;
    }
    *RP_PUSH(arena, groups->items[*index].results) = result;
}

rp_results rp_groups_find(const rp_groups *groups, const char *key)
{
    const size_t *index = groups->indices ? rp_names_find(groups->indices, key) : NULL;
    return index ? groups->items[*index].results : (rp_results){0};
}
