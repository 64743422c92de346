/* The folder of finds: an ordinary archive for each kind. Nothing in it is ever replaced, and
 * several hunts may add to it at once. */
#ifndef RP_HUNT_FOLDER_H
#define RP_HUNT_FOLDER_H

#include "hunt/suspect.h"

/* Where the programs of suspects go that did not become finds. */
#define RP_UNCONFIRMED_FOLDER "unconfirmed"

/* Its archives; none if it is empty. */
rp_error *rp_finds_list(rp_arena *arena, const char *folder, rp_strings *out_paths);

/* Replays an archive of the folder. NULL unless it is a find on this family of targets. */
rp_result *rp_find_replay(rp_arena *arena, rp_engine *engine, const char *path);

typedef enum {
    RP_CONFIRMED,
    RP_REFUTED,     /* `ref` does not give its answer, or finds fault with it */
    RP_PASSES_NOW,  /* `ref` agrees with the answer, and so does the target this time */
    RP_STORED_ALSO, /* confirmed, but another hunt has stored that kind meanwhile */
} rp_confirmation;

/* Records a suspect as `record` would, so that `ref` is held to its answer, and if it is confirmed
 * adds the archive. `earlier` are those that were there at the start. The result is that of `ref`
 * if it is refuted, and else the target's. */
rp_error *rp_find_store(rp_arena *arena, rp_engine *engine, const rp_suspect *suspect,
                        const char *name, const char *folder, rp_strings earlier,
                        rp_confirmation *out_confirmation, rp_result **out_result);

/* Writes its program into a folder of its own, and gives the path. Runs no code. */
rp_error *rp_find_set_aside(rp_arena *arena, const rp_suspect *suspect, const char *name,
                            const char *folder, const char **out_program);

#endif
