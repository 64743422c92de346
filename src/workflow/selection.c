#include "workflow/selection.h"

#include "archive/reader.h"
#include "base/file.h"
#include "base/text.h"

#include <fnmatch.h>
#include <string.h>

rp_selector rp_selector_begin(rp_arena *arena, rp_selection globs)
{
    return (rp_selector){.globs = globs,
                         .filter_matched = RP_NEW(arena, bool, globs.filters.count),
                         .exclude_matched = RP_NEW(arena, bool, globs.excludes.count)};
}

/* Tries every glob, since one that only repeats another's choice is no mistake. */
static bool match_globs(rp_strings globs, bool *matched, const char *path, const char *name)
{
    RP_SCRATCH(scratch);
    const char *texts[] = {name, path, basename(path), rp_path_stem(scratch, path)};
    bool any = false;
    for (size_t glob = 0; glob < globs.count; glob++)
        for (size_t i = 0; i < RP_COUNT(texts); i++)
            if (fnmatch(globs.items[glob], texts[i], 0) == 0) any = matched[glob] = true;
    return any;
}

rp_match rp_selector_match(rp_selector *selector, const char *path, const char *name)
{
    rp_strings filters = selector->globs.filters, excludes = selector->globs.excludes;
    return (rp_match){
        .wanted = !filters.count || match_globs(filters, selector->filter_matched, path, name),
        .excluded = match_globs(excludes, selector->exclude_matched, path, name),
    };
}

rp_match rp_selector_match_archive(rp_selector *selector, const char *path)
{
    if (!selector->globs.filters.count && !selector->globs.excludes.count)
        return (rp_match){.wanted = true};
    RP_SCRATCH(scratch);
    rp_archive *archive = NULL;
    rp_error_free(rp_archive_open(scratch, path, &archive));
    return rp_selector_match(selector, path, archive ? archive->recording.program.name : path);
}

static void add_unmatched(rp_arena *arena, const char *option, rp_strings globs,
                          const bool *matched, rp_strings *unmatched)
{
    for (size_t i = 0; i < globs.count; i++)
        if (!matched[i])
            *RP_PUSH(arena, *unmatched) = rp_format(arena, "--%s '%s'", option, globs.items[i]);
}

rp_error *rp_selector_end(const rp_selector *selector, size_t kept)
{
    RP_SCRATCH(scratch);
    rp_strings unmatched = {0}, faults = {0};
    add_unmatched(scratch, "filter", selector->globs.filters, selector->filter_matched, &unmatched);
    add_unmatched(scratch, "exclude", selector->globs.excludes, selector->exclude_matched,
                  &unmatched);
    if (unmatched.count && !selector->names_unknown)
        *RP_PUSH(scratch, faults) =
            rp_format(scratch, "no case matches %s", rp_join(scratch, unmatched, " or "));
    if (!kept) *RP_PUSH(scratch, faults) = "--filter and --exclude leave no case";
    return faults.count ? rp_fail(RP_INVALID, "%s", rp_join(scratch, faults, "; ")) : NULL;
}
