/* The command line, parsed. */
#ifndef RP_CLI_ARGUMENTS_H
#define RP_CLI_ARGUMENTS_H

#include "capture/application.h"
#include "collect/result_file.h"
#include "engine/engine.h"
#include "program/options.h"
#include "report/format.h"
#include "workflow/planned_cases.h"

#include <stdio.h>

typedef enum {
    RP_COMMAND_INIT,
    RP_COMMAND_RECORD,
    RP_COMMAND_CHECK,
    RP_COMMAND_REPLAY,
    RP_COMMAND_ACCEPT,
    RP_COMMAND_VERIFY,
    RP_COMMAND_INSPECT,
    RP_COMMAND_EXTRACT,
    RP_COMMAND_DIFF,
    RP_COMMAND_BISECT,
    RP_COMMAND_HUNT,
    RP_COMMAND_REPORT,
    RP_COMMAND_TARGETS
} rp_command_kind;

typedef struct {
    rp_command_kind kind;
    const char *command;
    rp_pairs given;   /* each option's long name, and its value or NULL */
    rp_strings words; /* the command's name, and all that follows it */
    rp_strings operands;
    const char *output, *against;
    const char *reports[RP_FORMAT_COUNT];
    rp_sizes sizes;
    rp_selection selection;
    rp_policy policy;
    rp_engine_options engine;
    rp_capture_options capture;
    uint64_t call; /* or RP_NONE */
    bool lists_calls, help;
    struct {
        const char *stacks;
        rp_strings good_environment;
        bool all, series;
    } bisect;
    struct {
        const char *kernel;
        rp_option_reader options;
        bool only_lists;
    } init;
    struct {
        uint64_t seed;  /* or RP_NONE */
        uint64_t count; /* or 0 */
    } hunt;
    double duration; /* in seconds; or 0 */

    uint64_t jobs, memory; /* or 0 */
    rp_shard shard;
    rp_strings launcher;
    bool every_device;
    const char *resume, *only_failed;
    const char *rank_folder; /* set in the ranks that a launcher starts */
} rp_arguments;

typedef struct {
    rp_command_kind kind;
    const char *name;
    const char *operands; /* as the help shows them */
    const char *summary, *example;
    const char *options; /* the long names of those it takes, with spaces between */
    size_t least_operands, most_operands;
    /* Sets the exit status, unless it gives an error. */
    rp_error *(*run)(rp_arena *arena, const rp_arguments *arguments, int *out_status);
} rp_command;

/* argv[0] is the command's name. */
rp_error *rp_arguments_parse(rp_arena *arena, const rp_command *command, int argc, char **argv,
                             rp_arguments *out_arguments);
/* Whether --target names no more than one, and that is not `ref`. */
bool rp_arguments_test_one_target(const rp_arguments *arguments);

typedef struct {
    const char *name;
    char letter;       /* or 0 */
    const char *value; /* as the help shows it; NULL for a flag */
    rp_error *(*read)(rp_arena *arena, const char *text, void *field);
    size_t field; /* of rp_arguments */
    const char *help;
} rp_option;
typedef RP_LIST(rp_option) rp_option_list;

rp_option_list rp_command_options(rp_arena *arena, const rp_command *command);
/* What a shell can offer as its value: "targets", "files" or "nothing". */
const char *rp_option_offer(const rp_option *option);
void rp_command_print_help(FILE *out, const rp_command *command);

#endif
