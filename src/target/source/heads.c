#include "target/source/heads.h"

#define AT(index) rp_token_at(translation, index)

size_t rp_step_over(const rp_translation *translation, size_t at, size_t end)
{
    bool may_be_template = AT(at - 1)->kind == RP_TOKEN_NAME && !AT(at - 1)->word->is_value;
    return RP_MAX(rp_skip_token(translation, at),
                  may_be_template ? rp_skip_angles(translation, at, end) : at);
}

rp_spans rp_split_list(const rp_translation *translation, rp_span list)
{
    rp_spans items = {0};
    for (size_t at = list.begin; at < list.end; at++) {
        size_t first = at;
        while (at < list.end && !rp_is(AT(at), ","))
            at = rp_step_over(translation, at, list.end);
        *RP_PUSH(translation->arena, items) = (rp_span){first, RP_MIN(at, list.end)};
    }
    return items;
}

size_t rp_find_in_span(const rp_translation *translation, rp_span span, const char *texts)
{
    while (span.begin < span.end && !rp_is_any(AT(span.begin), texts))
        span.begin++;
    return RP_MIN(span.begin, span.end);
}

static rp_head_parameters read_parameters(const rp_translation *translation, rp_span list)
{
    rp_head_parameters parameters = {0};
    if (list.end == list.begin + 1 && rp_is(AT(list.begin), "void")) return parameters;
    rp_spans items = rp_split_list(translation, list);
    RP_EACH (item, items) {
        size_t equals = item->begin;
        while (equals < item->end && !rp_is(AT(equals), "="))
            equals = rp_step_over(translation, equals, item->end);
        *RP_PUSH(translation->arena, parameters) =
            (rp_head_parameter){{item->begin, equals}, {equals + 1, item->end}};
    }
    return parameters;
}

static rp_span find_bounds(const rp_translation *translation, rp_span head)
{
    size_t at = rp_find_in_span(translation, head,
                                "__launch_bounds__ launch_bounds amdgpu_flat_work_group_size");
    if (at == head.end || !rp_is(AT(at + 1), "(")) return (rp_span){0};
    rp_spans arguments = rp_split_list(translation, (rp_span){at + 2, AT(at + 1)->partner});
    /* AMD's own attribute has the least first. */
    size_t most = rp_is(AT(at), "amdgpu_flat_work_group_size");
    return most < arguments.count ? arguments.items[most] : (rp_span){0};
}

size_t rp_after_template_head(const rp_translation *translation, const rp_declaration *declaration)
{
    size_t at = declaration->begin;
    return rp_is(AT(at), "template") ? rp_step_over(translation, at + 1, declaration->end) : at;
}

rp_head_parameters rp_template_parameters(const rp_translation *translation,
                                          const rp_declaration *declaration)
{
    size_t after = rp_after_template_head(translation, declaration);
    return read_parameters(translation, (rp_span){declaration->begin + 2, after - (after > 0)});
}

bool rp_read_head(const rp_translation *translation, const rp_declaration *function,
                  rp_head *out_head)
{
    if (function->kind != RP_DECLARES_FUNCTION || !function->names.count) return false;
    size_t close = function->head_end - 1, at = rp_after_template_head(translation, function);
    rp_head head = {function, rp_template_parameters(translation, function),
                    .open = AT(close)->partner, .body = function->end - 1,
                    .is_specialisation = at == function->begin + 3};
    for (; at < head.open; at = rp_step_over(translation, at, head.open))
        if (AT(at)->word == function->names.items[0]) head.name = at;
    if (function->has_body) head.body = AT(head.body)->partner;
    head.parameters = read_parameters(translation, (rp_span){head.open + 1, close});
    head.bounds = find_bounds(translation, (rp_span){function->begin, head.open});
    if (rp_span_is_empty(head.bounds))
        head.bounds = find_bounds(translation, (rp_span){close, head.body});
    *out_head = head;
    return head.name > function->begin && head.body > close && head.body < function->end;
}

rp_heads rp_find_kernel_heads(const rp_translation *translation)
{
    rp_heads heads = {0};
    RP_EACH (each, translation->declarations) {
        rp_head head;
        if (rp_is_kernel(translation, *each) && rp_read_head(translation, *each, &head) &&
            rp_find_in_span(translation, (rp_span){(*each)->begin, head.name}, "friend") ==
                head.name)
            *RP_PUSH(translation->arena, heads) = head;
    }
    return heads;
}

static bool is_reached(const rp_declaration *declaration, const rp_names *names)
{
    /* A class brings its members with it, and an operator is called without its name. */
    if (declaration->parent || declaration->host_only || declaration->kind == RP_REPEATS)
        return false;
    if (declaration->implicit) return declaration->kept;
    RP_EACH (name, declaration->names)
        if (rp_names_find(names, (*name)->text)) return true;
    return false;
}

rp_reached rp_reach(const rp_translation *translation, const rp_word *name)
{
    rp_arena *arena = translation->arena;
    rp_reached reached = {.names = rp_names_new(arena)};
    bool *seen = RP_NEW(arena, bool, translation->declarations.count);
    rp_names_set(reached.names, name->text, name);
    for (size_t before = SIZE_MAX; before != reached.declarations.count;) {
        before = reached.declarations.count;
        /* Most of what a declaration names comes before it. */
        for (size_t i = translation->declarations.count; i-- > 0;) {
            const rp_declaration *it = translation->declarations.items[i];
            if (seen[i] || !is_reached(it, reached.names)) continue;
            seen[i] = true;
            *RP_PUSH(arena, reached.declarations) = it;
            for (size_t at = it->begin; at < it->end; at++)
                if (AT(at)->kind == RP_TOKEN_NAME)
                    rp_names_set(reached.names, AT(at)->word->text, AT(at)->word);
        }
    }
    return reached;
}
