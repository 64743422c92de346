#include "capture/baselines.h"

#include "base/file.h"
#include "base/text.h"
#include "engine/case.h"
#include "workflow/planned_cases.h"

#include <dirent.h>
#include <fnmatch.h>
#include <string.h>
#include <unistd.h>

#define NUMBERS "-[0-9]*-gpu[0-9]*" RP_ARCHIVE_SUFFIX

void rp_find_numbered(rp_arena *arena, const char *output, rp_strings *archives)
{
    const char *folder = rp_path_folder(arena, output), *stem = rp_path_stem(arena, output);
    DIR *entries = opendir(folder);
    for (const struct dirent *entry; entries && (entry = readdir(entries));)
        if (rp_starts_with(entry->d_name, stem) &&
            !fnmatch(NUMBERS, entry->d_name + strlen(stem), 0))
            *RP_PUSH(arena, *archives) = rp_format(arena, "%s/%s", folder, entry->d_name);
    if (entries) closedir(entries);
}

rp_error *rp_baselines_find(rp_arena *arena, const char *path, rp_strings *out_baselines)
{
    *out_baselines = (rp_strings){0};
    if (access(path, F_OK) != 0) rp_find_numbered(arena, path, out_baselines);
    if (!out_baselines->count)
        RP_TRY(
            rp_plan_archives(arena, (rp_strings){&path, 1, 1}, (rp_selection){0}, out_baselines));
    RP_EACH (baseline, *out_baselines) {
        RP_SCRATCH(scratch);
        RP_TRY(rp_case_open(scratch, *baseline, &(rp_case){0}));
    }
    return NULL;
}

/* "-0-gpu0.reprise", or NULL. */
static const char *numbers_of(const char *path)
{
    for (const char *at = path + strlen(path); at-- > basename(path);)
        if (!fnmatch(NUMBERS, at, 0)) return at;
    return NULL;
}

/* The program's name may have changed, as from python to python3. */
static int likeness(const char *baseline, const char *archive, bool is_alone)
{
    return rp_same_text(basename(baseline), basename(archive)) ? 3
           : numbers_of(baseline) ? 2 * rp_same_text(numbers_of(baseline), numbers_of(archive))
                                  : is_alone;
}

const char *rp_baselines_take(rp_strings *baselines, const char *archive)
{
    const char **best = NULL;
    int most = 0;
    RP_EACH (baseline, *baselines) {
        int own = likeness(*baseline, archive, baselines->count == 1);
        if (own > most) most = own, best = baseline;
    }
    if (!best) return NULL;
    const char *found = *best;
    memmove(best, best + 1, (size_t)(baselines->items + --baselines->count - best) * sizeof *best);
    return found;
}
