#include "bisect/stack/captures.h"

#include "align/actions.h"
#include "archive/reader.h"
#include "base/file.h"
#include "base/text.h"
#include "engine/application_runtime.h"
#include "workflow/planned_cases.h"

#include <string.h>
#include <unistd.h>

static const char *list_path(rp_arena *arena, const char *folder)
{
    return rp_format(arena, "%s/.made-by-bisect", folder);
}

static const char *line_of(rp_arena *arena, const char *archive)
{
    return rp_format(arena, "%s %s\n", rp_file_stamp(arena, archive), basename(archive));
}

/* Those that `diff` would find. */
static rp_strings archives_in(rp_arena *arena, const char *folder)
{
    rp_strings archives = {0};
    if (rp_is_folder(folder))
        rp_error_free(
            rp_plan_archives(arena, (rp_strings){&folder, 1, 1}, (rp_selection){0}, &archives));
    return archives;
}

rp_error *rp_captures_check(const char *folder)
{
    RP_SCRATCH(scratch);
    rp_bytes list = {0};
    rp_error_free(rp_file_read(scratch, list_path(scratch, folder), &list));
    rp_strings archives = archives_in(scratch, folder);
    RP_EACH (archive, archives)
        if (!list.data || !strstr((const char *)list.data, line_of(scratch, *archive)))
            return rp_fail(RP_INVALID,
                           "-o would replace %s, which is not a capture as bisect left it",
                           *archive);
    return NULL;
}

rp_error *rp_captures_clear(const char *folder)
{
    RP_SCRATCH(scratch);
    rp_strings archives = archives_in(scratch, folder);
    RP_TRY(rp_captures_check(folder));
    RP_EACH (archive, archives)
        if (unlink(*archive)) return rp_fail_errno(RP_FAILED, "removing %s", *archive);
    return NULL;
}

rp_error *rp_captures_claim(const char *folder, rp_results results)
{
    RP_SCRATCH(scratch);
    rp_strings lines = {0};
    RP_EACH (result, results)
        if ((*result)->archive) *RP_PUSH(scratch, lines) = line_of(scratch, (*result)->archive);
    if (!lines.count || !rp_is_folder(folder)) return NULL;
    const char *list = rp_join(scratch, lines, "");
    return rp_file_write(list_path(scratch, folder), list, strlen(list));
}

bool rp_captures_have_tensors(const char *folder)
{
    RP_SCRATCH(scratch);
    rp_strings paths = archives_in(scratch, folder);
    RP_EACH (path, paths) {
        rp_archive *archive = NULL;
        rp_error_free(rp_archive_open(scratch, *path, &archive));
        if (archive && rp_program_has_tensors(&archive->recording.program)) return true;
    }
    return false;
}

void rp_captures_keep_runtime(rp_arena *arena, const char *folder, rp_pairs *environment)
{
    rp_strings paths = archives_in(arena, folder);
    if (paths.count) rp_application_runtime_keep(arena, paths.items[0], environment);
}

const char *rp_captures_stamp(rp_arena *arena, const char *folder)
{
    rp_strings lines = archives_in(arena, folder);
    RP_EACH (line, lines)
        *line = line_of(arena, *line);
    return rp_join(arena, lines, "");
}
