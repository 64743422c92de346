/* The first stack that breaks an archive or an application. */
#ifndef RP_BISECT_STACK_STACKS_H
#define RP_BISECT_STACK_STACKS_H

#include "bisect/stack/attempt.h"

/* With no archive, of the search's command. Where no stack breaks it, the first that changes its
 * bits. The result lives in the search's arena. */
rp_error *rp_bisect_stacks(rp_stack_search *search, const char *archive, const char *reproducer,
                           rp_result **out_result);

#endif
