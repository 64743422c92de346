#include "bisect/reduce/flatten.h"

#include "base/text.h"
#include "target/source/preprocess/files.h"

#include <string.h>

/* Headers that include each other twice over could otherwise fill the disk. */
enum { MOST_PASTES = 4096, DEEPEST = 200 };

/* The prelude has the runtime's own header. */
static const char *const SPELLINGS[][2] = {
    {"hip/hip_runtime.h", "cuda_runtime.h"},
    {"hip/hip_runtime_api.h", "cuda_runtime_api.h"},
    {"hip/hip_runtime.h", "cuda.h"},
    {"hip/hip_runtime.h", "device_launch_parameters.h"},
    {"hip/hip_fp16.h", "cuda_fp16.h"},
    {"hip/hip_bf16.h", "cuda_bf16.h"},
    {"hip/hip_complex.h", "cuComplex.h"},
    {"hip/hip_cooperative_groups.h", "cooperative_groups.h"},
};

typedef struct {
    FILE *out;
    const rp_module *module;
    rp_store *store;
    bool *open; /* of each file */
    size_t pastes, depth;
} flattener;

/* What follows "# WORD" on a line, or NULL. */
static const char *after_directive(const char *line, const char *word)
{
    line += strspn(line, " \t");
    if (*line++ != '#') return NULL;
    line += strspn(line, " \t");
    return rp_starts_with(line, word) ? line + strlen(word) + strspn(line + strlen(word), " \t")
                                      : NULL;
}

static size_t find_in(const rp_module *module, const char *folder, const char *name)
{
    RP_SCRATCH(scratch);
    const char *path = rp_resolve_include(scratch, folder, name);
    size_t index = 0;
    while (index < module->files.count && !rp_same_text(module->files.items[index].name, path))
        index++;
    return index;
}

static size_t find_header(const rp_module *module, size_t includer, const char *name, bool quoted)
{
    RP_SCRATCH(scratch);
    const char *beside = rp_format(scratch, "%s/..", module->files.items[includer].name);
    size_t index = quoted ? find_in(module, beside, name) : module->files.count;
    RP_EACH (folder, module->include_folders)
        if (index == module->files.count) index = find_in(module, *folder, name);
    return index;
}

static rp_error *paste(flattener *self, size_t index);

static rp_error *paste_line(flattener *self, size_t index, const char *line)
{
    RP_SCRATCH(scratch);
    const char *header = after_directive(line, "include");
    if (header && (*header == '"' || *header == '<')) {
        const char *name = rp_copy(scratch, header + 1, strcspn(header + 1, "\">"));
        size_t found = find_header(self->module, index, name, *header == '"');
        if (found < self->module->files.count) return paste(self, found);
        for (size_t i = 0; i < RP_COUNT(SPELLINGS); i++) {
            if (!rp_same_text(name, SPELLINGS[i][0]) && !rp_same_text(name, SPELLINGS[i][1]))
                continue;
            line =
                rp_format(scratch, "#ifdef __NVCC__\n#include <%s>\n#else\n#include <%s>\n#endif",
                          SPELLINGS[i][1], SPELLINGS[i][0]);
            break;
        }
    }
    fprintf(self->out, "%s\n", line);
    return NULL;
}

static rp_error *paste(flattener *self, size_t index)
{
    static const char mark[] = "\xef\xbb\xbf";
    if (self->open[index]) return NULL;
    if (++self->pastes > MOST_PASTES || self->depth > DEEPEST)
        return rp_fail(RP_DECLINED, "its headers are included too often to be pasted in");
    RP_SCRATCH(scratch);
    rp_bytes bytes;
    RP_TRY(rp_blob_read(scratch, self->store, &self->module->files.items[index].blob, &bytes));
    char *rest = (char *)bytes.data;
    if (rp_starts_with(rest, mark)) rest += strlen(mark);
    self->open[index] = true;
    self->depth++;
    bool guarded = false;
    while (rest && *rest) {
        char *line = strsep(&rest, "\n");
        if (rp_ends_with(line, "\r")) line[strlen(line) - 1] = '\0';
        /* A stripped source has an empty line for each that was taken out. */
        if (!*line && rest && *rest == '\n') continue;
        const char *pragma = after_directive(line, "pragma");
        if (!pragma || !rp_starts_with(pragma, "once"))
            RP_TRY(paste_line(self, index, line));
        else if (!guarded)
            guarded = fprintf(self->out, "#ifndef REPRO_ONCE_%zu\n#define REPRO_ONCE_%zu\n", index,
                              index) > 0;
    }
    if (guarded) fputs("#endif\n", self->out);
    self->open[index] = false;
    self->depth--;
    return NULL;
}

rp_error *rp_flatten_module(FILE *out, const rp_module *module, rp_store *store)
{
    RP_SCRATCH(scratch);
    return paste(&(flattener){out, module, store, RP_NEW(scratch, bool, module->files.count), 0, 0},
                 0);
}
