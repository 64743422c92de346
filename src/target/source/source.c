#include "target/source/translation.h"

#include "base/text.h"

static rp_error *write_text(FILE *out, rp_translation *translation, const char *epilogue)
{
    static const char *const folders[] = {"host", "nvrtc", "hiprtc"};
    rp_arena *arena = translation->arena;
    rp_strings written = {0};
    RP_TRY(rp_write_own_text(
        out, arena, &written, "reprise/prelude",
        rp_format(arena, "#include <reprise/%s/prelude.h>\n", folders[translation->dialect])));
    rp_write_tokens(out, translation->tokens);
    return rp_write_own_text(out, arena, &written, "reprise/epilogue", epilogue ? epilogue : "");
}

rp_error *rp_source_assemble(rp_arena *arena, const rp_unit *unit, rp_dialect dialect,
                             const char *epilogue, const char **out_text)
{
    RP_SCRATCH(scratch);
    rp_translation *translation = RP_NEW(scratch, rp_translation, 1);
    translation->arena = translation->words.arena = scratch;
    translation->unit = unit;
    translation->dialect = dialect;
    RP_TRY(rp_inline_headers(translation));
    if (dialect == RP_DIALECT_HOST) {
        rp_rewrite_dynamic_shared(translation);
        rp_rewrite_casts(translation);
    }
    rp_text_builder builder;
    rp_error *error = write_text(rp_text_begin(&builder), translation, epilogue);
    const char *text = rp_text_end(arena, &builder);
    if (!error) *out_text = text;
    return error;
}
