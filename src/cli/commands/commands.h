/* The commands, as rp_command's `run`. */
#ifndef RP_CLI_COMMANDS_COMMANDS_H
#define RP_CLI_COMMANDS_COMMANDS_H

#include "cli/output.h"

/* init.c */
rp_error *rp_command_init(rp_arena *arena, const rp_arguments *arguments, int *out_status);

/* programs.c */
rp_error *rp_command_record(rp_arena *arena, const rp_arguments *arguments, int *out_status);
rp_error *rp_command_check(rp_arena *arena, const rp_arguments *arguments, int *out_status);
/* The cases of the operands that --against has archives for. */
rp_error *rp_plan_against(rp_arena *arena, const rp_arguments *arguments,
                          rp_planned_cases *out_cases);
const char *rp_archive_in(rp_arena *arena, const char *folder, const char *name);

/* capture.c: record and check, given a command */
rp_error *rp_command_capture(rp_arena *arena, const rp_arguments *arguments, int *out_status);
rp_error *rp_command_check_application(rp_arena *arena, const rp_arguments *arguments,
                                       int *out_status);
/* Completes those that were left unfinished for this archive, or in this folder. */
rp_error *rp_complete_captures(const char *operand, rp_result_writer *writer);

/* check_pairs.c */
rp_error *rp_command_check_pairs(rp_arena *arena, const rp_arguments *arguments, int *out_status);

/* archives.c */
rp_error *rp_command_replay(rp_arena *arena, const rp_arguments *arguments, int *out_status);
rp_error *rp_command_check_archives(rp_arena *arena, const rp_arguments *arguments,
                                    int *out_status);
rp_error *rp_command_accept(rp_arena *arena, const rp_arguments *arguments, int *out_status);
rp_error *rp_command_verify(rp_arena *arena, const rp_arguments *arguments, int *out_status);
rp_error *rp_command_inspect(rp_arena *arena, const rp_arguments *arguments, int *out_status);
rp_error *rp_command_extract(rp_arena *arena, const rp_arguments *arguments, int *out_status);

/* bisect.c */
rp_error *rp_command_bisect(rp_arena *arena, const rp_arguments *arguments, int *out_status);

/* hunt.c */
rp_error *rp_command_hunt(rp_arena *arena, const rp_arguments *arguments, int *out_status);

/* diff.c */
rp_error *rp_command_diff(rp_arena *arena, const rp_arguments *arguments, int *out_status);

/* report.c */
rp_error *rp_command_report(rp_arena *arena, const rp_arguments *arguments, int *out_status);

/* targets.c */
rp_error *rp_command_targets(rp_arena *arena, const rp_arguments *arguments, int *out_status);

#endif
