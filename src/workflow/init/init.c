#include "workflow/init/init.h"

#include "program/check.h"
#include "program/file/headers.h"
#include "target/source/preprocess/macro.h"
#include "workflow/init/sketch.h"

static rp_error *read_source(rp_arena *arena, const char *path, const rp_option_reader *options,
                             const char *name, rp_translation **out_translation)
{
    rp_module *module = RP_NEW(arena, rp_module, 1);
    rp_unit *unit = RP_NEW(arena, rp_unit, 1);
    *unit = (rp_unit){module, rp_memory_store_new(arena), .wave = 32};
    module->options = options->options;
    if (name) RP_TRY(rp_cpp_name_check(name));
    if (name) *RP_PUSH(arena, unit->kernels) = name;
    RP_TRY(rp_gather_source(arena, unit->store, ".", path, options->include_folders, module));
    RP_TRY(rp_module_check(module));
    *out_translation = rp_translation_new(arena, unit, RP_DIALECT_HOST);
    RP_TRY(rp_preprocess(*out_translation));
    return rp_find_declarations(*out_translation);
}

static const char *spell_parameters(const rp_translation *translation,
                                    rp_head_parameters parameters)
{
    rp_strings texts = {0};
    RP_EACH (parameter, parameters) {
        const char *text = "";
        for (size_t at = parameter->declarator.begin; at < parameter->declarator.end; at++) {
            const rp_token *token = rp_token_at(translation, at);
            bool joins_names = token->kind == RP_TOKEN_NAME && token[-1].kind == RP_TOKEN_NAME;
            if (!rp_is_any(token, "__restrict*"))
                text = rp_format(translation->arena, "%s%s%s", text,
                                 *text && (token->spaced || joins_names) ? " " : "",
                                 token->word->text);
        }
        *RP_PUSH(translation->arena, texts) = text;
    }
    return rp_join(translation->arena, texts, ", ");
}

static rp_listed_kernel describe(const rp_translation *translation, const rp_head *head)
{
    rp_arena *arena = translation->arena;
    const rp_token *token = rp_token_at(translation, head->name);
    const char *name = rp_qualified_name(arena, head->declaration, token->word->text);
    const char *template =
        head->template_parameters.count
            ? rp_format(arena, "<%s>", spell_parameters(translation, head->template_parameters))
            : "";
    return (rp_listed_kernel){name,
                              rp_format(arena, "%s%s(%s)", name, template,
                                        spell_parameters(translation, head->parameters)),
                              rp_format(arena, "%s:%u", token->file, token->line), *head};
}

/* Puts the template arguments of the name after the source's tokens, where they can be read alike.
 */
static rp_span append_arguments(rp_translation *translation, size_t open)
{
    rp_tokens roots = translation->roots, *tokens = &translation->tokens;
    RP_LIST(uint32_t) brackets = {0};
    rp_span span = {tokens->count + 1, tokens->count + roots.count - open - 1};
    for (size_t i = open; i < roots.count; i++) {
        uint32_t at = (uint32_t)tokens->count;
        rp_token *token = RP_PUSH(translation->arena, *tokens);
        *token = roots.items[i];
        token->partner = at;
        if (rp_opens(token)) *RP_PUSH(translation->arena, brackets) = at;
        if (rp_is_any(token, ") ]") && brackets.count)
            tokens->items[brackets.items[--brackets.count]].partner = at;
    }
    return open < roots.count ? span : (rp_span){0};
}

static void choose_by_name(rp_kernel_list *list)
{
    rp_translation *translation = list->translation;
    const char *name = "";
    size_t open = 0;
    for (; open < translation->roots.count && !rp_is(&translation->roots.items[open], "<"); open++)
        name =
            rp_format(translation->arena, "%s%s", name, translation->roots.items[open].word->text);
    list->template_arguments = append_arguments(translation, open);
    /* Its namespaces may be left out. */
    for (int is_exact = 1; is_exact >= 0; is_exact--)
        RP_EACH (kernel, list->kernels)
            if (!list->chosen &&
                (is_exact
                     ? rp_same_text(kernel->name, name)
                     : rp_ends_with(kernel->name, rp_format(translation->arena, "::%s", name))))
                list->chosen = kernel;
}

static bool takes_pointer(const rp_translation *translation, const rp_head *head)
{
    for (size_t at = head->open; at < head->declaration->head_end; at++)
        if (rp_is(rp_token_at(translation, at), "*")) return true;
    return false;
}

static void choose_first(rp_kernel_list *list)
{
    const char *own = list->translation->unit->module->files.items[0].name;
    int best = -1;
    RP_EACH (kernel, list->kernels) {
        int merit = 2 * rp_same_text(rp_token_at(list->translation, kernel->head.name)->file, own) +
                    takes_pointer(list->translation, &kernel->head);
        if (merit > best) list->chosen = kernel;
        best = RP_MAX(best, merit);
    }
}

rp_error *rp_list_kernels(rp_arena *arena, const char *path, const rp_option_reader *options,
                          const char *name, rp_kernel_list *out_list)
{
    rp_kernel_list list = {0};
    rp_error *error = read_source(arena, path, options, name, &list.translation);
    if (error) error->code = RP_INVALID;
    RP_TRY(error);
    rp_heads heads = rp_find_kernel_heads(list.translation);
    RP_EACH (head, heads)
        if (head->declaration->has_body && !head->is_specialisation)
            *RP_PUSH(arena, list.kernels) = describe(list.translation, head);
    rp_strings missing = list.translation->missing_headers;
    if (!list.kernels.count)
        return rp_fail(RP_INVALID,
                       "%s defines no __global__ function; if one is under an #if, give -D%s%s",
                       path, missing.count ? ", or -I for the headers that were not found: " : "",
                       rp_join(arena, missing, ", "));
    if (name)
        choose_by_name(&list);
    else
        choose_first(&list);
    *out_list = list;
    return NULL;
}

rp_error *rp_first_program(rp_arena *arena, const rp_kernel_list *list, const char *source,
                           rp_strings options, const char **out_text)
{
    const rp_head *head = &list->chosen->head;
    if (!head->template_parameters.count && !rp_span_is_empty(list->template_arguments))
        return rp_fail(RP_INVALID, "%s is no template", list->chosen->name);
    rp_instance instance = rp_choose_instance(list->translation, head, list->template_arguments);
    if (instance.unknown)
        return rp_fail(RP_INVALID,
                       "only you can say what class %s is; give --kernel '%s<...>' with the "
                       "template's arguments",
                       instance.unknown, list->chosen->name);
    rp_sketch sketch = rp_sketch_of(arena, &instance);
    rp_text_builder builder;
    rp_error *error = rp_sketch_print(rp_text_begin(&builder), &sketch, source, options);
    *out_text = rp_text_end(arena, &builder);
    return error;
}
