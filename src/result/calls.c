#include "result/calls.h"

#include "base/rounding.h"

enum { MOST_PLOTTED = 400 };

rp_call_kind *rp_call_kind_named(rp_arena *arena, rp_call_counts *counts, rp_names *places,
                                 const char *name)
{
    uintptr_t place = (uintptr_t)rp_names_find(places, name); /* from 1 */
    if (!place) {
        name = RP_PUSH(arena, counts->kinds)->name = rp_format(arena, "%s", name);
        place = counts->kinds.count;
        rp_names_set(places, name, (const void *)place);
    }
    return &counts->kinds.items[place - 1];
}

void rp_call_errors_thin(rp_arena *arena, rp_call_errors *errors)
{
    rp_call_errors kept = {0};
    size_t run = rp_divide_up(errors->count, MOST_PLOTTED);
    for (size_t i = 0; i < errors->count; i++) {
        rp_call_error *last = i % run ? &kept.items[kept.count - 1] : RP_PUSH(arena, kept);
        if (i % run == 0 || errors->items[i].error > last->error) *last = errors->items[i];
    }
    RP_EACH (it, kept) {
        it->name = rp_format(arena, "%s", it->name);
        it->scope = rp_format(arena, "%s", it->scope);
    }
    *errors = kept;
}
