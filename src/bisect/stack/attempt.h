/* An attempt: one archive, or one application, under one stack. */
#ifndef RP_BISECT_STACK_ATTEMPT_H
#define RP_BISECT_STACK_ATTEMPT_H

#include "bisect/stack/journal.h"
#include "bisect/stack/stacks_file.h"

typedef struct {
    rp_stack_entries stacks;
    const char *target;   /* NULL for the first GPU that the stacks have, else cpu */
    rp_strings command;   /* to capture, in place of archives */
    const char *captures; /* a folder to keep those in, or NULL */
    struct {
        rp_strings replay, record, diff, check, bisect;
    } options; /* to pass on to each command */
    bool has_rules, all;
    /* After each run. `archive` and `note` may be NULL. */
    void (*report)(const char *archive, const char *stack, rp_verdict verdict, const char *note);

    /* The caller fills the members above, and rp_stack_search_open the rest. */
    rp_arena *arena;
    rp_journal journal;
    rp_child *listings; /* what `targets` gave under each stack; all zeros until it is run */
    size_t baseline;    /* the stack of the capture that others are compared with */
    bool waiting;       /* for a stack whose needs this machine does not meet now */
} rp_stack_search;

/* What a stack does to the case. From RP_STACK_SAME on, worse and worse. */
typedef enum {
    RP_STACK_UNTRIED,
    RP_STACK_CANNOT_RUN,
    RP_STACK_UNMET, /* its needs */
    RP_STACK_SAME,
    RP_STACK_CHANGES,
    RP_STACK_BREAKS,
} rp_stack_effect;

typedef struct {
    rp_stack_effect effect;
    rp_result *result; /* may be NULL if it did not run */
    const char *why;   /* it did not */
    bool saved;        /* by an earlier command */
} rp_attempt;

/* Opens the journal, and settles the target. */
rp_error *rp_stack_search_open(rp_arena *arena, rp_strings identity, rp_stack_search *search);

/* With no archive, it captures the command. */
rp_error *rp_stack_try(rp_stack_search *search, size_t stack, const char *archive,
                       rp_attempt *out_attempt);

/* What a stack that was tried has loaded. */
rp_pairs rp_stack_loaded(const rp_stack_search *search, size_t stack);

/* `bisect` under the bad stack; NULL if that cannot run now. `good` may be NULL. */
rp_error *rp_stack_find_step(rp_stack_search *search, size_t bad, const rp_stack_entry *good,
                             const char *archive, const char *reproducer, rp_result **out_result);

/* Gives the result of a capture under `bad` the step where it departs from that under `good`. */
rp_error *rp_stack_find_captured_step(rp_stack_search *search, size_t good, size_t bad,
                                      rp_result *result);

#endif
