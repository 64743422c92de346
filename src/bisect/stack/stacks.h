/* The first stack that breaks an archive or an application. */
#ifndef RP_BISECT_STACK_STACKS_H
#define RP_BISECT_STACK_STACKS_H

#include "bisect/stack/stack_trial.h"

/* With no archive, of the plan's command. Where no stack breaks it, the first that changes its
 * bits. The result lives in the lab's arena. */
rp_error *rp_bisect_stacks(rp_stack_lab *lab, const char *archive, const char *reproducer,
                           json_t **out_result);

#endif
