/* What a name means, and the types that declarations spell. */
#include "workflow/init/walk.h"

#define SPECIFIERS                                                                                 \
    "const volatile static constexpr extern register typename struct class enum union inline "     \
    "mutable typedef __restrict* restrict __shared__ __device__ __constant__ __managed__ "         \
    "__grid_constant__"
#define ATTRIBUTES "__attribute__ __align__ alignas __builtin_align__"
#define INTEGER_WORDS "unsigned signed long short char int"

enum { MOST_DEPTH = 8 };
static const rp_c_type OTHER = {.kind = RP_C_OTHER};

rp_names *rp_index_globals(const rp_translation *translation)
{
    rp_names *globals = rp_names_new(translation->arena);
    RP_EACH (each, translation->declarations) {
        if ((*each)->parent || (*each)->kind >= RP_USES_NAMESPACE) continue;
        RP_EACH (name, (*each)->names) {
            rp_declarations *all = rp_names_find(globals, (*name)->text);
            if (!all) all = RP_NEW(translation->arena, rp_declarations, 1);
            rp_names_set(globals, (*name)->text, all);
            *RP_PUSH(translation->arena, *all) = *each;
        }
    }
    return globals;
}

const char *rp_template_parameter_name(const rp_walk *walk, const rp_head_parameter *parameter)
{
    rp_span span = parameter->declarator;
    const rp_token *last = RP_TOKEN(span.end - 1);
    bool is_named = span.end > span.begin + 1 && last->kind == RP_TOKEN_NAME &&
                    !rp_is(last - 1, "::") && !rp_is_any(last, INTEGER_WORDS);
    return is_named ? last->word->text : NULL;
}

rp_value rp_read_type_or_value(rp_walk *walk, rp_span span)
{
    rp_span rest = span;
    if (rp_starts_type(walk, span)) {
        const rp_c_type *type = rp_read_specifiers(walk, &rest);
        rp_read_declarator(walk, &rest, &type);
        if (rp_span_is_empty(rest)) return (rp_value){type, .is_type = true};
    }
    return rp_load(walk, walk->evaluate(walk, span));
}

bool rp_enter(rp_walk *walk, const rp_declaration *callee, rp_span arguments, rp_caller *out_caller)
{
    if (walk->depth >= MOST_DEPTH || !walk->steps_left) return false;
    walk->steps_left--;
    walk->depth++;
    rp_spans spans = rp_split_list(walk->translation, arguments);
    rp_value *given = RP_NEW(walk->algebra.arena, rp_value, spans.count);
    for (size_t i = 0; i < spans.count; i++)
        given[i] = rp_read_type_or_value(walk, spans.items[i]);
    *out_caller = (rp_caller){walk->frame, walk->scope.count};
    walk->frame = walk->scope.count;
    rp_head_parameters parameters = rp_template_parameters(walk->translation, callee);
    for (size_t i = 0; i < parameters.count; i++) {
        const rp_head_parameter *parameter = &parameters.items[i];
        rp_value value = i < spans.count ? given[i] : rp_read_type_or_value(walk, parameter->value);
        if (!value.is_type && rp_is_any(RP_TOKEN(parameter->declarator.begin), "typename class"))
            value = (rp_value){&OTHER, .is_type = true};
        rp_bind(walk, &walk->scope, rp_template_parameter_name(walk, parameter), value);
    }
    return true;
}

void rp_leave(rp_walk *walk, rp_caller caller)
{
    walk->frame = caller.frame;
    walk->scope.count = caller.count;
    walk->depth--;
}

static bool is_enumeration(const rp_walk *walk, const rp_declaration *it)
{
    return rp_find_in_span(walk->translation, (rp_span){it->begin, it->head_end}, "enum") <
           it->head_end;
}

static rp_value read_enumeration(rp_walk *walk, const rp_declaration *it, const char *name)
{
    rp_span head = {it->begin, it->head_end};
    head.begin = rp_find_in_span(walk->translation, head, ":") + 1;
    rp_c_type type =
        rp_span_is_empty(head) ? *rp_built_in_type(walk, "int") : *rp_read_specifiers(walk, &head);
    rp_spans items = rp_split_list(walk->translation,
                                   (rp_span){it->head_end + 1, RP_TOKEN(it->head_end)->partner});
    rp_value value = {.number = rp_constant(&walk->algebra, -1)};
    RP_EACH (item, items) {
        value.number = item->end > item->begin + 2
                           ? walk->evaluate(walk, (rp_span){item->begin + 2, item->end}).number
                           : rp_plus(&walk->algebra, value.number, 1);
        const char *own = RP_TOKEN(item->begin)->word->text;
        if (rp_same_text(own, name)) return value;
        rp_bind(walk, &walk->scope, own, value);
        rp_bind(walk, &type.members, own, value)->is_static = true;
    }
    type.is_enumeration = true;
    type.spelling = items.count ? RP_TOKEN(items.items->begin)->word->text : NULL;
    return (rp_value){rp_copy(walk->algebra.arena, &type, sizeof type), .is_type = true};
}

