/* The man page and the shells' completion, made from the tables of commands and options. */
#ifndef RP_CLI_MANUAL_H
#define RP_CLI_MANUAL_H

#include "cli/arguments.h"

/* For the build, not for users: `reprise --internal-manual man|bash|zsh`. */
#define RP_MANUAL_ARGUMENT "--internal-manual"

typedef struct {
    const rp_command *items;
    size_t count;
} rp_commands;

rp_error *rp_manual_print(FILE *out, const char *form, rp_commands commands);

#endif
