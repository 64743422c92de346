/* Parts of rp_program_check, for the loader to give each fault its place in the file. */
#ifndef RP_PROGRAM_CHECK_H
#define RP_PROGRAM_CHECK_H

#include "program/program.h"

enum { RP_MAX_MODULE_FILES = 4096, RP_MAX_ARGUMENT_BYTES = 65536 };

rp_error *rp_module_check(const rp_module *module);
/* All but lifetimes. The program's buffers and modules must be sound. */
rp_error *rp_step_check(const rp_program *program, const rp_step *step);
/* Whether the rule means something for elements of this type. */
rp_error *rp_rule_check(const rp_rule *rule, rp_type type);

#endif
