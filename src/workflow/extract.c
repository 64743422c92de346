#include "workflow/extract.h"

#include "base/file.h"
#include "base/text.h"
#include "program/export.h"

#include <sys/stat.h>

static rp_error *write_values(const rp_archive *archive, const char *folder, const char *target,
                              size_t index, const rp_values *values)
{
    RP_SCRATCH(scratch);
    const rp_output *output = &archive->recording.program.outputs.items[index];
    if (!values || values->omitted) return NULL;
    rp_view view = rp_output_typed_view(output);
    return rp_export_array(archive->store, &(rp_data){.blob = values->blob}, view.type, view.shape,
                           rp_format(scratch, "%s/golden/%s/%s.npy", folder, target, output->name));
}

/* "cuda", or "cuda-NVIDIA-H200" where the target has several models. */
static const char *golden_folder(rp_arena *arena, const rp_recording *recording,
                                 const rp_golden *golden)
{
    bool several = false;
    RP_EACH (other, recording->goldens)
        several |= rp_same_text(other->target, golden->target) &&
                   !rp_same_text(other->model, golden->model);
    return several
               ? rp_format(arena, "%s-%s", golden->target, rp_golden_model_file_name(arena, golden))
               : golden->target;
}

static rp_error *write_goldens(const rp_archive *archive, const char *folder)
{
    RP_SCRATCH(scratch);
    const rp_recording *recording = &archive->recording;
    for (size_t i = 0; i < recording->reference.count; i++)
        RP_TRY(write_values(archive, folder, "ref", i, recording->reference.items[i].values));
    RP_EACH (golden, recording->goldens) {
        if (rp_same_text(golden->target, "ref") ||
            golden != rp_recording_find_golden(recording, golden->kind, golden->model))
            continue;
        const char *name = golden_folder(scratch, recording, golden);
        for (size_t i = 0; i < golden->outputs.count; i++)
            RP_TRY(write_values(archive, folder, name, i, &golden->outputs.items[i]));
    }
    return NULL;
}

rp_error *rp_extract_move_entries(const char *from, const char *to)
{
    RP_SCRATCH(scratch);
    rp_strings names = {0};
    RP_TRY(rp_folder_names(scratch, from, &names));

    struct stat status;
    RP_EACH (name, names)
        if (lstat(rp_format(scratch, "%s/%s", to, *name), &status) == 0)
            return rp_fail(RP_INVALID, "%s/%s exists already, and extract replaces nothing", to,
                           *name);
    RP_EACH (name, names)
        if (rename(rp_format(scratch, "%s/%s", from, *name),
                   rp_format(scratch, "%s/%s", to, *name)))
            return rp_fail_errno(RP_FAILED, "writing %s/%s", to, *name);
    return NULL;
}

rp_error *rp_extract(rp_arena *arena, const rp_archive *archive, const char *folder,
                     rp_extract_more *more, const char **out_why_no_program)
{
    RP_SCRATCH(scratch);
    const char *staging;
    RP_TRY(rp_make_folders(folder));
    RP_TRY(rp_scratch_folder(scratch, folder, &staging));
    rp_error *error = rp_program_export(&archive->recording.program, archive->store, staging);
    if (error && error->code != RP_DECLINED) return error;
    *out_why_no_program = error ? rp_format(arena, "%s", error->text) : NULL;
    rp_error_free(error);
    RP_TRY(write_goldens(archive, staging));
    if (more) RP_TRY(more(archive, staging));
    return rp_extract_move_entries(staging, folder);
}
