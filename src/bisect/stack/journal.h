/* What a search over stacks has learnt so far, kept on disk so that it outlasts a reboot. */
#ifndef RP_BISECT_STACK_JOURNAL_H
#define RP_BISECT_STACK_JOURNAL_H

#include "base/json.h"
#include "result/result.h"

typedef struct {
    rp_arena *arena;
    const char *folder; /* private to this search, for other files too */
    const char *file;
    json_t *entries;
} rp_journal;

/* Each kind of entry sets the members that it needs. */
typedef struct {
    const char *target;
    rp_pairs facts;
    uint64_t effect; /* an rp_stack_effect */
    rp_result *result;
} rp_journal_entry;

/* The same words, from the same working folder, open the same journal. */
rp_error *rp_journal_open(rp_arena *arena, rp_strings words, rp_journal *out_journal);

/* All zeros if there is no such entry. It lives in the journal's arena. */
rp_journal_entry rp_journal_find(const rp_journal *journal, rp_strings key);
/* Keeps a copy, and waits for the disk. */
rp_error *rp_journal_add(rp_journal *journal, rp_strings key, rp_journal_entry entry);

/* Removes the folder: the next search starts afresh. */
void rp_journal_discard(const rp_journal *journal);

#endif
