/* Replacing an archive, so that two commands at once lose neither's golden. */
#ifndef RP_WORKFLOW_UPDATE_H
#define RP_WORKFLOW_UPDATE_H

#include "archive/reader.h"

/* Waits for other writers of `path`, and keeps them out for the arena's life. Read the archive
 * after this, not before. A thread holds one lock at a time. */
rp_error *rp_update_lock(rp_arena *arena, const char *path);

/* Writes the archive, reads it back whole, and only then puts it in place. `kept`, if not NULL, is
 * an archive whose chunks all stay, for the sake of fields that a later release wrote. Takes the
 * lock if this thread does not hold it. */
rp_error *rp_update_write(const char *path, const rp_recording *recording, rp_store *sources,
                          const rp_archive *kept);

/* Puts an archive that is written already in place as well, with no copy, and gives whether the
 * file system allows that. The thread must hold the lock. */
rp_error *rp_update_link(const char *path, const char *archive, bool durable, bool *out_linked);

#endif
