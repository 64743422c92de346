#include "workflow/planned_cases.h"

#include "base/file.h"
#include "base/text.h"
#include "ops/ops.h"
#include "ops/token.h"
#include "program/names.h"

#include <errno.h>
#include <fts.h>
#include <glob.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

bool rp_is_folder(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

bool rp_has_archive_suffix(const char *path)
{
    const char *suffix = strrchr(path, '.');
    return suffix && strcasecmp(suffix, RP_ARCHIVE_SUFFIX) == 0;
}

const char *rp_archive_spelling(rp_arena *arena, const char *path)
{
    if (!rp_has_archive_suffix(path) || access(path, F_OK) == 0) return path;
    RP_SCRATCH(scratch);
    const char *bare = rp_copy(scratch, path, strlen(path) - strlen(RP_ARCHIVE_SUFFIX));
    const char *pattern = rp_format(scratch, "%s.[Rr][Ee][Pp][Rr][Ii][Ss][Ee]",
                                    rp_escape(scratch, bare, "*?[\\", "\\%c"));
    glob_t found;
    if (glob(pattern, 0, NULL, &found) == 0) path = rp_format(arena, "%s", found.gl_pathv[0]);
    globfree(&found);
    return path;
}

static int by_name(const FTSENT **a, const FTSENT **b)
{
    return strcmp((*a)->fts_name, (*b)->fts_name);
}

static void close_walk(void *walk)
{
    fts_close(walk);
}

/* A folder that cannot be read is an error, since nothing may pass by being absent. */
static rp_error *find_archives(rp_arena *arena, const char *folder, rp_strings *archives)
{
    RP_SCRATCH(scratch);
    size_t before = archives->count;
    FTS *walk = fts_open((char *[]){(char *)folder, NULL}, FTS_LOGICAL | FTS_NOCHDIR, by_name);
    if (!walk) return rp_fail_errno(RP_INVALID, "%s", folder);
    rp_arena_defer(scratch, close_walk, walk);
    for (FTSENT *entry; (entry = fts_read(walk));) {
        errno = entry->fts_errno;
        if (entry->fts_info == FTS_DNR || entry->fts_info == FTS_ERR)
            return rp_fail_errno(RP_INVALID, "%s", entry->fts_path);
        /* Such as the ._NAME files that macOS leaves beside what it copies. */
        if (entry->fts_level > 0 && entry->fts_name[0] == '.')
            fts_set(walk, entry, FTS_SKIP);
        else if (entry->fts_info != FTS_D && entry->fts_info != FTS_DP &&
                 rp_has_archive_suffix(entry->fts_name))
            *RP_PUSH(arena, *archives) = rp_format(arena, "%s", entry->fts_path);
        else if (entry->fts_info == FTS_SLNONE || entry->fts_info == FTS_NS)
            return rp_fail(RP_INVALID, "%s: leads nowhere, and may stand for a folder of archives",
                           entry->fts_path);
    }
    if (archives->count > before) return NULL;
    return rp_fail(RP_INVALID, "%s: no " RP_ARCHIVE_SUFFIX " file in this folder", folder);
}

rp_error *rp_plan_archives(rp_arena *arena, rp_strings paths, rp_selection selection,
                           rp_strings *out_archives)
{
    rp_strings found = {0}, archives = {0};
    RP_EACH (path, paths) {
        if (rp_is_folder(*path))
            RP_TRY(find_archives(arena, *path, &found));
        else
            *RP_PUSH(arena, found) = *path;
    }
    rp_names *seen = rp_names_new(arena);
    rp_selector selector = rp_selector_begin(arena, selection);
    RP_EACH (path, found)
        if (!rp_names_set(seen, *path, *path) &&
            rp_is_selected(rp_selector_match_archive(&selector, *path)))
            *RP_PUSH(arena, archives) = *path;
    *out_archives = archives;
    return rp_selector_end(&selector, archives.count);
}

static rp_error *open_program(rp_arena *arena, const char *path, rp_sizes chosen,
                              rp_program_file **out_file)
{
    if (rp_has_archive_suffix(path))
        return rp_fail(RP_INVALID, "%s: is an archive, not a program file; `replay` runs those",
                       path);
    if (rp_ends_with(path, ".hip") || rp_ends_with(path, ".cu"))
        return rp_fail(RP_INVALID,
                       "%s: is a source; give a program file (YAML) whose step names it as "
                       "`source`, which `reprise init` writes",
                       path);
    const char *token = strpbrk(path, "./") ? NULL : rp_token_nearest(arena, path);
    if (token && (access(path, F_OK) != 0 || rp_is_folder(path)))
        return rp_fail(RP_INVALID,
                       "%s: is neither a program file nor a token; the nearest token is %s", path,
                       token);
    RP_TRY(rp_program_file_open(arena, path, chosen, out_file));
    rp_program_file_allow_operators(*out_file, &rp_ops_rules);
    return NULL;
}

/* Test runners print a token after the name of its suite and a slash. */
static const char *without_suite(const char *text)
{
    const char *slash = strrchr(text, '/');
    return slash && rp_is_token(slash + 1) ? slash + 1 : text;
}

static void plan_token(rp_arena *arena, const char *path, size_t line, const char *token,
                       rp_selector *selector, rp_planned_cases *cases)
{
    const char *name = rp_token_case_name(arena, token);
    if (rp_is_selected(rp_selector_match(selector, path, name)))
        *RP_PUSH(arena, *cases) = (rp_planned){path, name, .index = line, .token = token};
}

static rp_error *plan_token_list(rp_arena *arena, const char *path, rp_selector *selector,
                                 rp_planned_cases *cases)
{
    enum { MOST_LIST_MIB = 128, MOST_LINES = 1 << 20 };
    static const char blanks[] = " \t\r", mark[] = "\xef\xbb\xbf";
    rp_bytes bytes;
    RP_TRY(rp_file_check_size(path, MOST_LIST_MIB, "a list of tokens"));
    RP_TRY(rp_file_read(arena, path, &bytes));
    char *rest = (char *)bytes.data;
    if (strlen(rest) != bytes.size) return rp_fail(RP_INVALID, "%s: is not UTF-8 text", path);
    if (rp_starts_with(rest, mark)) rest += strlen(mark);
    bool any = false;
    for (size_t number = 1; rest; number++) {
        if (number > MOST_LINES && *rest)
            return rp_fail(RP_INVALID, "%s has more than %d lines, the limit for a list of tokens",
                           path, MOST_LINES);
        bool crlf = rp_starts_with(rest + strcspn(rest, "\r\n"), "\r\n");
        char *line = strsep(&rest, crlf ? "\n" : "\r\n");
        line += strspn(line, blanks);
        size_t length = strcspn(line, "#");
        while (length && strchr(blanks, line[length - 1]))
            length--;
        line[length] = '\0';
        if (length) plan_token(arena, path, number, without_suite(line), selector, cases);
        any |= length > 0;
    }
    return any ? NULL : rp_fail(RP_INVALID, "%s: there is no token in it", path);
}

static void plan_unreadable(rp_arena *arena, const char *path, const rp_error *error,
                            rp_selector *selector, rp_planned_cases *cases)
{
    if (!error || rp_selector_match(selector, path, path).excluded) return;
    selector->names_unknown = true;
    *RP_PUSH(arena, *cases) = (rp_planned){path, rp_path_stem(arena, path),
                                           .unreadable = rp_format(arena, "%s", error->text)};
}

/* False if the operand is neither a token nor a list of them. */
static bool plan_tokens(rp_arena *arena, const char *operand, rp_selector *selector,
                        rp_planned_cases *cases)
{
    const char *suffix = strrchr(operand, '.');
    if (suffix && (strcasecmp(suffix, ".tokens") == 0 || strcasecmp(suffix, ".txt") == 0)) {
        rp_error *error = plan_token_list(arena, operand, selector, cases);
        plan_unreadable(arena, operand, error, selector, cases);
        rp_error_free(error);
        return true;
    }
    const char *token = without_suite(operand);
    bool is_file = access(operand, F_OK) == 0 && !rp_is_folder(operand);
    if (is_file || !rp_is_token(token) || strchr(token, '.')) return false;
    plan_token(arena, token, 0, token, selector, cases);
    return true;
}

rp_error *rp_plan_programs(rp_arena *arena, rp_strings paths, rp_sizes chosen,
                           rp_selection selection, rp_planned_cases *out_cases)
{
    rp_planned_cases cases = {0};
    rp_selector selector = rp_selector_begin(arena, selection);
    bool *size_known = RP_NEW(arena, bool, chosen.count);
    RP_EACH (path, paths) {
        if (plan_tokens(arena, *path, &selector, &cases)) continue;
        rp_program_file *file = NULL;
        rp_error *error = open_program(arena, *path, chosen, &file);
        for (size_t i = 0; i < chosen.count; i++)
            size_known[i] |= error || rp_program_file_has_size(file, chosen.items[i].name);
        plan_unreadable(arena, *path, error, &selector, &cases);
        for (size_t i = 0; !error && i < rp_program_file_case_count(file); i++) {
            const char *name = rp_format(arena, "%s", rp_program_file_case_name(file, i));
            if (rp_is_selected(rp_selector_match(&selector, *path, name)))
                *RP_PUSH(arena, cases) = (rp_planned){*path, name, file, .index = i};
        }
        rp_error_free(error);
    }
    for (size_t i = 0; i < chosen.count; i++)
        if (!size_known[i])
            return rp_fail(RP_INVALID, "--size: no program has a size '%s'", chosen.items[i].name);
    *out_cases = cases;
    return rp_selector_end(&selector, cases.count);
}

rp_error *rp_planned_load(rp_arena *arena, const rp_planned *planned, rp_sizes defaults,
                          uint64_t capacity, rp_program *out_program, rp_store **out_store)
{
    if (planned->unreadable) return rp_fail(RP_INVALID, "%s", planned->unreadable);
    if (planned->token) {
        rp_error *error = rp_token_load(arena, planned->token, capacity, out_program, out_store);
        if (error && error->code == RP_INVALID && planned->index)
            rp_error_prefix(error, "%s:%zu", planned->path, planned->index);
        return error;
    }
    return rp_program_file_load(arena, planned->file, planned->index, defaults, capacity,
                                out_program, out_store);
}
