/* Choosing a kernel's template arguments, and what the source's own launches say of it. */
#ifndef RP_WORKFLOW_INIT_INSTANCE_H
#define RP_WORKFLOW_INIT_INSTANCE_H

#include "workflow/init/walk.h"

typedef struct {
    const rp_translation *translation;
    const rp_names *globals;
    rp_head head;
    const char *name;     /* as a program has it */
    const char *guessed;  /* where its template arguments are from, unless the user gave them */
    const char *unknown;  /* a template parameter that it has no guess for; or NULL */
    rp_bindings template; /* their values */
    int64_t block[3];     /* of a launch in the source; or zeros */
    int64_t threads;      /* of a block, by a template argument's name; or 0 */
    int64_t most_threads; /* by its launch bounds; or 0 */
} rp_instance;

/* With its namespaces. */
const char *rp_qualified_name(rp_arena *arena, const rp_declaration *declaration, const char *name);

/* `given` are the tokens of the user's template arguments, which may be too few. */
rp_instance rp_choose_instance(const rp_translation *translation, const rp_head *head,
                               rp_span given);

#endif
