/* The `command` of a result: a line for a shell that runs its case again, alone. */
#ifndef RP_CLI_REPRODUCE_H
#define RP_CLI_REPRODUCE_H

#include "cli/arguments.h"

/* For a case of a program file or a token. Returns `outcomes`. */
rp_outcomes rp_reproduce_program(const rp_arguments *arguments, const rp_planned *planned,
                                 rp_outcomes outcomes);

/* For any other result, in its own arena. Leaves one that has its command. */
void rp_reproduce_archive(const rp_arguments *arguments, rp_result *result);

#endif
