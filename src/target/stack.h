/* Describing the software under a target, and how two descriptions differ. */
#ifndef RP_TARGET_STACK_H
#define RP_TARGET_STACK_H

#include "archive/recording.h"

/* A stack with the device, and the variables on the fixed list that are set. */
rp_stack rp_stack_begin(rp_arena *arena, const char *device);

/* Adds a component under its real path, with its build ID, or its digest where it has none.
 * `path` and `version` may be NULL. */
void rp_stack_add(rp_arena *arena, rp_stack *stack, const char *role, const char *path,
                  const char *version);

/* The component with this role, or NULL. */
rp_component *rp_stack_find(const rp_stack *stack, const char *role);
rp_component rp_component_copy(rp_arena *arena, const rp_component *component);

/* Adds the components of another. */
void rp_stack_extend(rp_arena *arena, rp_stack *stack, const rp_stack *more);

/* The stack as people read it: "compiler" and "13.0, /path, build 1f2e", say. */
rp_pairs rp_stack_facts(rp_arena *arena, const rp_stack *stack);

/* How the roles begin of the libraries that a captured application had. A replay lists none, so
 * they are compared only between stacks that both have some. */
#define RP_APPLICATION_ROLE "application's "

typedef struct {
    const char *what;
    const char *before, *after; /* NULL where it is absent */
} rp_stack_change;
typedef RP_LIST(rp_stack_change) rp_stack_changes;

rp_stack_changes rp_stack_compare(rp_arena *arena, const rp_stack *before, const rp_stack *after);

/* In hexadecimal: the file's GNU build ID, or else its SHA-256. NULL if it cannot be read. */
const char *rp_build_id(rp_arena *arena, const char *path);

#endif
