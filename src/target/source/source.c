#include "target/source/translation.h"

#include "base/text.h"
#include "target/source/features/explain.h"
#include "target/source/heads.h"
#include "target/source/locals.h"
#include "target/source/signatures.h"

/* The compiler gets the -D options too, and "-DT=float" must not reach our templates. Names that
 * are the implementation's still do, since they are switches of its headers. */
static void clear_options(FILE *out, const rp_module *module)
{
    RP_EACH (option, module->options)
        if (rp_starts_with(*option, "-D") && !rp_is_listed(*option + 2, RP_HEADER_SWITCHES))
            fprintf(out, "#undef %.*s\n", (int)strcspn(*option + 2, "(="), *option + 2);
}

#define MISSING "// not among the program's files: "

static void note_missing_headers(FILE *out, const rp_translation *translation)
{
    if (translation->missing_headers.count == 0) return;
    fprintf(out, MISSING "%s\n",
            rp_quoted(translation->arena,
                      rp_join(translation->arena, translation->missing_headers, ", ")));
}

/* How an assertion in kernels/ refuses what only the compiler can recognise. */
#define DECLINES "reprise declines: "

rp_error *rp_source_explain(rp_error *error, const char *text)
{
    if (!error || error->code != RP_COMPILE) return error;
    int first = (int)strcspn(error->text, "\n");
    const char *reason = memmem(error->text, (size_t)first, DECLINES, strlen(DECLINES));
    if (reason) {
        reason += strlen(DECLINES);
        rp_error *declined = rp_fail(RP_DECLINED, "%.*s", (int)strcspn(reason, "\"\n"), reason);
        rp_error_free(error);
        return declined;
    }
    error = rp_explain_refusal(error, text);
    if (error->code != RP_COMPILE || !rp_starts_with(text, MISSING)) return error;
    const char *names = text + strlen(MISSING) + 1;
    rp_error *longer =
        rp_fail(RP_COMPILE, "%.*s (headers that were not found: %.*s)%s", first, error->text,
                (int)strcspn(names, "\"\n"), names, error->text + first);
    rp_error_free(error);
    return longer;
}

static rp_strings kernels_of(const rp_translation *translation)
{
    rp_strings names = {0};
    rp_heads heads = rp_find_kernel_heads(translation);
    RP_EACH (head, heads)
        rp_strings_intern(translation->arena, &names, head->declaration->names.items[0]->text);
    return names;
}

static bool mentions(const rp_translation *translation, const rp_word *word)
{
    RP_EACH (token, translation->tokens)
        if (token->word == word) return true;
    return false;
}

/* A compiler would blame reprise's own text for a misspelt name. */
static rp_error *check_kernel_names(const rp_translation *translation)
{
    if (translation->missing_headers.count) return NULL;
    RP_EACH (name, translation->unit->kernels) {
        const rp_word *word = rp_word_find(&translation->words, *name, strcspn(*name, "< "));
        if (!word || word->macro || mentions(translation, word)) continue;
        rp_strings names = kernels_of(translation);
        return rp_fail(RP_COMPILE, "%s has no kernel %s; it has %s",
                       translation->unit->module->files.items[0].name, word->text,
                       names.count ? rp_join(translation->arena, names, ", ") : "none");
    }
    return NULL;
}

static rp_error *write_text(rp_text_builder *builder, rp_translation *translation,
                            const char *includes, const char *epilogue)
{
    static const char *const folders[] = {"host", "nvrtc", "hiprtc"};
    rp_arena *arena = translation->arena;
    FILE *out = builder->out;
    rp_strings written = {0};
    note_missing_headers(out, translation);
    clear_options(out, translation->unit->module);
    const char *vectors = "";
    if (translation->dialect == RP_DIALECT_HOST) RP_TRY(rp_choose_vectors(translation, &vectors));
    fputs(vectors, out);
    if (translation->dialect == RP_DIALECT_HOST && !translation->only_cuda)
        fputs("#define RP_FOR_HIP 1\n", out);
    if (translation->dialect == RP_DIALECT_HIPRTC)
        fprintf(out, "#define RP_CUDA_SOURCE %d\n#define RP_CUDA_WARPS %d\n",
                translation->only_cuda, translation->only_cuda && translation->unit->wave != 64);
    RP_TRY(rp_write_own_text(
        out, arena, &written, "reprise/prelude",
        rp_format(arena, "#include <reprise/%s/prelude.h>\n#include <reprise/signature.h>\n%s",
                  folders[translation->dialect], includes)));
    fflush(out);
    RP_TRY(rp_contain(out, translation, rp_copy(arena, builder->data, builder->size)));
    const char *signatures = *epilogue ? rp_define_signatures(translation) : "";
    rp_write_tokens(out, translation->tokens);
    RP_EACH (lines, translation->root_macros)
        fputs(*lines, out);
    return rp_write_own_text(out, arena, &written, "reprise/epilogue",
                             rp_format(arena, "%s%s", signatures, epilogue));
}

rp_translation *rp_translation_new(rp_arena *arena, const rp_unit *unit, rp_dialect dialect)
{
    rp_translation *translation = RP_NEW(arena, rp_translation, 1);
    translation->arena = translation->words.arena = arena;
    translation->unit = unit;
    translation->dialect = dialect;
    return translation;
}

rp_error *rp_source_assemble(rp_arena *arena, const rp_unit *unit, rp_dialect dialect,
                             const char *epilogue, const char **out_text)
{
    RP_SCRATCH(scratch);
    rp_translation *translation = rp_translation_new(scratch, unit, dialect);
    const char *includes;
    RP_TRY(rp_preprocess(translation));
    RP_TRY(rp_find_declarations(translation));
    RP_TRY(check_kernel_names(translation));
    RP_TRY(rp_select_device_code(translation));
    rp_rewrite(translation);
    if (dialect == RP_DIALECT_HOST) rp_rewrite_casts(translation);
    if (dialect == RP_DIALECT_HOST) rp_mark_loops(translation);
    if (dialect == RP_DIALECT_HOST) rp_mark_waits(translation);
    if (dialect == RP_DIALECT_HOST) rp_mark_locals(translation);
    RP_TRY(rp_find_features(translation, &includes));
    rp_text_builder builder;
    rp_text_begin(&builder);
    rp_error *error = write_text(&builder, translation, includes, epilogue);
    const char *text = rp_text_end(arena, &builder);
    if (!error) *out_text = text;
    return error;
}
