/* The files in the folder that a command and its ranks share. */
#ifndef RP_CLI_BATCH_RANK_FILES_H
#define RP_CLI_BATCH_RANK_FILES_H

#include "collect/rank_event.h"
#include "schedule/job.h"

/* The words, the working folder, and the variables that are part of a stack: not every launcher
 * passes those on. */
rp_error *rp_rank_files_write_command(const char *folder, rp_strings words);
/* Moves to that folder, and sets those of the variables that are not set. */
rp_error *rp_rank_files_read_command(rp_arena *arena, const char *folder, rp_strings *out_words);

/* So that only one process opens every archive. `earlier` may be NULL. */
rp_error *rp_rank_files_write_plan(const char *folder, rp_jobs all, rp_jobs chosen,
                                   const rp_result_file *earlier);
/* From all jobs, as this rank finds them, to the chosen ones. */
rp_error *rp_rank_files_read_plan(rp_arena *arena, const char *folder, rp_jobs *jobs,
                                  const rp_result_file **out_earlier);

/* The `first` fails if the rank has a file already. */
rp_error *rp_rank_files_write_event(const char *folder, size_t rank, const rp_rank_event *event,
                                    bool first);

/* Gives the listener each whole event that it has not had yet. */
void rp_rank_files_read_events(rp_rank_logs *logs, rp_listener listener, bool last_time);

#endif
