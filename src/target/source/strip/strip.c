#include "target/source/strip/strip.h"

#include "program/options.h"
#include "target/source/strip/needs.h"

static rp_error *open_needs(rp_arena *arena, const rp_unit *unit, rp_needs *out_needs)
{
    rp_needs needs = {.arena = arena, .raw = rp_translation_new(arena, unit, RP_DIALECT_HOST)};
    RP_TRY(rp_source_files_read(needs.raw, &needs.files));
    needs.uses = RP_NEW(arena, rp_token_use *, needs.files.all.count);
    for (size_t i = 0; i < needs.files.all.count; i++) {
        rp_source_file *file = needs.files.all.items[i];
        /* A malformed header is an error only for a reading that includes it. */
        rp_error_free(rp_tokenise(&needs.raw->words, file->name, file->text, &file->tokens));
        needs.uses[i] = RP_NEW(arena, rp_token_use, file->tokens.count);
    }
    *out_needs = needs;
    return NULL;
}

/* NULL for a file that is left out. Folders and headers' names say too much. */
static const char **name_files(rp_arena *arena, const rp_needs *needs)
{
    const char **names = RP_NEW(arena, const char *, needs->files.all.count);
    names[0] = rp_format(arena, "%s", basename(needs->files.all.items[0]->name));
    for (size_t i = 1, count = 0; i < needs->files.all.count; i++)
        if (rp_file_is_needed(needs, i)) names[i] = rp_format(arena, "stripped-%zu.h", ++count);
    return names;
}

/* Each stays on its line, so __LINE__ and a compiler's messages hold for the whole source too. */
static void write_needed(FILE *out, rp_tokens tokens, const rp_token_use *uses, const char **names)
{
    enum { MOST_INDENT = 100 };
    uint32_t line = 1;
    size_t directive_end = 0, written_end = 0;
    for (size_t i = 0; i < tokens.count; i++) {
        const rp_token *token = &tokens.items[i];
        if (!uses[i].needed) continue;
        bool spaced = token->spaced || written_end != i;
        bool starts_line = !written_end || line < token->line;
        if (i < directive_end && starts_line && spaced) fputc(' ', out);
        for (; line < token->line; line++)
            fputs(i < directive_end ? "\\\n" : "\n", out);
        if (spaced)
            fprintf(out, "%*s", starts_line ? (int)RP_MIN(token->column, MOST_INDENT) : 1, "");
        fputs(uses[i].stand_in ? uses[i].stand_in : token->word->text, out);
        if (i && uses[i - 1].included) fprintf(out, " \"%s\"", names[uses[i - 1].included - 1]);
        if (token->directive_size) directive_end = i + token->directive_size;
        written_end = i + 1;
    }
    fputc('\n', out);
}

static void write_platform_hints(FILE *out, const rp_source_files *files)
{
    RP_SCRATCH(scratch);
    rp_strings all = rp_split(scratch, RP_PLATFORM_HINTS, " "), held = {0};
    RP_EACH (hint, all)
        if (rp_source_files_hold(files, *hint)) *RP_PUSH(scratch, held) = *hint;
    if (held.count)
        fprintf(out, "\n// reprise tells the platform by these words of the whole source: %s\n",
                rp_join(scratch, held, " "));
}

static void write_files(rp_arena *arena, const rp_needs *needs, rp_store *store, rp_module *module)
{
    const char **names = name_files(arena, needs);
    for (size_t i = 0; i < needs->files.all.count; i++) {
        if (!names[i]) continue;
        rp_text_builder builder;
        FILE *out = rp_text_begin(&builder);
        write_needed(out, needs->files.all.items[i]->tokens, needs->uses[i], names);
        if (i == 0) write_platform_hints(out, &needs->files);
        const char *text = rp_text_end(arena, &builder);
        rp_bytes bytes = {(const uint8_t *)text, builder.size};
        *RP_PUSH(arena, module->files) =
            (rp_file){.name = names[i], .blob = rp_memory_store_add(store, bytes)};
    }
}

bool rp_stripped_ignores(const rp_stripped *stripped, const char *option)
{
    RP_SCRATCH(scratch);
    if (!rp_is_listed(option, "-D* -U*")) return false;
    const char *name = rp_copy(scratch, option + 2, strcspn(option + 2, "(="));
    if (rp_is_listed(name, "RP_* " RP_HEADER_SWITCHES) && !rp_option_defines_text(option))
        return false;
    return rp_strings_find(stripped->names, name) == stripped->names.count;
}

static rp_strings options_used(rp_arena *arena, const rp_stripped *stripped, rp_strings options)
{
    rp_strings used = {0};
    RP_EACH (option, options)
        if (!rp_stripped_ignores(stripped, *option)) *RP_PUSH(arena, used) = *option;
    return used;
}

static rp_error *check_same_code(const rp_unit *unit, const rp_stripped *stripped,
                                 rp_reading reading, const rp_digest *before)
{
    RP_SCRATCH(scratch);
    reading.options = options_used(scratch, stripped, reading.options);
    rp_digest after;
    rp_error *error = rp_read_device_code(unit, &reading, NULL, &after);
    bool same = !error && rp_digest_equal(before, &after);
    rp_error_free(error);
    return same ? NULL
                : rp_fail(RP_DECLINED, "the macros of %s tie its device code to its host code",
                          unit->module->files.items[0].name);
}

rp_error *rp_source_strip(rp_arena *arena, const rp_unit *unit, rp_readings readings,
                          rp_store *store, rp_stripped *out_stripped)
{
    RP_SCRATCH(scratch);
    rp_needs needs;
    RP_TRY(open_needs(scratch, unit, &needs));
    /* A reading that fails, as at an #error for old GPUs, has no code to keep, and no digest. */
    rp_digest **digests = RP_NEW(scratch, rp_digest *, readings.count);
    rp_error *failure = NULL;
    bool any = false;
    for (size_t i = 0; i < readings.count; i++) {
        rp_digest digest;
        rp_error *error = rp_read_device_code(unit, &readings.items[i], &needs, &digest);
        if (!error) digests[i] = rp_copy(scratch, &digest, sizeof digest);
        any |= !error;
        failure = rp_error_first(failure, error);
    }
    if (!any && failure) return failure;
    rp_error_free(failure);
    rp_need_directives(&needs);

    rp_stripped stripped = {.module.kind = RP_MODULE_SOURCE};
    RP_EACH (word, needs.raw->words.all)
        if ((*word)->mentioned)
            *RP_PUSH(arena, stripped.names) = rp_format(arena, "%s", (*word)->text);
    stripped.module.options = options_used(arena, &stripped, unit->module->options);
    write_files(arena, &needs, store, &stripped.module);
    rp_unit small = *unit;
    small.module = &stripped.module;
    small.store = store;
    for (size_t i = 0; i < readings.count; i++)
        if (digests[i]) RP_TRY(check_same_code(&small, &stripped, readings.items[i], digests[i]));
    *out_stripped = stripped;
    return NULL;
}