static rp_value read_struct(rp_walk *walk, const rp_declaration *it)
{
    rp_span bases = {rp_after_template_head(walk->translation, it), it->head_end};
    if (rp_find_in_span(walk->translation, bases, "union") < bases.end)
        return (rp_value){&OTHER, .is_type = true};
    rp_bindings members = {0};
    bases.begin = rp_find_in_span(walk->translation, bases, ":") + 1;
    bases.begin += rp_is_any(RP_TOKEN(bases.begin), "public private protected");
    if (!rp_span_is_empty(bases)) {
        const rp_c_type *base = rp_read_specifiers(walk, &bases);
        if (base->kind != RP_C_STRUCT) return (rp_value){&OTHER, .is_type = true};
        RP_EXTEND(walk->algebra.arena, members, base->members);
    }
    size_t first = walk->scope.count;
    RP_EACH (member, it->members)
        if ((*member)->kind == RP_DECLARES_VARIABLE || (*member)->kind == RP_DECLARES_ALIAS)
            walk->follow(walk, (rp_span){(*member)->begin, (*member)->end});
    for (size_t i = first; i < walk->scope.count; i++)
        *RP_PUSH(walk->algebra.arena, members) = walk->scope.items[i];
    return (rp_value){rp_struct_of(walk, members), .is_type = true};
}

/* A program gives such a variable its contents, with `symbols`. */
static rp_value as_device_variable(rp_walk *walk, const rp_declaration *it, const char *name,
                                   rp_value value)
{
    rp_span all = {it->begin, it->end};
    if (!value.type || !value.type->size || rp_number_type(value.type) == RP_BYTES || it->space ||
        it->is_template || rp_find_in_span(walk->translation, all, "= { (") < all.end ||
        rp_find_in_span(walk->translation, all, "__device__ __constant__ __managed__") == all.end)
        return value;
    rp_memory *memory = RP_NEW(walk->algebra.arena, rp_memory, 1);
    *memory = (rp_memory){name, value.type, .own_size = value.type->size,
                          .extent = rp_constant(&walk->algebra, (int64_t)value.type->size)};
    *RP_PUSH(walk->algebra.arena, walk->variables) = memory;
    return (rp_value){value.type, .number = rp_constant(&walk->algebra, 0), .memory = memory,
                      .is_element = value.type->kind != RP_C_ARRAY};
}

static rp_value read_declaration(rp_walk *walk, const rp_declaration *it, const char *name)
{
    if (it->kind == RP_DECLARES_TYPE)
        return is_enumeration(walk, it) ? read_enumeration(walk, it, name) : read_struct(walk, it);
    walk->follow(walk, (rp_span){rp_after_template_head(walk->translation, it), it->end});
    const rp_binding *found = rp_find_binding(walk->scope, walk->frame, name);
    if (!found) return (rp_value){0};
    return found->value.is_type ? found->value : as_device_variable(walk, it, name, found->value);
}

static bool are_equal(rp_value a, rp_value b)
{
    int64_t x, y;
    if (!a.is_type || !b.is_type)
        return rp_is_constant(a.number, &x) && rp_is_constant(b.number, &y) && x == y;
    return a.type->spelling && a.type->kind == b.type->kind && a.type->number == b.type->number &&
           a.type->size == b.type->size;
}

rp_span rp_specialised_for(const rp_walk *walk, const rp_declaration *it)
{
    if (it->kind != RP_DECLARES_TYPE || !it->head_end || !it->is_template ||
        !rp_is(RP_TOKEN(it->begin + 2), ">"))
        return (rp_span){0};
    size_t open = rp_find_in_span(walk->translation, (rp_span){it->begin + 2, it->head_end}, "<");
    return (rp_span){open + 1, rp_skip_angles(walk->translation, open, it->head_end) - 1};
}

