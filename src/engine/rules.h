/* Changing the types and rules of a recording's outputs, and warning of rules that are too loose.
 */
#ifndef RP_ENGINE_RULES_H
#define RP_ENGINE_RULES_H

#include "archive/recording.h"
#include "base/json.h"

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

/* Adds a warning to the result if zeros in place of `expected` would pass. */
rp_error *rp_rules_warn_of_zeros(const rp_output *output, const rp_values *expected,
                                 const rp_bound *bound, rp_store *store, json_t *result);

#endif
