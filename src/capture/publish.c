/* An archive of many gigabytes is not copied for the sake of its golden. The pack gets a new end
 * instead, while it has no name but that in the folder, so that nobody meets it half written. */
#include "capture/publish.h"

#include "base/file.h"
#include "workflow/update.h"

#include <unistd.h>

/* A folder's search passes over these, since their names do not end as an archive's does. */
static const char *numbered_beside(rp_arena *arena, const char *path, unsigned number)
{
    return number == 1 ? rp_format(arena, "%s.new", path)
                       : rp_format(arena, "%s.new%u", path, number);
}

static bool exists(const char *path)
{
    return access(path, F_OK) == 0;
}

/* Removes the names that the pack was given, and gives the first free one beside the archive. */
static const char *withdraw(rp_arena *arena, const rp_publication *it)
{
    const char *own = rp_pack_path(it->pack);
    if (rp_same_file(own, it->path)) unlink(rp_path_resolve(arena, it->path));
    for (unsigned number = 1;; number++) {
        const char *beside = numbered_beside(arena, it->path, number);
        if (rp_same_file(own, beside)) unlink(beside);
        if (!exists(beside)) return beside;
    }
}

static rp_error *publish(rp_publication *it, rp_arena *arena, const rp_recording *recording,
                         rp_store *sources, bool replaces, bool last)
{
    RP_SCRATCH(lock);
    RP_TRY(rp_update_lock(lock, it->path));
    const char *beside = withdraw(arena, it);
    bool was_sealed = it->archive, linked;
    rp_error *error = rp_pack_seal(it->pack, recording, sources, &it->archive);
    if (error && !was_sealed) return error;

    it->beside = exists(it->path) && (error || !replaces) ? beside : NULL;
    if (it->beside) rp_derive_from(lock, it->path);
    const char *path = it->beside ? it->beside : it->path;
    error = rp_error_first(error, rp_update_link(path, rp_pack_path(it->pack), last, &linked));
    if (error || linked || !last) return error;
    return rp_update_write(path, recording, it->archive->store, NULL);
}

rp_error *rp_publish_first(rp_publication *it, rp_arena *arena, const rp_recording *recording)
{
    return publish(it, arena, recording, NULL, false, false);
}

rp_error *rp_publish_last(rp_publication *it, rp_arena *arena, const rp_recording *recording,
                          rp_store *sources, bool succeeded)
{
    return publish(it, arena, recording, sources,
                   succeeded && rp_capture_folder_replaces(it->folder, it->path), true);
}