/* A class's definition or its explicit specialisation for these arguments; else the first. */
static const rp_declaration *choose_declaration(rp_walk *walk, const rp_word *word,
                                                rp_span arguments)
{
    const rp_declarations *all = rp_names_find(walk->globals, word->text);
    const rp_declaration *found = NULL;
    rp_spans given = rp_split_list(walk->translation, arguments);
    for (size_t i = 0; all && i < all->count && walk->steps_left; i++) {
        const rp_declaration *it = all->items[i];
        rp_spans own = rp_split_list(walk->translation, rp_specialised_for(walk, it));
        bool fits = own.count && own.count == given.count && walk->depth < MOST_DEPTH;
        walk->depth++;
        for (size_t at = 0; fits && at < own.count; at++)
            fits = are_equal(rp_read_type_or_value(walk, own.items[at]),
                             rp_read_type_or_value(walk, given.items[at]));
        walk->depth--;
        if (fits) return it;
        if (!found && !own.count && (it->kind != RP_DECLARES_TYPE || it->head_end)) found = it;
    }
    return found;
}

rp_value rp_look_up(rp_walk *walk, const rp_word *word, rp_span arguments)
{
    const rp_value *known = rp_names_find(walk->known_globals, word->text);
    if (known) return *known;
    const rp_c_type *built_in = rp_built_in_type(walk, word->text);
    rp_value value = {.function = word, .arguments = arguments};
    const rp_declaration *it = choose_declaration(walk, word, arguments);
    rp_caller caller;
    if (it && it->kind != RP_DECLARES_FUNCTION && rp_enter(walk, it, arguments, &caller)) {
        /* A struct may point to itself. */
        if (!it->is_template)
            rp_names_set(walk->known_globals, word->text, RP_NEW(walk->algebra.arena, rp_value, 1));
        value = read_declaration(walk, it, word->text);
        rp_leave(walk, caller);
    }
    if (built_in && (!it || (value.is_type && !value.type->size)))
        value = (rp_value){built_in, .is_type = true};
    if (!value.function && rp_span_is_empty(arguments))
        rp_names_set(walk->known_globals, word->text,
                     rp_copy(walk->algebra.arena, &value, sizeof value));
    return value;
}

/* CUB's classes are for a block of one size. */
static void note_collective(rp_walk *walk, const rp_word *word, rp_span arguments)
{
    if (!rp_is_listed(word->text, "BlockReduce BlockScan BlockLoad BlockStore BlockRadixSort "
                                  "block_reduce block_scan block_load block_store"))
        return;
    rp_spans spans = rp_split_list(walk->translation, arguments);
    if (spans.count > 1 && !word->for_device)
        rp_is_constant(walk->evaluate(walk, spans.items[1]).number, &walk->axes->tile);
}

rp_value rp_read_name(rp_walk *walk, rp_span *span)
{
    rp_value value = {0};
    walk->steps_left -= walk->steps_left > 0;
    for (bool is_first = true;; is_first = false) {
        span->begin += rp_is(RP_TOKEN(span->begin), "::");
        span->begin += rp_is(RP_TOKEN(span->begin), "template");
        const rp_word *word = RP_TOKEN(span->begin++)->word;
        rp_binding *found = value.is_type ? rp_find_binding(value.type->members, 0, word->text)
                            : is_first    ? rp_find_binding(walk->scope, walk->frame, word->text)
                                          : NULL;
        if (!found && is_first) found = rp_find_binding(walk->built_in, 0, word->text);
        rp_span arguments = {0};
        if (!found && span->begin < span->end && rp_is(RP_TOKEN(span->begin), "<")) {
            size_t after = rp_step_over(walk->translation, span->begin, span->end);
            if (after > span->begin + 1) arguments = (rp_span){span->begin + 1, after - 1};
            if (after > span->begin + 1) span->begin = after;
            note_collective(walk, word, arguments);
        }
        bool is_member = value.is_type;
        value = found       ? found->value
                : is_member ? (rp_value){0}
                            : rp_look_up(walk, word, arguments);
        value.variable = is_member ? NULL : found;
        if (span->begin + 1 >= span->end || !rp_is(RP_TOKEN(span->begin), "::")) return value;
    }
}

/* It is at "unsigned long int" or the like. */
static const rp_c_type *read_integer_words(rp_walk *walk, rp_span *span)
{
    const char *width = "int", *sign = "";
    rp_strings words = {0};
    for (; span->begin < span->end && rp_is_any(RP_TOKEN(span->begin), INTEGER_WORDS);
         span->begin++) {
        const char *word = *RP_PUSH(walk->algebra.arena, words) = RP_TOKEN(span->begin)->word->text;
        if (rp_is_listed(word, "long short char")) width = word;
        if (rp_same_text(word, "unsigned")) sign = "u";
    }
    rp_c_type type = *rp_built_in_type(walk, rp_format(walk->algebra.arena, "%s%s", sign, width));
    type.spelling = rp_join(walk->algebra.arena, words, " ");
    return rp_copy(walk->algebra.arena, &type, sizeof type);
}

