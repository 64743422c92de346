/* What an access says of the size of a buffer, of the strides in its index, and of the block. */
#include "workflow/init/walk.h"

#include <math.h>
#include <stdlib.h>

static void note_work(rp_walk *walk, const rp_upper_bound *bound)
{
    for (rp_axis *axis = walk->axes; axis < walk->axes + 3; axis++) {
        rp_polynomial step = rp_coefficient(&walk->algebra, bound->value, axis->block);
        if (axis->work.known || !rp_is_fixed(step) || rp_most_value(step) <= 0) continue;
        axis->work = rp_rounded_up(&walk->algebra, rp_plus(&walk->algebra, bound->most, 1));
        axis->per_block = step;
    }
}

void rp_assume(rp_walk *walk, rp_condition condition)
{
    walk->doubts += !condition.is_all;
    RP_EACH (bound, condition.bounds) {
        *RP_PUSH(walk->algebra.arena, walk->bounds) = *bound;
        if (!walk->rehearsals && bound->stand_in && bound->is_work) note_work(walk, bound);
    }
}

/* The offset with the bound's stand-in in place of its value, if that makes it less. */
static rp_polynomial apply_bound(rp_walk *walk, rp_polynomial offset, const rp_upper_bound *bound)
{
    rp_algebra *algebra = &walk->algebra;
    if (!bound->stand_in) return offset;
    rp_polynomial change =
        rp_sum(algebra, rp_of_factor(algebra, bound->stand_in), -1, bound->value);
    rp_polynomial best = offset;
    RP_EACH (term, bound->value.terms) {
        if (term->count != 1 || !rp_term_varies(term) || term->coefficient < 0) continue;
        rp_polynomial times =
            rp_exact_quotient(algebra, rp_coefficient(algebra, offset, term->factors[0]),
                              rp_constant(algebra, term->coefficient));
        if (!times.terms.count) continue;
        rp_polynomial bounded = rp_sum(algebra, offset, 1, rp_product(algebra, times, change));
        /* A term that is left over shows that the offset had only a part of the value. */
        bool is_part = false;
        RP_EACH (left, bounded.terms)
            is_part |= left->coefficient < 0 && rp_term_varies(left);
        if (!is_part && rp_most_value(bounded) <= rp_most_value(best)) best = bounded;
    }
    return best;
}

static rp_polynomial apply_bounds(rp_walk *walk, rp_polynomial offset)
{
    for (size_t i = walk->bounds.count; i-- > 0;)
        offset = apply_bound(walk, offset, &walk->bounds.items[i]);
    return offset;
}

static double step_of(const rp_term *term)
{
    double step = (double)term->coefficient;
    for (size_t i = 0; i < term->count; i++)
        if (term->factors[i]->text) step *= (double)term->factors[i]->value;
    return step;
}

static rp_factor *stride_in(const rp_term *term, rp_polynomial inner)
{
    rp_factor *stride = NULL;
    for (size_t i = 0; i < term->count; i++) {
        rp_factor *factor = term->factors[i];
        if (factor->text && factor->origin && !rp_has_factor(inner, factor) &&
            (!stride || factor->value < stride->value))
            stride = factor;
    }
    return stride;
}

/* Of two strides that are equal, the later parameter is taken for the inner one. */
static int by_step(const void *left, const void *right)
{
    const rp_term *a = left, *b = right;
    const rp_factor *of_a = stride_in(a, (rp_polynomial){0}),
                    *of_b = stride_in(b, (rp_polynomial){0});
    if (!of_a || !of_b) return !of_b - !of_a;
    if (step_of(a) != step_of(b)) return step_of(a) < step_of(b) ? -1 : 1;
    return (of_a->rank < of_b->rank) - (of_a->rank > of_b->rank);
}

static bool is_in_plain_sizes(rp_polynomial a)
{
    RP_EACH (term, a.terms)
        for (size_t i = 0; i < term->count; i++) {
            const rp_size_parameter *size = term->factors[i]->origin;
            if (!size || size->is_raised) return false;
        }
    return a.known;
}

