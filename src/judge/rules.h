/* Changing the types and rules of a recording's outputs. */
#ifndef RP_JUDGE_RULES_H
#define RP_JUDGE_RULES_H

#include "archive/recording.h"
#include "result/result.h"

typedef struct {
    const char *text;    /* as it was given */
    const char *pattern; /* of outputs' names */
    rp_type type;        /* RP_BYTES leaves the type as it is */
    rp_rule rule;
} rp_rule_change;
typedef RP_LIST(rp_rule_change) rp_rule_changes;

/* "GLOB={type: bf16, rtol: 0.01}" */
rp_error *rp_rule_change_parse(rp_arena *arena, const char *text, rp_rule_change *out_change);

/* Changes the recording in place. A pattern that matches nothing is RP_INVALID, and so is a rule
 * that a current golden breaks, since replay passes whatever equals a golden. */
rp_error *rp_rules_apply(rp_arena *arena, rp_rule_changes changes, rp_store *store,
                         rp_recording *recording);

/* For a program that was just read: lists its rules as the program's own. */
void rp_rules_note_given(rp_arena *arena, rp_recording *recording);

/* Gives it the types and rules that --rule stored in an earlier recording, for outputs of the same
 * name whose rule in the program has not been edited since. Appends the names of those. */
rp_error *rp_rules_inherit(rp_arena *arena, const rp_recording *earlier, rp_store *store,
                           rp_recording *recording, rp_strings *out_names);
void rp_rules_tell_inherited(rp_strings names, rp_result *result);

/* Gives the recording the rules of a program with the same outputs, on the same condition. */
rp_error *rp_rules_adopt(const rp_program *today, rp_store *store, rp_recording *recording);

#endif
