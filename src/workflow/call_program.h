/* One of a framework's calls as a program of reprise's own operators. */
#ifndef RP_WORKFLOW_CALL_PROGRAM_H
#define RP_WORKFLOW_CALL_PROGRAM_H

#include "program/program.h"

/* The text of a program file that reads inputs/NAME.npy; NULL if no operator does the same. */
const char *rp_call_program(rp_arena *arena, const rp_call *call, uint64_t index);

#endif
