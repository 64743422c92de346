#include "cli/capture_hint.h"

#include "base/file.h"
#include "base/text.h"
#include "workflow/planned_cases.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Some file systems call every file executable, so its first bytes must say so too. */
static bool is_executable(rp_arena *arena, const char *path)
{
    rp_bytes bytes = {0};
    if (access(path, X_OK) == 0) rp_error_free(rp_file_map(arena, path, &bytes));
    return bytes.size >= 4 && (!memcmp(bytes.data, "\177ELF", 4) || !memcmp(bytes.data, "#!", 2));
}

static bool is_installed(rp_arena *arena, const char *name)
{
    rp_strings folders = rp_split(arena, strchr(name, '/') ? NULL : getenv("PATH"), ":");
    RP_EACH (folder, folders)
        if (is_executable(arena, rp_format(arena, "%s/%s", *folder, name))) return true;
    return false;
}

static bool is_no_program(rp_arena *arena, const char *operand)
{
    rp_planned_cases cases = {0};
    rp_error_free(rp_plan_programs(arena, (rp_strings){&operand, 1, 1}, (rp_sizes){0},
                                   (rp_selection){0}, &cases));
    return cases.count && cases.items->unreadable;
}

rp_error *rp_hint_at_capture(const char *operand, rp_error *error)
{
    RP_SCRATCH(scratch);
    bool is_file = access(operand, F_OK) == 0 && !rp_is_folder(operand);
    bool runs = is_file ? is_executable(scratch, operand) : is_installed(scratch, operand);
    bool suspect = runs || (error && !is_file && !strchr(basename(operand), '.'));
    if (!suspect || !is_no_program(scratch, operand)) return error;
    rp_error *hint = error ? rp_fail(RP_INVALID, "%s (" RP_CAPTURE_HINT ")", error->text)
                           : rp_fail(RP_INVALID,
                                     "%s is no program file; " RP_CAPTURE_HINT
                                     ", as in `reprise record -o OUT.reprise -- %s ...`",
                                     operand, operand);
    return rp_error_first(hint, error);
}