/* False if there is none here. */
static bool skip_specifier(const rp_walk *walk, rp_span *span)
{
    const rp_token *token = RP_TOKEN(span->begin);
    if (rp_span_is_empty(*span)) return false;
    if (rp_is_any(token, ATTRIBUTES) && rp_is(RP_TOKEN(span->begin + 1), "("))
        span->begin = token[1].partner + 1;
    else if (rp_is(token, "[") && rp_is(token + 1, "["))
        span->begin = token->partner + 1;
    else if (rp_is_any(token, SPECIFIERS))
        span->begin++;
    else
        return false;
    return true;
}

const rp_c_type *rp_read_specifiers(rp_walk *walk, rp_span *span)
{
    const rp_c_type *type = NULL;
    bool is_const = false;
    while (!rp_span_is_empty(*span)) {
        const rp_token *token = RP_TOKEN(span->begin);
        is_const |= rp_is(token, "const");
        if (skip_specifier(walk, span)) continue;
        if (type || (token->kind != RP_TOKEN_NAME && !rp_is(token, "::"))) break;
        if (rp_is_any(token, INTEGER_WORDS)) {
            type = read_integer_words(walk, span);
        } else if (rp_is(token, "decltype") && rp_is(RP_TOKEN(span->begin + 1), "(")) {
            span->begin = token[1].partner + 1;
            type = &OTHER;
        } else {
            rp_value named = rp_read_name(walk, span);
            type = named.is_type ? named.type : &OTHER;
        }
    }
    rp_c_type qualified = type ? *type : OTHER;
    qualified.is_const |= is_const;
    return rp_copy(walk->algebra.arena, &qualified, sizeof qualified);
}

static const rp_c_type *read_lengths(rp_walk *walk, rp_span *span, const rp_c_type *element,
                                     size_t depth)
{
    if (rp_span_is_empty(*span) || !rp_is(RP_TOKEN(span->begin), "[") || depth == MOST_DEPTH)
        return element;
    rp_span inside = {span->begin + 1, RP_TOKEN(span->begin)->partner};
    int64_t length = 0;
    rp_is_constant(walk->evaluate(walk, inside).number, &length);
    span->begin = inside.end + 1;
    return rp_array_of(walk, read_lengths(walk, span, element, depth + 1),
                       (size_t)RP_MAX(length, 0));
}

const char *rp_read_declarator(rp_walk *walk, rp_span *span, const rp_c_type **type)
{
    while (!rp_span_is_empty(*span)) {
        const rp_token *token = RP_TOKEN(span->begin);
        if (skip_specifier(walk, span)) continue;
        /* A list of patterns cannot name the star. */
        if (!rp_is(token, "*") && !rp_is_any(token, "& && ...")) break;
        if (rp_is(token, "*")) *type = rp_pointer_to(walk, *type);
        span->begin++;
    }
    const char *name = NULL;
    if (!rp_span_is_empty(*span) && RP_TOKEN(span->begin)->kind == RP_TOKEN_NAME)
        name = RP_TOKEN(span->begin++)->word->text;
    *type = read_lengths(walk, span, *type, 0);
    while (skip_specifier(walk, span)) {
    }
    return name;
}

bool rp_starts_type(rp_walk *walk, rp_span span)
{
    const rp_token *first = RP_TOKEN(span.begin);
    if (rp_span_is_empty(span) || (first->kind != RP_TOKEN_NAME && !rp_is(first, "::")))
        return false;
    if (rp_is_any(first, SPECIFIERS " " INTEGER_WORDS " " ATTRIBUTES " auto void decltype"))
        return true;
    rp_value named = rp_read_name(walk, &span);
    if (named.is_type) return true;
    /* A type that is not known is followed by a name, or by a star and nothing. */
    const rp_token *next = RP_TOKEN(span.begin);
    if (named.variable || named.number.known || rp_span_is_empty(span)) return false;
    return next->kind == RP_TOKEN_NAME ||
           (rp_is(next, "*") &&
            (span.begin + 1 == span.end || rp_is(RP_TOKEN(span.begin + 2), "=")));
}

rp_value rp_convert(rp_walk *walk, rp_value value, const rp_c_type *type)
{
    value = rp_load(walk, value);
    value.variable = NULL;
    if (type->kind == RP_C_OTHER) return value;
    if (type->kind == RP_C_POINTER && value.memory && !value.memory->element->size)
        value.memory->element = type->element;
    if (type->kind == RP_C_NUMBER && rp_type_is_float(type->number))
        value.number = (rp_polynomial){0};
    value.type = type;
    return value;
}
