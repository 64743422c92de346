/* The folder that holds a capture until its archives have their goldens. It lies beside them, and
 * outlives a `record` that is stopped, so that `accept` can go on from there. */
#ifndef RP_CAPTURE_FOLDER_H
#define RP_CAPTURE_FOLDER_H

#include "judge/rules.h"

typedef struct {
    bool known; /* false while it runs, and if `record` did not live to see its end */
    int status; /* as from waitpid */
    double seconds;
} rp_application_exit;

typedef struct {
    const char *path;
    const char *output; /* record's -o */
    bool into_folder, force;
    bool was_left; /* by an earlier command */
    rp_rule_changes rules;
    rp_application_exit exit;
    bool is_temporary; /* it goes when the command ends, finished or not */
} rp_capture_folder;

/* Whether `record -o OUTPUT` names archives after their programs. */
bool rp_output_is_folder(const char *output);

/* Makes one with these settings, and sets its path. It is this process's for the arena's life. */
rp_error *rp_capture_folder_create(rp_arena *arena, rp_capture_folder *folder);
/* Takes no room on the disk. */
void rp_capture_folder_note_exit(rp_capture_folder *folder, rp_application_exit exit);

/* Those that were left for this archive or beneath this folder, and that no process has. */
rp_strings rp_capture_folders_left(rp_arena *arena, const char *output);
/* Takes over one of those, for the arena's life. */
rp_error *rp_capture_folder_open(rp_arena *arena, const char *path, rp_capture_folder *out_folder);

/* Whether `--force` was meant for the file that is now at this path. */
bool rp_capture_folder_replaces(const rp_capture_folder *folder, const char *archive);

void rp_capture_folder_remove(const char *path);
/* Those that earlier commands left for the same archive. */
void rp_capture_folder_remove_older(const rp_capture_folder *folder);

#endif
