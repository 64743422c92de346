/* Stacks as results show them. */
#ifndef RP_RESULT_STACK_JSON_H
#define RP_RESULT_STACK_JSON_H

#include "archive/recording.h"
#include "base/json.h"

/* A list of {what, value}. */
json_t *rp_stack_json(const rp_stack *stack);
/* A list of {what, before, after}. */
json_t *rp_stack_changes_json(const rp_stack *before, const rp_stack *after);

#endif
