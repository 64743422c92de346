/* Modules made of strings. */
#ifndef RP_TESTS_TARGET_SOURCE_MODULE_H
#define RP_TESTS_TARGET_SOURCE_MODULE_H

#include "base/text.h"
#include "support/check.h"
#include "target/source/source.h"

#include <string.h>

typedef struct {
    const char *source, *name;               /* main.cu if there is no name */
    const char *headers[4][2];               /* name and text */
    const char *options, *folders, *kernels; /* separated by spaces; the kernel is k by default */
    rp_dialect dialect;
    unsigned wave;
} sample;

static inline void add_file(rp_arena *arena, rp_module *module, rp_store *store, const char *name,
                            const char *text)
{
    rp_bytes bytes = {(const uint8_t *)text, strlen(text)};
    *RP_PUSH(arena, module->files) =
        (rp_file){.name = name, .blob = rp_memory_store_add(store, bytes)};
}

static inline rp_unit unit_of(rp_arena *arena, sample given)
{
    rp_store *store = rp_memory_store_new(arena);
    rp_module *module = RP_NEW(arena, rp_module, 1);
    module->options = rp_split(arena, given.options, " ");
    module->include_folders = rp_split(arena, given.folders, " ");
    add_file(arena, module, store, given.name ? given.name : "main.cu", given.source);
    for (size_t i = 0; i < RP_COUNT(given.headers) && given.headers[i][0]; i++)
        add_file(arena, module, store, given.headers[i][0], given.headers[i][1]);
    return (rp_unit){.module = module,
                     .store = store,
                     .kernels = rp_split(arena, given.kernels ? given.kernels : "k", " "),
                     .wave = given.wave};
}

static inline rp_error *assemble(rp_arena *arena, sample given, const char **out_text)
{
    rp_unit unit = unit_of(arena, given);
    const char *unused;
    return rp_source_assemble(arena, &unit, given.dialect, "", out_text ? out_text : &unused);
}

/* What comes of the user's files: no line directives, and one space wherever there were any. */
static inline const char *kept_text(rp_arena *arena, sample given)
{
    const char *text = "";
    assert_ok(assemble(arena, given, &text));
    rp_strings lines = rp_split(arena, text, "\n"), words = {0};
    bool is_users = false;
    RP_EACH (line, lines) {
        if (rp_starts_with(*line, "#line "))
            is_users = !strstr(*line, "\"reprise/");
        else if (is_users)
            rp_strings_extend(arena, &words, rp_split(arena, *line, " "));
    }
    return rp_join(arena, words, " ");
}

static inline const char *without_spaces(rp_arena *arena, const char *text)
{
    return rp_join(arena, rp_split(arena, text, " "), "");
}

#endif
