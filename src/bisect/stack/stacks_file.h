/* The file that lists stacks, oldest first, and running reprise under one. */
#ifndef RP_BISECT_STACK_STACKS_FILE_H
#define RP_BISECT_STACK_STACKS_FILE_H

#include "base/json.h"
#include "program/program.h"

typedef struct {
    const char *name;
    rp_pairs environment; /* a NULL value unsets */
    rp_strings launcher;
    rp_pairs needs; /* facts of the loaded stack, and globs that they must match */
} rp_stack_entry;
typedef RP_LIST(rp_stack_entry) rp_stack_entries;

rp_error *rp_stacks_read(rp_arena *arena, const char *path, rp_stack_entries *out_entries);

typedef struct {
    int status;            /* or -1 */
    json_t *document;      /* NULL if it wrote none */
    const char *complaint; /* then why not */
} rp_child;

/* Runs `reprise COMMAND --json - WORDS...`, where the first word is the command. */
rp_error *rp_stack_run(rp_arena *arena, const rp_stack_entry *entry, rp_strings words,
                       rp_child *out_child);

#endif
