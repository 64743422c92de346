/* Choosing cases by --filter and --exclude. */
#ifndef RP_WORKFLOW_SELECTION_H
#define RP_WORKFLOW_SELECTION_H

#include "base/arena.h"

/* Globs, matched against a case's name and its file's path, name and stem. */
typedef struct {
    rp_strings filters, excludes;
} rp_selection;

/* Matches all of a command's cases, and remembers which globs have matched. */
typedef struct {
    rp_selection globs;
    bool *filter_matched, *exclude_matched;
    bool names_unknown; /* a file could not be read, and any glob may be meant for its cases */
} rp_selector;

typedef struct {
    bool wanted; /* by a filter, or there is none */
    bool excluded;
} rp_match;

static inline bool rp_is_selected(rp_match match)
{
    return match.wanted && !match.excluded;
}

rp_selector rp_selector_begin(rp_arena *arena, rp_selection globs);
rp_match rp_selector_match(rp_selector *selector, const char *path, const char *name);
/* By the name that is stored in it, if it can be read. */
rp_match rp_selector_match_archive(rp_selector *selector, const char *path);
/* RP_INVALID for the globs that matched nothing, or if no case was kept. */
rp_error *rp_selector_end(const rp_selector *selector, size_t kept);

#endif