/* In row * stride + column, the stride must be more than any column, or rows would overlap. */
static void note_strides(rp_walk *walk, rp_polynomial offset, size_t size)
{
    rp_algebra *algebra = &walk->algebra;
    if (offset.terms.count < 2) return;
    RP_UNSHARE(algebra->arena, offset.terms);
    qsort(offset.terms.items, offset.terms.count, sizeof(rp_term), by_step);
    rp_polynomial inner = rp_constant(algebra, (int64_t)size);
    RP_EACH (term, offset.terms) {
        if (term->coefficient < 0 || (!rp_term_varies(term) && term->count)) continue;
        rp_factor *stride = stride_in(term, inner);
        if (stride && stride->value > 0 && inner.known) {
            rp_size_parameter *parameter = stride->origin;
            double unit = step_of(term) / (double)stride->value;
            double needed = fmin(ceil(rp_most_value(inner) / unit), INT32_MAX);
            rp_polynomial exact =
                rp_exact_quotient(algebra, inner, rp_constant(algebra, term->coefficient));
            if (needed > (double)stride->value)
                parameter->needed = RP_MAX(parameter->needed, (int64_t)needed);
            if (rp_most_value(exact) == (double)stride->value && is_in_plain_sizes(exact))
                parameter->equal = exact;
        }
        inner = rp_sum(algebra, inner, 1, rp_most(algebra, rp_of_term(algebra, *term)));
    }
}

static void note_indices(rp_polynomial offset, const rp_memory *indexed, bool stores)
{
    RP_EACH (term, offset.terms)
        for (size_t i = 0; i < term->count; i++) {
            rp_memory *source = term->factors[i]->text ? NULL : term->factors[i]->origin;
            if (!source) continue;
            source->indexes = true;
            source->scatters |= stores && !indexed->own_size;
            int64_t fitting = (int64_t)indexed->own_size / term->coefficient;
            if (fitting > 0 && (!source->most_values || fitting < source->most_values))
                source->most_values = fitting;
        }
}

static void note_block(rp_walk *walk, rp_polynomial offset, size_t size, const rp_memory *array)
{
    bool overruns = rp_most_value(offset) + (double)size > (double)array->own_size;
    for (rp_axis *axis = walk->axes; axis < walk->axes + 3; axis++)
        axis->overruns |= overruns && rp_has_factor(offset, axis->thread);
}

void rp_use_memory(rp_walk *walk, rp_value place, rp_memory_use use)
{
    rp_memory *memory = place.memory;
    if (!memory || walk->rehearsals) return;
    rp_algebra *algebra = &walk->algebra;
    const rp_c_type *type = place.is_element || !place.type ? place.type : place.type->element;
    size_t size = type ? type->size : 0;
    rp_polynomial offset = apply_bounds(walk, place.number);
    note_indices(place.number, memory, use == RP_STORES);
    memory->is_read |= use == RP_LOADS || use == RP_ESCAPES;
    memory->is_written |= use == RP_STORES || use == RP_ESCAPES;
    memory->is_updated |= use == RP_UPDATES;
    if (memory->own_size) {
        note_block(walk, offset, size, memory);
        return;
    }
    rp_polynomial extent = rp_plus(algebra, rp_most(algebra, offset), (int64_t)size);
    memory->is_lost |= !extent.known || !size || use == RP_ESCAPES;
    if (!extent.known || !size) return;
    note_strides(walk, offset, size);
    double reached = rp_most_value(extent), before = rp_most_value(memory->extent);
    rp_polynomial index = rp_exact_quotient(algebra, offset, rp_constant(algebra, (int64_t)size));
    if (reached > before) memory->is_filled = false;
    if (!(reached < before))
        memory->is_filled |= use == RP_STORES && !walk->doubts && rp_takes_every_value(index);
    memory->extent = rp_greater(memory->extent, extent);
}

rp_value rp_load(rp_walk *walk, rp_value value)
{
    if (!value.is_element) return value;
    rp_use_memory(walk, value, RP_LOADS);
    rp_value loaded = {.type = value.type};
    if (!value.memory || !value.memory->values.known) return loaded;
    rp_factor factor = {.most = rp_plus(&walk->algebra, value.memory->values, -1),
                        .origin = value.memory};
    loaded.number = rp_of_factor(&walk->algebra, rp_new_factor(&walk->algebra, factor));
    return loaded;
}
