/* The files in the folder where a command and its ranks meet. */
#ifndef RP_CLI_BATCH_RANK_FILES_H
#define RP_CLI_BATCH_RANK_FILES_H

#include "cli/batch/share.h"

/* The words, the working folder, and the variables that are part of a stack: not every launcher
 * passes those on. */
rp_error *rp_rank_files_write_command(const char *folder, rp_strings words);
/* Moves to that folder, and sets those of the variables that are not set. */
rp_error *rp_rank_files_read_command(rp_arena *arena, const char *folder, rp_strings *out_words);

/* So that only one process opens every archive. `earlier` may be NULL. */
rp_error *rp_rank_files_write_plan(const char *folder, rp_jobs all, rp_jobs chosen,
                                   const json_t *earlier);
/* From all jobs, as this rank finds them, to the chosen ones. */
rp_error *rp_rank_files_read_plan(rp_arena *arena, const char *folder, rp_jobs *jobs,
                                  json_t **out_earlier);

/* The `first` fails if the rank has a file already. */
rp_error *rp_rank_files_write_event(const char *folder, size_t rank, const json_t *event,
                                    bool first);

typedef struct rp_inbox rp_inbox;
rp_inbox *rp_inbox_new(rp_arena *arena, const char *folder);
/* Gives the listener each whole line that it has not had yet. */
void rp_inbox_read(rp_inbox *inbox, rp_listener listener, bool last_time);

#endif
