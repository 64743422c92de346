#include "capture/finish.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/interrupt.h"
#include "base/text.h"
#include "capture/seal.h"
#include "program/names.h"
#include "workflow/planned_cases.h"

#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

typedef RP_LIST(rp_sealing) sealings;

static rp_error *list_spools(rp_arena *arena, const char *folder, rp_strings *out_paths)
{
    rp_strings names = {0};
    RP_TRY(rp_folder_names(arena, folder, &names));
    RP_EACH (name, names)
        if (rp_ends_with(*name, RP_SPOOL_SUFFIX))
            *RP_PUSH(arena, *out_paths) = rp_format(arena, "%s/%s", folder, *name);
    return NULL;
}

/* An application outlives a `record` that is killed alone. One that is just ending gets time to. */
static rp_error *wait_for_application(rp_strings spools)
{
    enum { SECONDS = 5, MICROSECONDS_A_LOOK = 20000 };
    double end = rp_now() + SECONDS;
    RP_EACH (spool, spools)
        while (rp_spool_is_being_written(*spool)) {
            RP_TRY(rp_interrupt_check());
            if (rp_now() > end) return rp_fail(RP_FAILED, "the application is still running");
            usleep(MICROSECONDS_A_LOOK);
        }
    return NULL;
}

static int compare_origins(const void *a, const void *b)
{
    const rp_spool_origin *left = &((const rp_sealing *)a)->capture.origin;
    const rp_spool_origin *right = &((const rp_sealing *)b)->capture.origin;
    if (left->started != right->started) return left->started < right->started ? -1 : 1;
    return RP_COMPARE(left->device, right->device);
}

static rp_error *read_captures(rp_arena *arena, rp_strings spools, rp_packer *packer,
                               sealings *list)
{
    RP_EACH (path, spools) {
        rp_sealing *it = RP_PUSH(arena, *list);
        const rp_capture *capture = &it->capture;
        rp_digests pieces;
        *it = (rp_sealing){0};
        RP_TRY(rp_packer_pack(packer, *path, &it->publication.pack));
        RP_TRY(rp_pack_piece_digests(arena, it->publication.pack, &pieces));
        RP_TRY(rp_capture_read(arena, *path, pieces, &it->capture));
        bool stopped = capture->ending && capture->ending != RP_SPOOL_END;
        if (!*capture->origin.family ||
            (!capture->launches && !capture->recording.reference.count && !stopped))
            list->count--;
    }
    if (list->count) qsort(list->items, list->count, sizeof *list->items, compare_origins);
    return NULL;
}

/* STEM-PROCESS-gpuDEVICE, with processes in the order in which they first used a GPU. */
static const char *archive_path(rp_arena *arena, const rp_capture_folder *folder, sealings list,
                                const rp_sealing *own)
{
    const char *output = folder->output;
    if (!folder->into_folder && list.count == 1) return output;
    size_t process = 0;
    for (const rp_sealing *it = list.items; it < own; it++)
        process += it[0].capture.origin.started != it[1].capture.origin.started;
    const char *parent = folder->into_folder ? output : rp_path_folder(arena, output);
    const char *stem =
        folder->into_folder ? own->capture.origin.program : rp_path_stem(arena, output);
    rp_error *unusable = rp_name_check(stem);
    if (unusable) stem = "application";
    rp_error_free(unusable);
    return rp_path_join(arena, parent,
                        rp_format(arena, "%s-%zu-gpu%" PRIu64 RP_ARCHIVE_SUFFIX, stem, process,
                                  own->capture.origin.device));
}

/* Every archive is in place before the first is replayed. */
static rp_error *seal_all(rp_arena *arena, const rp_capture_folder *folder, rp_packer *packer,
                          rp_phase_listener listener, sealings *list)
{
    rp_strings spools = {0};
    RP_TRY(list_spools(arena, folder->path, &spools));
    if (!folder->exit.known) RP_TRY(wait_for_application(spools));
    RP_TRY(rp_packer_finish(packer, listener));
    RP_TRY(read_captures(arena, spools, packer, list));
    RP_EACH (it, *list) {
        it->publication.folder = folder;
        it->publication.path = archive_path(arena, folder, *list, it);
        it->listener = listener;
        RP_TRY(rp_wrap(rp_sealing_begin(arena, it), "%s", it->publication.path));
    }
    return NULL;
}

rp_error *rp_capture_finish(const rp_capture_folder *folder, rp_packer *packer,
                            rp_engine_options options, rp_capture_listener listener,
                            size_t *out_archives)
{
    RP_SCRATCH(scratch);
    const char *kept =
        rp_format(scratch, "the capture is kept in %s, and `reprise accept %s` completes it",
                  folder->path, folder->output);
    sealings list = {0};
    rp_error *error = seal_all(scratch, folder, packer, listener.phases, &list);
    if (error && folder->is_temporary) return error;
    if (error) return rp_error_first(rp_fail(RP_FAILED, "%s; %s", error->text, kept), error);

    bool all_written = true;
    RP_EACH (it, list) {
        bool written;
        rp_outcomes outcomes = rp_sealing_finish(it, options, &written);
        if (!written && !folder->is_temporary) rp_result_warn(outcomes.items->result, "%s", kept);
        all_written &= written;
        listener.finished(listener.context, outcomes);
    }
    if (all_written) rp_capture_folder_remove(folder->path);
    *out_archives = list.count;
    return NULL;
}
