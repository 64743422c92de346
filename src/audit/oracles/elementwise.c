/* Operators on each element, with broadcasting; also on each tensor of a list, as optimisers do. */
#include "audit/oracles/elementwise.h"

#include "audit/oracles/formulas.h"
#include "audit/oracles/oracles.h"

#include <stdlib.h>

static const char EACH_TENSOR[] = "_foreach_";

typedef struct {
    const rp_formula *formula;
    rp_strided operands[RP_MOST_OPERANDS], result;
    size_t count;
    rp_type common; /* the float that the operands become first; RP_BYTES if there is none */
    double unit;
    bool is_argument[RP_MOST_OPERANDS]; /* a kernel may take such a number as f32 */
} elementwise;

static void visit(const void *plan, uint64_t index, rp_exam_tally *tally)
{
    const elementwise *self = plan;
    rp_estimate operands[RP_MOST_OPERANDS] = {0};
    bool all_finite = true;
    for (size_t i = 0; i < self->count; i++) {
        rp_estimate given = rp_given(&self->operands[i], index);
        double value = given.value, error = 0;
        /* A conversion may go through f32. */
        rp_type through = self->formula->manner == RP_ONLY_CONVERTED && self->common != RP_F64 &&
                                  self->common != RP_BYTES
                              ? RP_F32
                              : self->common;
        if (through != RP_BYTES && through != self->operands[i].type && isfinite(value))
            error = fabs(rp_float_decode(through, rp_float_encode(through, value)) - value);
        if (isinf(error) && self->is_argument[i] && self->result.type != RP_BOOL)
            error = fabs((float)value - value);
        operands[i] = (rp_estimate){value, given.error + error, self->unit};
        all_finite &= isfinite(value);
    }
    rp_estimate expected = self->formula->apply(operands, self->common);
    if (!all_finite && !isfinite(expected.value)) expected.error = 0;
    rp_expect(tally, &self->result, index, expected);
}

/* A single integer takes the type of the tensors beside it, even if it does not fit. */
static bool may_wrap(const elementwise *self)
{
    const rp_strided *end = self->operands + self->count;
    for (const rp_strided *one = self->operands; one < end; one++) {
        if (one->rank || !rp_strided_is_real(one) || rp_type_is_float(one->type)) continue;
        for (const rp_strided *other = self->operands; other < end; other++)
            if (other->type > RP_BOOL && !rp_type_is_float(other->type) &&
                other->type != one->type && !rp_integer_fits(other->type, rp_strided_at(one, 0)))
                return true;
    }
    return false;
}

static bool add(rp_exam *exam, elementwise self)
{
    const rp_strided whole = self.result;
    if (!rp_strided_is_real(&whole) || whole.type == RP_F8E4M3 || whole.type == RP_F8E5M2 ||
        (!rp_type_is_float(whole.type) && may_wrap(&self)))
        return false;
    self.common = rp_type_is_float(whole.type) ? whole.type : RP_BYTES;
    bool is_wide = whole.type == RP_F64;
    for (rp_strided *it = self.operands; it < self.operands + self.count; it++) {
        if (!rp_strided_is_real(it) || !rp_strided_broadcast(it, &whole) ||
            (self.formula->manner == RP_ONLY_OF_BOOL && it->type != RP_BOOL))
            return false;
        *it = rp_strided_merged(it);
        /* A comparison's operands meet in the narrowest float among them. */
        if (whole.type == RP_BOOL && self.formula->manner != RP_ONLY_CONVERTED &&
            rp_type_is_float(it->type))
            self.common = RP_MIN(RP_MIN(it->type, RP_F32), self.common ? self.common : RP_F32);
    }
    self.unit = self.common == RP_BYTES ? 0 : rp_unit_of(is_wide ? RP_F64 : RP_F32);
    self.result = rp_strided_merged(&whole);
    rp_exam_add(exam, visit, &self, sizeof self, rp_strided_count(&whole), RP_ELEMENT_COST,
                RP_ELEMENTS_BUDGET);
    return true;
}

