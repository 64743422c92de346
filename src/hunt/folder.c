#include "hunt/folder.h"

#include "base/file.h"
#include "base/interrupt.h"
#include "hunt/kinds.h"
#include "workflow/record.h"
#include "workflow/replay.h"
#include "workflow/update.h"

#include <inttypes.h>
#include <unistd.h>

rp_error *rp_finds_list(rp_arena *arena, const char *folder, rp_strings *out_paths)
{
    rp_strings names = {0};
    *out_paths = (rp_strings){0};
    RP_TRY(rp_folder_names(arena, folder, &names));
    rp_strings_sort(names);
    RP_EACH (name, names)
        if (**name != '.' && rp_has_archive_suffix(*name))
            *RP_PUSH(arena, *out_paths) = rp_path_join(arena, folder, *name);
    return NULL;
}

rp_result *rp_find_replay(rp_arena *arena, rp_engine *engine, const char *path)
{
    rp_case it;
    rp_error *error = rp_case_open(arena, path, &it);
    if (error) return rp_engine_refuse_named(engine, &it, error).items->result;
    const char *family = rp_engine_devices(engine).items->identity->family;
    if (!rp_same_text(rp_kind_parse(arena, it.name).family, family)) return NULL;
    rp_outcomes outcomes = rp_replay(arena, engine, path);
    rp_result *result = outcomes.items[outcomes.count - 1].result;
    bool passes = rp_verdict_passes(result->verdict);
    if (result->unfinished || (!passes && !rp_verdict_fails(result->verdict))) return result;
    result->find = RP_NEW(arena, rp_find, 1);
    result->find->state = passes ? RP_FIND_MENDED : RP_FIND_REMAINS;
    return result;
}

/* A kind can come back with another kernel, after its first find was mended. */
static const char *unused_path(rp_arena *arena, const char *folder, const char *name,
                               rp_strings earlier)
{
    const char *path = rp_path_join(arena, folder, rp_format(arena, "%s" RP_ARCHIVE_SUFFIX, name));
    for (unsigned count = 2; rp_strings_find(earlier, path) < earlier.count; count++)
        path =
            rp_path_join(arena, folder, rp_format(arena, "%s-%u" RP_ARCHIVE_SUFFIX, name, count));
    return path;
}

static rp_error *publish(const char *draft, const char *path, bool *out_was_there)
{
    RP_SCRATCH(scratch);
    rp_case it;
    RP_TRY(rp_case_open(scratch, draft, &it));
    RP_TRY(rp_update_lock(scratch, path));
    *out_was_there = access(path, F_OK) == 0;
    return *out_was_there ? NULL : rp_update_write(path, &it.recording, rp_case_store(&it), NULL);
}

rp_error *rp_find_store(rp_arena *arena, rp_engine *engine, const rp_suspect *suspect,
                        const char *name, const char *folder, rp_strings earlier,
                        rp_confirmation *out_confirmation, rp_result **out_result)
{
    const char *work;
    RP_TRY(rp_scratch_folder(arena, rp_temporary_root(), &work));
    RP_TRY(rp_suspect_write(suspect, name, work));
    const char *program = rp_path_join(arena, work, "program.yaml");
    const char *draft = rp_path_join(arena, work, "find" RP_ARCHIVE_SUFFIX);
    rp_planned_cases cases;
    RP_TRY(rp_plan_programs(arena, (rp_strings){&program, 1, 1}, (rp_sizes){0}, (rp_selection){0},
                            &cases));
    rp_outcomes outcomes = rp_record(arena, engine, cases.items, draft);
    RP_TRY(rp_interrupt_check());
    rp_result *on_ref = outcomes.items->result,
              *on_target = outcomes.items[outcomes.count - 1].result;
    on_ref->archive = on_target->archive = NULL;
    on_target->meant_to_store = on_target->stored = false;
    on_target->warnings.count = 0;
    bool is_sound = outcomes.count > 1 && rp_verdict_passes(on_ref->verdict);
    *out_result = is_sound ? on_target : on_ref;
    *out_confirmation = is_sound ? RP_PASSES_NOW : RP_REFUTED;
    if (!is_sound || !rp_verdict_fails(on_target->verdict)) return NULL;

    bool was_there;
    on_target->archive = unused_path(arena, folder, name, earlier);
    RP_TRY(publish(draft, on_target->archive, &was_there));
    *out_confirmation = was_there ? RP_STORED_ALSO : RP_CONFIRMED;
    return NULL;
}

rp_error *rp_find_set_aside(rp_arena *arena, const rp_suspect *suspect, const char *name,
                            const char *folder, const char **out_program)
{
    const char *own = rp_path_join(arena, folder,
                                   rp_format(arena, RP_UNCONFIRMED_FOLDER "/%" PRIu64 "-%" PRIu64,
                                             suspect->seed, suspect->number));
    *out_program = rp_path_join(arena, own, "program.yaml");
    return access(*out_program, F_OK) == 0 ? NULL : rp_suspect_write(suspect, name, own);
}
