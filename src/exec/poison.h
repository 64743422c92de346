/* Finding elements that nobody wrote. One that holds the first poison may have been written with
 * that value; one that also holds the second, in a run that started from it, was not. */
#ifndef RP_EXEC_POISON_H
#define RP_EXEC_POISON_H

#include "exec/contents.h"

/* One element. The first poison is a NaN where the type has one, and the second is a number. */
rp_bytes rp_poison(rp_arena *arena, rp_type type, bool second);

/* Whether a sound kernel may well compute the first poison, so that a golden can hold it. */
bool rp_poison_is_ordinary(rp_type type);

/* All zeros before the first search. */
typedef struct {
    uint8_t *bits; /* one for each element */
    uint64_t count, first;
} rp_poisoned_elements;

/* The elements that hold the first poison; with `second`, those of them that now hold that. */
rp_error *rp_poison_search(rp_arena *arena, const rp_contents *contents, bool second,
                           rp_poisoned_elements *maybe_unwritten);

#endif