bool rp_exam_add_copy(rp_exam *exam, const rp_strided *from, const rp_strided *to)
{
    return add(exam, (elementwise){rp_formula_named("copy"), {*from}, *to, .count = 1});
}

static rp_strided number_of(rp_arena *arena, rp_type type, const void *value)
{
    return (rp_strided){rp_copy(arena, value, sizeof(uint64_t)), .type = type};
}

/* A tensor, the `place`th of a list of tensors or numbers, or a number. */
static rp_strided find_operand(const rp_exam *exam, const char *names, uint64_t place,
                               bool *out_is_argument)
{
    RP_SCRATCH(scratch);
    rp_strings each = rp_split(scratch, names, "|");
    RP_EACH (name, each) {
        rp_strided found = rp_exam_input(
            exam, place == RP_NONE ? *name
                                   : rp_format(scratch, "%s[%zu]|%s", *name, (size_t)place, *name));
        const rp_attribute *it = rp_exam_argument(exam, *name);
        size_t count = it ? it->reals.count + it->integers.count : 0, at = count == 1 ? 0 : place;
        *out_is_argument = !rp_strided_is_real(&found) && at < count;
        if (*out_is_argument)
            return it->reals.count ? number_of(exam->arena, RP_F64, it->reals.items + at)
                                   : number_of(exam->arena, RP_I64, it->integers.items + at);
        if (found.data) return found;
    }
    return (rp_strided){0};
}

static bool add_formula(rp_exam *exam, const rp_formula *formula, rp_strided result, uint64_t place)
{
    RP_SCRATCH(scratch);
    elementwise self = {formula, .result = result};
    rp_strings operands = rp_split(scratch, formula->operands, " ");
    RP_EACH (operand, operands) {
        rp_strings parts = rp_split(scratch, *operand, "=");
        rp_strided found = find_operand(exam, parts.items[0], place, &self.is_argument[self.count]);
        if (!found.data && parts.count > 1)
            found = number_of(exam->arena, RP_F64, &(double){strtod(parts.items[1], NULL)});
        self.operands[self.count++] = found;
    }
    return add(exam, self);
}

/* An overload that takes more than the formula does computes something else. */
static bool takes(rp_arena *arena, const rp_formula *formula, const char *name)
{
    rp_strings known = rp_split(arena, formula->operands, " |=");
    return rp_same_text(name, "non_blocking") ||
           rp_strings_find(known, rp_copy(arena, name, strcspn(name, "["))) < known.count;
}

static const char *plain_name(const char *name)
{
    return rp_starts_with(name, EACH_TENSOR) ? name + strlen(EACH_TENSOR) : name;
}

static bool plan(rp_exam *exam)
{
    RP_SCRATCH(scratch);
    const char *name = plain_name(exam->name);
    bool of_lists = name != exam->name;
    RP_EACH (argument, exam->call->arguments)
        if (argument->text) name = rp_format(scratch, "%s:%s", name, argument->text);
    const rp_formula *formula = rp_formula_named(name);
    if (!formula) return false;
    RP_EACH (argument, exam->call->arguments)
        if (!argument->text && !takes(scratch, formula, argument->name)) return false;
    RP_EACH (input, exam->call->inputs)
        if (!takes(scratch, formula, input->name)) return false;
    if (!of_lists) return add_formula(exam, formula, rp_exam_output(exam, "result"), RP_NONE);
    for (size_t i = 0; i < exam->call->outputs.count; i++)
        if (!add_formula(exam, formula, exam->outputs[i], i)) return false;
    return true;
}

static bool knows(const char *name)
{
    return rp_formula_named(plain_name(name));
}

const rp_call_oracle rp_oracle_of_elementwise = {"elementwise operator", knows, .plan = plan};
