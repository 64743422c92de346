#include "bisect/environment.h"

#include <stdlib.h>

static void set_variable(void *pair)
{
    const rp_pair *variable = pair;
    if (variable->value)
        setenv(variable->name, variable->value, 1);
    else
        unsetenv(variable->name);
}

void rp_environment_enter(rp_arena *arena, rp_pairs variables)
{
    RP_EACH (variable, variables) {
        const char *value = getenv(variable->name);
        rp_pair *before = RP_NEW(arena, rp_pair, 1);
        before->name = variable->name;
        before->value = value ? rp_format(arena, "%s", value) : NULL;
        rp_arena_defer(arena, set_variable, before);
        set_variable(variable);
    }
}
