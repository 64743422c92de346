/* Searches in the order in which a target later looks among the module's files. */
#include "program/file/headers.h"

#include "base/file.h"
#include "base/text.h"
#include "program/check.h"
#include "program/file/inclusions.h"
#include "program/names.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { MOST_FILE_MIB = 32 };

/* A file or a folder. Its name follows the spelling, since a module has no symbolic links. */
typedef struct {
    const char *path; /* to open it by */
    rp_strings parts; /* of its absolute name, with no "." or ".." */
    size_t top;       /* how many of those the spelling never climbed above */
    bool used;        /* of an include folder */
} place;

typedef struct {
    rp_arena *scratch;
    RP_LIST(place) files, folders;
    rp_names *seen;
    rp_strings root;
} gatherer;

static place follow(rp_arena *arena, const place *from, const char *name)
{
    place to = {.path = ""};
    if (name[0] != '/') {
        to.path = from->path;
        rp_strings_extend(arena, &to.parts, from->parts);
    }
    rp_strings steps = rp_split(arena, name, "/\\");
    const char *joined = rp_join(arena, steps, "/");
    to.path = strcmp(to.path, ".") == 0 ? joined : rp_format(arena, "%s/%s", to.path, joined);
    if (!*to.path) to.path = ".";
    to.top = to.parts.count;
    RP_EACH (step, steps) {
        if (strcmp(*step, "..") == 0)
            to.parts.count -= to.parts.count > 0;
        else if (strcmp(*step, ".") != 0)
            *RP_PUSH(arena, to.parts) = *step;
        to.top = RP_MIN(to.top, to.parts.count);
    }
    return to;
}

static place folder_of(rp_arena *arena, place file)
{
    file.path = rp_path_folder(arena, file.path);
    file.parts.count -= file.parts.count > 0;
    return file;
}

static bool is_file(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

/* Raises the root until the first `count` parts lie within it. */
static void cover(gatherer *self, rp_strings parts, size_t count)
{
    size_t common = 0;
    while (common < RP_MIN(self->root.count, count) &&
           strcmp(self->root.items[common], parts.items[common]) == 0)
        common++;
    self->root.count = common;
}

static void add_file(gatherer *self, place file)
{
    const char *name = rp_join(self->scratch, file.parts, "/");
    if (!rp_names_set(self->seen, name, name)) *RP_PUSH(self->scratch, self->files) = file;
}

static bool find_in(gatherer *self, const place *folder, const char *name)
{
    RP_SCRATCH(trial);
    place found = follow(trial, folder, name);
    /* "a/../b.h" names b.h to a target, even where there is no folder a, as after `extract`. */
    const char *direct = rp_format(trial, "/%s", rp_join(trial, found.parts, "/"));
    bool as_spelled = is_file(found.path);
    if (!as_spelled && !is_file(direct)) return false;
    place file = follow(self->scratch, folder, name);
    if (!as_spelled) file.path = rp_format(self->scratch, "%s", direct);
    cover(self, file.parts, file.top);
    add_file(self, file);
    return true;
}

static void find_header(gatherer *self, const place *beside, const char *name, bool quoted)
{
    if (name[0] == '/' || (quoted && find_in(self, beside, name))) return;
    RP_EACH (folder, self->folders) {
        if (!find_in(self, folder, name)) continue;
        folder->used = true;
        return;
    }
}

static void scan(gatherer *self, place file, rp_bytes bytes)
{
    RP_SCRATCH(scratch);
    place beside = folder_of(self->scratch, file);
    rp_inclusions inclusions = rp_find_inclusions(scratch, bytes);
    RP_EACH (inclusion, inclusions)
        find_header(self, &beside, inclusion->name, inclusion->quoted);
}

/* Each target brings its own toolchain's headers, which must not be frozen into an archive. */
static bool is_toolchain(rp_arena *arena, const place *folder)
{
    return is_file(follow(arena, folder, "hip/hip_version.h").path) ||
           is_file(follow(arena, folder, "crt/host_defines.h").path);
}

static const char *name_within(rp_arena *arena, const gatherer *self, rp_strings parts)
{
    if (parts.count <= self->root.count) return ".";
    rp_strings below = {.items = parts.items + self->root.count,
                        .count = parts.count - self->root.count};
    return rp_join(arena, below, "/");
}

rp_error *rp_gather_source(rp_arena *arena, rp_store *store, const char *base, const char *path,
                           rp_strings include_folders, rp_module *module)
{
    RP_SCRATCH(scratch);
    char *absolute = realpath(base, NULL);
    if (!absolute) return rp_fail_errno(RP_INVALID, "%s", base);
    place start = {.path = base, .parts = rp_split(scratch, absolute, "/")};
    free(absolute);

    place source = follow(scratch, &start, path);
    gatherer self = {.scratch = scratch,
                     .seen = rp_names_new(scratch),
                     .root = folder_of(scratch, source).parts};
    RP_EACH (name, include_folders) {
        place folder = follow(scratch, &start, *name);
        if (!is_toolchain(scratch, &folder)) *RP_PUSH(scratch, self.folders) = folder;
    }
    add_file(&self, source);
    for (size_t i = 0; i < self.files.count; i++) {
        rp_bytes bytes = {0};
        if (i == RP_MAX_MODULE_FILES)
            return rp_fail(RP_INVALID, "%s includes more than %d files", source.path,
                           RP_MAX_MODULE_FILES);
        RP_TRY(rp_file_check_size(self.files.items[i].path, MOST_FILE_MIB, "a source"));
        RP_TRY(rp_file_read(arena, self.files.items[i].path, &bytes));
        RP_PUSH(arena, module->files)->blob = rp_memory_store_add(store, bytes);
        scan(&self, self.files.items[i], bytes);
    }
    for (size_t i = 0; i < self.files.count; i++)
        module->files.items[i].name = name_within(arena, &self, self.files.items[i].parts);
    RP_EACH (folder, self.folders)
        if (folder->used)
            *RP_PUSH(arena, module->include_folders) = name_within(arena, &self, folder->parts);
    return NULL;
}
