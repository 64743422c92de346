/* From a command's arguments to its list of cases. */
#ifndef RP_WORKFLOW_PLANNED_CASES_H
#define RP_WORKFLOW_PLANNED_CASES_H

#include "program/load.h"
#include "workflow/selection.h"

#define RP_ARCHIVE_SUFFIX ".reprise"

/* Whether it ends in the suffix, in any case. */
bool rp_has_archive_suffix(const char *path);
/* `path`, unless it is missing and a file differs from it only in the case of that suffix. */
const char *rp_archive_spelling(rp_arena *arena, const char *path);

/* Files as they are, and the archives beneath folders in order of name, each once. */
rp_error *rp_plan_archives(rp_arena *arena, rp_strings paths, rp_selection selection,
                           rp_strings *out_archives);

typedef struct {
    const char *path, *name;
    const rp_program_file *file;
    size_t index;
    const char *unreadable; /* why there is no file */
    const char *token;      /* in place of a file; `index` is then its line in a list, or 0 */
} rp_planned;
typedef RP_LIST(rp_planned) rp_planned_cases;

/* The cases of program files, tokens and lists of tokens. A file that cannot be read is one case,
 * which says so. */
rp_error *rp_plan_programs(rp_arena *arena, rp_strings paths, rp_sizes chosen,
                           rp_selection selection, rp_planned_cases *out_cases);

rp_error *rp_planned_load(rp_arena *arena, const rp_planned *planned, rp_sizes defaults,
                          uint64_t capacity, rp_program *out_program, rp_store **out_store);

bool rp_is_folder(const char *path);

#endif
