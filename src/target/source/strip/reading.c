/* Selects the device code as a compile would, and traces it back to the user's files. */
#include "target/source/strip/needs.h"

#define AT(index) (&translation->tokens.items[index])

static bool *tokens_in_declarations(const rp_translation *translation)
{
    bool *inside = RP_NEW(translation->arena, bool, translation->tokens.count);
    RP_EACH (each, translation->declarations)
        for (size_t at = (*each)->begin; !(*each)->parent && at < (*each)->end; at++)
            inside[at] = true;
    return inside;
}

/* Selecting leaves the namespaces that held only host code, and their names. */
static void drop_empty_blocks(rp_translation *translation)
{
    const bool *in_declaration = tokens_in_declarations(translation);
    RP_LIST(size_t) kept = {0};
    for (size_t at = 0; at < translation->tokens.count; at++) {
        AT(at)->dropped |= !in_declaration[at] && rp_is(AT(at), ";");
        if (AT(at)->dropped) continue;
        bool ends_empty = !in_declaration[at] && rp_is(AT(at), "}") && kept.count &&
                          kept.items[kept.count - 1] == AT(at)->partner;
        *RP_PUSH(translation->arena, kept) = at;
        if (!ends_empty) continue;
        size_t first = kept.count - 2;
        bool named_by_code = false;
        for (; first && !in_declaration[kept.items[first - 1]]; first--) {
            const rp_token *head = AT(kept.items[first - 1]);
            if (head->kind == RP_TOKEN_PRAGMA || rp_is_any(head, "{ }")) break;
            named_by_code |= head->word->is_namespace && head->word->reached;
        }
        while (!named_by_code && kept.count > first)
            AT(kept.items[--kept.count])->dropped = true;
    }
}

/* The branches for the host will be gone, so a vendor's compiler must not build these for it. */
static void drop_host_marks(rp_translation *translation)
{
    RP_EACH (each, translation->declarations) {
        const rp_declaration *function = *each;
        if (function->kind != RP_DECLARES_FUNCTION || function->implicit) continue;
        for (size_t at = function->begin; at < function->head_end; at++)
            AT(at)->dropped |= rp_is(AT(at), "__host__") && !AT(at)->replacement;
    }
}

/* Of a virtual function for the host, of which only its place in the class is left. */
static bool is_slot(const rp_token *token)
{
    return token->kind == RP_TOKEN_NAME && token->replacement;
}

static rp_digest digest_code(const rp_translation *translation)
{
    rp_hasher *hasher = rp_hasher_begin();
    rp_hasher_add(hasher, &translation->is_hip, sizeof translation->is_hip);
    const rp_tokens *lists[] = {&translation->tokens, &translation->roots};
    for (size_t i = 0; i < RP_COUNT(lists); i++)
        RP_EACH (token, *lists[i]) {
            if (token->dropped || (rp_is(token, "__host__") && !is_slot(token))) continue;
            const char *text = rp_token_text(token);
            /* Files get new names. */
            bool names_file = token->kind == RP_TOKEN_LITERAL &&
                              rp_is(token, rp_quoted(translation->arena, token->file));
            rp_hasher_add_text(hasher, is_slot(token) ? "virtual" : names_file ? "__FILE__" : text);
        }
    return rp_hasher_end(hasher);
}

static void need_lineage(rp_needs *needs, rp_lineage *lineage)
{
    RP_SCRATCH(scratch);
    RP_LIST(rp_lineage *) pending = {0};
    for (;; lineage = pending.items[--pending.count]) {
        if (lineage && !lineage->followed) {
            lineage->followed = true;
            if (lineage->use) lineage->use->needed = true;
            const char *macro = lineage->macro ? lineage->macro->text : NULL;
            if (macro) rp_word_of(&needs->raw->words, macro, strlen(macro))->mentioned = true;
            for (size_t i = 0; i < RP_COUNT(lineage->parts); i++)
                if (lineage->parts[i]) *RP_PUSH(scratch, pending) = lineage->parts[i];
        }
        if (!pending.count) return;
    }
}

static void need_code(rp_needs *needs, const rp_translation *translation)
{
    RP_EACH (token, translation->tokens) {
        if (token->dropped) continue;
        need_lineage(needs, token->lineage);
        if (is_slot(token) && rp_use_of(token))
            rp_use_of(token)->stand_in = rp_format(
                needs->arena, "virtual void host_only_%u_%u() {}", token->line, token->column);
    }
}

rp_error *rp_read_device_code(const rp_unit *unit, const rp_reading *reading, rp_needs *needs,
                              rp_digest *out_digest)
{
    RP_SCRATCH(scratch);
    rp_module module = *unit->module;
    module.options = reading->options;
    rp_unit own = *unit;
    own.module = &module;
    own.predefined = reading->predefined;
    rp_translation *translation = rp_translation_new(scratch, &own, reading->dialect);
    translation->uses = needs ? needs->uses : NULL;
    RP_TRY(rp_preprocess(translation));
    RP_TRY(rp_find_declarations(translation));
    RP_TRY(rp_select_device_code(translation));
    drop_empty_blocks(translation);
    drop_host_marks(translation);
    if (needs) need_code(needs, translation);
    *out_digest = digest_code(translation);
    return NULL;
}
