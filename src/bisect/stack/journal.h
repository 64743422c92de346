/* What a search over stacks has learnt so far, kept on disk so that it outlasts a reboot. */
#ifndef RP_BISECT_STACK_JOURNAL_H
#define RP_BISECT_STACK_JOURNAL_H

#include "base/json.h"

typedef struct {
    const char *folder; /* private to this search, for other files too */
    json_t *entries;
} rp_journal;

/* The same words, from the same working folder, open the same journal. */
rp_error *rp_journal_open(rp_arena *arena, rp_strings words, rp_journal *out_journal);

/* NULL if there is no such entry. */
json_t *rp_journal_find(const rp_journal *journal, rp_strings key);
/* Takes a reference of its own, and waits for the disk. */
rp_error *rp_journal_add(rp_journal *journal, rp_strings key, json_t *entry);

/* Removes the folder: the next search starts afresh. */
void rp_journal_discard(const rp_journal *journal);

#endif
