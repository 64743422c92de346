/* The file that lists stacks, oldest first, and running reprise under one. */
#ifndef RP_BISECT_STACK_STACKS_FILE_H
#define RP_BISECT_STACK_STACKS_FILE_H

#include "bisect/stack/child_output.h"

typedef struct {
    const char *name;
    rp_pairs environment; /* a NULL value unsets */
    rp_strings launcher;
    rp_pairs needs; /* facts of the loaded stack, and globs that they must match */
} rp_stack_entry;
typedef RP_LIST(rp_stack_entry) rp_stack_entries;

rp_error *rp_stacks_read(rp_arena *arena, const char *path, rp_stack_entries *out_entries);

/* Runs `reprise COMMAND --json - WORDS...`, where the first word is the command. */
rp_error *rp_stack_run(rp_arena *arena, const rp_stack_entry *entry, rp_strings words,
                       rp_child *out_child);

#endif
