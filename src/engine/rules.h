/* Changing the types and rules of a recording's outputs. */
#ifndef RP_ENGINE_RULES_H
#define RP_ENGINE_RULES_H

#include "archive/recording.h"

typedef struct {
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

/* Gives the recording the rules of a program with the same outputs, on the same condition. */
rp_error *rp_rules_adopt(const rp_program *today, rp_store *store, rp_recording *recording);

#endif
