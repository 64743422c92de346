/* Calls: of the source's own functions, which are followed, and of the language's. */
#include "workflow/init/walk.h"

typedef RP_LIST(rp_value) values;

static values evaluate_all(rp_walk *walk, rp_span arguments)
{
    values all = {0};
    rp_spans spans = rp_split_list(walk->translation, arguments);
    RP_EACH (span, spans) {
        rp_value value = walk->evaluate(walk, *span);
        *RP_PUSH(walk->algebra.arena, all) = value;
    }
    return all;
}

rp_value rp_construct(rp_walk *walk, const rp_c_type *type, rp_span arguments)
{
    values given = evaluate_all(walk, arguments);
    RP_EACH (value, given)
        *value = rp_load(walk, *value);
    if (given.count == 1 && (type->kind != RP_C_VECTOR || given.items->members.count))
        return rp_convert(walk, *given.items, type);
    rp_value made = {.type = type};
    /* What a dim3 is not given is 1. */
    for (size_t i = 0; type->kind == RP_C_VECTOR && i < type->members.count; i++)
        rp_bind(walk, &made.members, type->members.items[i]->name,
                i < given.count ? given.items[i]
                                : (rp_value){.number = rp_constant(&walk->algebra, 1)});
    RP_EACH (value, given)
        rp_use_memory(walk, *value, RP_ESCAPES);
    return made;
}

static bool find_definition(const rp_walk *walk, const rp_word *name, size_t count,
                            rp_head *out_head)
{
    const rp_declarations *all = rp_names_find(walk->globals, name->text);
    for (size_t i = 0; all && i < all->count; i++)
        if (all->items[i]->has_body && all->items[i]->parameter_count >= count &&
            rp_read_head(walk->translation, all->items[i], out_head) &&
            (out_head->parameters.count == count ||
             (out_head->parameters.count > count &&
              !rp_span_is_empty(out_head->parameters.items[count].value))))
            return true;
    return false;
}

static void bind_parameter(rp_walk *walk, const rp_head_parameter *parameter, rp_value value)
{
    rp_span span = parameter->declarator;
    bool is_reference = rp_find_in_span(walk->translation, span, "& &&") < span.end;
    const rp_c_type *type = rp_read_specifiers(walk, &span);
    const char *name = rp_read_declarator(walk, &span, &type);
    if (type->kind == RP_C_ARRAY) type = rp_pointer_to(walk, type->element);
    /* The compiler would deduce a template's parameter from the argument. */
    bool is_deduced = type->kind == RP_C_POINTER && !type->element->size;
    if (is_reference && value.variable) value.variable->was_replaced |= !type->is_const;
    if (!is_deduced && !(is_reference && value.is_element)) value = rp_convert(walk, value, type);
    rp_bind(walk, &walk->scope, name, is_reference ? value : rp_load(walk, value));
}

static rp_value follow_call(rp_walk *walk, const rp_head *head, values given)
{
    for (size_t i = 0; i < head->parameters.count; i++) {
        const rp_head_parameter *parameter = &head->parameters.items[i];
        bind_parameter(walk, parameter,
                       i < given.count ? given.items[i] : walk->evaluate(walk, parameter->value));
    }
    rp_value outer = walk->returned;
    bool outer_returns_reference = walk->returns_reference;
    walk->returned = (rp_value){0};
    walk->returns_reference = rp_is(RP_TOKEN(head->name - 1), "&");
    walk->follow(walk, (rp_span){head->body, head->declaration->end});
    rp_value result = walk->returned;
    walk->returned = outer;
    walk->returns_reference = outer_returns_reference;
    walk->has_left = false;
    return result;
}

static rp_value call_unknown(rp_walk *walk, const char *name, values given)
{
    bool loads = rp_is_listed(name, "__ld* __builtin_nontemporal_load");
    bool updates = rp_is_listed(name, "atomic* *Atomic* __hip_atomic_*");
    rp_value result = {0};
    RP_EACH (value, given) {
        *value = rp_load(walk, *value);
        if (!value->memory || !value->type) continue;
        rp_value element = {value->type->element, .number = value->number, .memory = value->memory,
                            .is_element = true};
        if (loads) result = rp_load(walk, element);
        if (!loads)
            rp_use_memory(walk, *value,
                          updates                       ? RP_UPDATES
                          : rp_is_listed(name, "__st*") ? RP_STORES
                                                        : RP_ESCAPES);
    }
    if (given.count == 1 && rp_is_listed(name, "abs __builtin_assume_aligned")) return *given.items;
    if (given.count > 1 && rp_is_listed(name, "__shfl* rp__shfl*")) {
        size_t moved = rp_ends_with(name, "_sync");
        result.number = rp_up_to(&walk->algebra, given.items[moved].number);
    }
    if (given.count != 2) return result;
    rp_polynomial a = given.items[0].number, b = given.items[1].number;
    if (rp_is_listed(name, "__mul24 __umul24")) result.number = rp_product(&walk->algebra, a, b);
    if (rp_is_listed(name, "max umax") && a.known && b.known) result.number = rp_greater(a, b);
    if (rp_is_listed(name, "min umin")) {
        result.number = rp_lesser(a, b);
        /* On the host, min(n, 1024) is no constant. */
        if (!rp_is_fixed(a) || !rp_is_fixed(b))
            result.number = rp_up_to(&walk->algebra, result.number);
    }
    return result;
}

rp_value rp_call_function(rp_walk *walk, rp_value callee, rp_span arguments)
{
    if (callee.is_type) return rp_construct(walk, callee.type, arguments);
    const char *name = callee.function ? callee.function->text : "";
    const rp_c_type *made =
        rp_starts_with(name, "make_") && name[5] ? rp_built_in_type(walk, name + 5) : NULL;
    if (made) return rp_construct(walk, made, arguments);
    values given = evaluate_all(walk, arguments);
    if (rp_is_listed(name, "*_cast") && given.count == 1) {
        rp_value type = rp_read_type_or_value(walk, callee.arguments);
        bool is_reference = rp_is(RP_TOKEN(callee.arguments.end - 1), "&");
        if (is_reference) given.items->type = type.type;
        if (is_reference) return *given.items;
        if (type.is_type) return rp_convert(walk, *given.items, type.type);
        return given.items->memory ? (rp_value){.memory = given.items->memory} : *given.items;
    }
    /* The members of a cooperative group are kept as values. */
    if (!callee.function && !given.count && !callee.is_element) return callee;
    rp_head head;
    rp_caller caller;
    if (!callee.function || !find_definition(walk, callee.function, given.count, &head) ||
        !rp_enter(walk, head.declaration, callee.arguments, &caller))
        return call_unknown(walk, name, given);
    rp_value result = follow_call(walk, &head, given);
    rp_leave(walk, caller);
    return result;
}
