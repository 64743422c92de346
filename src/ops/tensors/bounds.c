#include "ops/tensors/bounds.h"

#include "base/parallel.h"
#include "base/rounding.h"
#include "tensor/bits.h"

#include <float.h>

static rp_type accumulator_of(const rp_operand *x)
{
    return x->view.type == RP_F64 ? RP_F64 : RP_F32;
}

double rp_roundings(const rp_operand *x, uint64_t count)
{
    double linear = (double)count * rp_type_epsilon(accumulator_of(x)) / 2;
    return linear / (1 - linear);
}

double rp_underflow(const rp_operand *x)
{
    return rp_type_spacing(accumulator_of(x), 0);
}

bool rp_may_overflow(const rp_operand *x, long double magnitude)
{
    return magnitude > (x->view.type == RP_F64 ? DBL_MAX : FLT_MAX);
}

uint64_t rp_sum_depth(uint64_t terms)
{
    if (!terms) return 0;
    uint64_t depth = 0;
    for (uint64_t rest = terms - 1; rest; rest /= RP_FAN_IN)
        depth += RP_FAN_IN - 1;
    return RP_MIN(depth, terms - 1);
}

void rp_sum_add(rp_sum *sum, long double term, long double error)
{
    long double next = sum->rounded + term, taken = next - sum->rounded;
    if (isfinite(next)) sum->lost += (sum->rounded - (next - taken)) + (term - taken);
    sum->rounded = next;
    if (isfinite(term) || isinf(error)) {
        sum->mass += fabsl(term) + error;
        sum->carried += error;
    }
}

long double rp_sum_value(const rp_sum *sum)
{
    return sum->rounded + sum->lost;
}

double rp_sum_error(const rp_sum *sum, const rp_operand *x, uint64_t roundings)
{
    long double rounding = rp_roundings(x, roundings) * sum->mass;
    return rp_may_overflow(x, sum->mass + rounding) ? INFINITY : (double)(sum->carried + rounding);
}

long double rp_product_error(long double a, long double a_error, long double b, long double b_error)
{
    if (!isfinite(a * b)) return isinf(a_error + b_error) ? INFINITY : 0;
    /* A factor that is exactly 0 passes on no error, even an infinite one. */
    return fmaxl(a_error * fabsl(b), 0) + fmaxl(b_error * (fabsl(a) + a_error), 0);
}

void rp_tensor_store(const rp_operand *y, uint64_t index, long double value, double error)
{
    /* Halfway from the largest number to the next power of two. */
    long double step = rp_type_spacing(y->view.type, INFINITY);
    long double limit = 2 * step / rp_type_epsilon(y->view.type) - step / 2;
    if (fabsl(fabsl(value) - limit) < error) error = INFINITY;
    rp_oracle_store(y, index, value, error);
}

void rp_tensor_move(const rp_operand *x, uint64_t from, const rp_operand *y, uint64_t to)
{
    size_t size = rp_type_size(x->view.type);
    memmove((char *)y->data + to * size, (const char *)x->data + from * size, size);
    if (y->error) y->error[to] = x->error[from];
}

rp_error *rp_bound_as_inputs(rp_op_call *call)
{
    rp_operand *y = call->out.items;
    RP_EACH (input, call->in) {
        if (!input->error) continue;
        if (rp_type_size(y->view.type) > 1) return rp_oracle_bound_each(y);
        /* Only kernels compute 8-bit floats, and theirs is the default rule. */
        y->rule = (rp_rule){.kind = RP_RULE_ULP, .ulp = 1};
    }
    return NULL;
}

uint64_t rp_integer_load(const rp_operand *x, uint64_t index)
{
    size_t size = rp_type_size(x->view.type);
    uint64_t bits = rp_load_bits(x->data, size, index);
    return rp_type_is_signed_integer(x->view.type) ? (uint64_t)rp_sign_extend(bits, size) : bits;
}

void rp_integer_store(const rp_operand *y, uint64_t index, uint64_t value)
{
    rp_store_bits(y->data, rp_type_size(y->view.type), index, value);
}

uint64_t rp_integer_divide(rp_type type, uint64_t a, uint64_t b)
{
    if (!b) return 0;
    if (!rp_type_is_signed_integer(type)) return a / b;
    return (int64_t)b == -1 ? -a : (uint64_t)((int64_t)a / (int64_t)b);
}

uint64_t rp_index_along(rp_shape shape, rp_axes axes, uint64_t index)
{
    uint64_t flat = 0, stride = 1;
    for (size_t axis = shape.count; axis-- && index; stride *= shape.items[axis]) {
        if (!(axes >> axis & 1)) continue;
        flat += index % shape.items[axis] * stride;
        index /= shape.items[axis];
    }
    return flat;
}

uint64_t rp_index_broadcast(rp_shape part, rp_shape whole, uint64_t index)
{
    uint64_t flat = 0, stride = 1;
    for (size_t back = 1; back <= part.count; back++) {
        uint64_t own = part.items[part.count - back], length = whole.items[whole.count - back];
        if (own > 1) flat += index % length * stride;
        index /= length;
        stride *= own;
    }
    return flat;
}

typedef struct {
    const rp_op_call *call;
    uint64_t count, a_task;
    void (*visit)(const rp_op_call *call, uint64_t index);
} walk;

static rp_error *visit_some(void *context, size_t task)
{
    const walk *self = context;
    for (uint64_t i = task * self->a_task; i < RP_MIN((task + 1) * self->a_task, self->count); i++)
        self->visit(self->call, i);
    rp_op_still_working(self->call);
    return NULL;
}

rp_error *rp_oracle_each(const rp_op_call *call, uint64_t count, uint64_t cost,
                         void (*visit)(const rp_op_call *call, uint64_t index))
{
    enum { TERMS_A_TASK = 1 << 14 };
    walk self = {call, count, TERMS_A_TASK / RP_MAX(cost, 1) + 1, visit};
    return rp_parallel_for(rp_divide_up(count, self.a_task), visit_some, &self);
}
