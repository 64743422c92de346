/* Math: a math function of each element. */
#include "base/parallel.h"
#include "base/rounding.h"
#include "ops/device.h"
#include "ops/math/functions.h"
#include "ops/oracle.h"

#include <math.h>

static rp_error *check(rp_op_call *call)
{
    rp_math_case *what = call->plan = RP_NEW(call->arena, rp_math_case, 1);
    const rp_operand *x = call->in.items;
    RP_TRY(rp_operand_expect_type(x, RP_MATH_TYPES));
    RP_TRY(rp_math_case_find(rp_op_text(call, "function", NULL), x->view.type, what));
    if (call->in.count != what->arity)
        return rp_fail(RP_INVALID, "%s takes %u input%s, not %zu", what->name, what->arity,
                       what->arity == 1 ? "" : "s", call->in.count);
    RP_EACH (input, call->in)
        RP_TRY(rp_operand_expect(input, x->view.type, x->view.shape));
    call->algorithm = rp_format(call->arena, "%s %s", what->name, rp_type_name(x->view.type));
    return rp_operand_expect(call->out.items, x->view.type, x->view.shape);
}

static rp_error *prepare(rp_op_call *call)
{
    return rp_math_compile(call, call->plan);
}

static rp_error *run(rp_op_call *call)
{
    const rp_math_case *what = call->plan;
    const rp_operand *y = call->out.items;
    uint64_t x[RP_MATH_MOST_ARGUMENTS];
    for (size_t i = 0; i < RP_COUNT(x); i++)
        x[i] = call->in.items[i < call->in.count ? i : 0].address;
    return RP_OP_LAUNCH(call, rp_op_spread("math_each", y->count), RP_ARGUMENT(what->code),
                        RP_ARGUMENT(x[0]), RP_ARGUMENT(x[1]), RP_ARGUMENT(x[2]),
                        RP_ARGUMENT(y->address), RP_ARGUMENT(y->count));
}

enum { ELEMENTS_A_TASK = 4096 };

static rp_error *compute_some(void *context, size_t task)
{
    const rp_op_call *call = context;
    const rp_math_case *what = call->plan;
    const rp_operand *y = call->out.items;
    uint64_t end = RP_MIN((task + 1) * ELEMENTS_A_TASK, y->count);
    for (uint64_t i = task * ELEMENTS_A_TASK; i < end; i++) {
        double x[RP_MATH_MOST_ARGUMENTS] = {0}, errors[RP_MATH_MOST_ARGUMENTS] = {0};
        for (size_t k = 0; k < call->in.count; k++) {
            x[k] = rp_oracle_load(&call->in.items[k], i);
            errors[k] = rp_oracle_error(&call->in.items[k], i);
        }
        double value = rp_math_truth(what, x), error = 0;
        if (y->error) {
            error = rp_math_carried_error(what, x, errors);
            error += (double)what->ulp * fmax(rp_type_spacing(y->view.type, fabs(value) + error),
                                              rp_math_coarser_unit(what, x, value));
        }
        rp_oracle_store(y, i, value, error);
    }
    mpfr_free_cache2(MPFR_FREE_LOCAL_CACHE);
    return NULL;
}

static rp_error *oracle(rp_op_call *call)
{
    rp_operand *y = call->out.items;
    const rp_math_case *what = call->plan;
    y->rule = (rp_rule){.kind = RP_RULE_ULP, .ulp = what->ulp};
    RP_EACH (input, call->in)
        if (input->error || what->code == RP_MATH_lgamma) RP_TRY(rp_oracle_bound_each(y));
    return rp_parallel_for(rp_divide_up(y->count, ELEMENTS_A_TASK), compute_some, call);
}

const rp_op rp_op_math = {
    RP_OPERATOR("Math", 1, RP_MATH_MOST_ARGUMENTS, 1),
    .attributes = (const rp_op_attribute[]){{"function", RP_ATTRIBUTE_TEXT, true}, {0}},
    .in_place = true,
    .prepare = prepare,
};
