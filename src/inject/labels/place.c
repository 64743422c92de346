#include "inject/labels/place.h"

#include "base/arena.h"

#include <search.h>
#include <string.h>

const rp_place rp_nowhere = {"", ""};

static int compare_places(const void *a, const void *b)
{
    const rp_place *left = a, *right = b;
    int order = strcmp(left->source, right->source);
    return order ? order : strcmp(left->scope, right->scope);
}

/* Each thread has its own, so that a fork never inherits a lock. */
const rp_place *rp_place_keep(const char *scope, const char *source)
{
    static _Thread_local rp_arena *arena;
    static _Thread_local void *places;
    const rp_place **known = tfind(&(rp_place){scope, source}, &places, compare_places);
    if (known) return *known;
    if (!arena) arena = rp_arena_new();
    rp_place *place = RP_NEW(arena, rp_place, 1);
    *place = (rp_place){rp_format(arena, "%s", scope), rp_format(arena, "%s", source)};
    if (!tsearch(place, &places, compare_places)) rp_out_of_memory();
    return place;
}

typedef struct {
    _Atomic uint64_t thread, number;
    const rp_place *_Atomic place;
} forward_call;

static forward_call *slot_of(uint64_t thread, uint64_t number)
{
    enum { SLOTS = 1 << 20, BETWEEN_THREADS = 324011 };
    static forward_call slots[SLOTS];
    return &slots[(thread * BETWEEN_THREADS + number) % SLOTS];
}

void rp_place_note_forward(uint64_t thread, uint64_t number, const rp_place *place)
{
    forward_call *slot = slot_of(thread, number);
    slot->thread = thread;
    slot->number = number;
    slot->place = place;
}

const rp_place *rp_place_of_forward(uint64_t thread, uint64_t number)
{
    const forward_call *slot = slot_of(thread, number);
    return slot->thread == thread && slot->number == number ? slot->place : NULL;
}
