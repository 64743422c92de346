#include "audit/oracles/formulas.h"

#include "tensor/bits.h"

#define FORMULA(name, value)                                                                       \
    static rp_estimate name(const rp_estimate *x, rp_type type)                                    \
    {                                                                                              \
        (void)x, (void)type;                                                                       \
        return value;                                                                              \
    }
#define FUNCTION(name, image, slope)                                                               \
    static rp_estimate name(const rp_estimate *operands, rp_type type)                             \
    {                                                                                              \
        (void)type;                                                                                \
        double x = operands->value;                                                                \
        return rp_function_of(*operands, image, slope);                                            \
    }

static const rp_estimate ZERO = {0}, ONE = {.value = 1};

/* `taken` follows from comparing a and b, which a device may see in the other order. */
static rp_estimate if_sure(rp_estimate a, rp_estimate b, rp_estimate taken)
{
    double doubt = a.error + b.error;
    if (doubt > 0 && fabs(a.value - b.value) <= doubt) taken.error = INFINITY;
    return taken;
}
#define CHOOSE(a, relation, b, then, otherwise)                                                    \
    if_sure(a, b, (a).value relation(b).value ? (then) : (otherwise))

static rp_estimate larger(rp_estimate a, rp_estimate b)
{
    double value = isnan(a.value) || a.value > b.value ? a.value : b.value;
    return (rp_estimate){value, fmax(a.error, b.error), fmax(a.unit, b.unit)};
}

static rp_estimate smaller(rp_estimate a, rp_estimate b)
{
    return rp_negated(larger(rp_negated(a), rp_negated(b)));
}

static rp_estimate logistic(rp_estimate a)
{
    rp_estimate small = rp_exp(a.value < 0 ? a : rp_negated(a));
    rp_estimate it = rp_over(a.value < 0 ? small : ONE, rp_plus(ONE, small));
    it.error += FLT_MIN; /* where the other exponential overflows */
    return it;
}

static rp_estimate hyperbolic_tangent(rp_estimate a)
{
    double value = tanh(a.value);
    return rp_function_of(a, value, 1 - value * value);
}

static rp_estimate normal_density(rp_estimate a)
{
    return rp_scaled(rp_exp(rp_scaled(rp_times(a, a), -0.5)), M_2_SQRTPI * M_SQRT1_2 / 2);
}

static rp_estimate normal_below(rp_estimate a)
{
    rp_estimate z = rp_scaled(a, M_SQRT1_2);
    rp_estimate error_function =
        rp_function_of(z, erf(z.value), M_2_SQRTPI * exp(-z.value * z.value));
    return rp_scaled(rp_plus(ONE, error_function), 0.5);
}

static const double GELU_SLOPE = M_2_SQRTPI * M_SQRT1_2, GELU_CUBE = 0.044715;

static rp_estimate gelu_tangent(rp_estimate a)
{
    rp_estimate cube = rp_times(a, rp_times(a, a));
    return hyperbolic_tangent(rp_scaled(rp_plus(a, rp_scaled(cube, GELU_CUBE)), GELU_SLOPE));
}

static rp_estimate gelu_tanh_gradient(const rp_estimate *x, rp_type type)
{
    (void)type;
    rp_estimate t = gelu_tangent(x[1]), square = rp_times(x[1], x[1]);
    rp_estimate inner = rp_scaled(rp_plus(ONE, rp_scaled(square, 3 * GELU_CUBE)), GELU_SLOPE);
    rp_estimate through_tangent = rp_times(rp_times(x[1], rp_minus(ONE, rp_times(t, t))), inner);
    return rp_times(x[0], rp_scaled(rp_plus(rp_plus(ONE, t), through_tangent), 0.5));
}

static rp_estimate silu_gradient(const rp_estimate *x, rp_type type)
{
    (void)type;
    rp_estimate s = logistic(x[1]);
    return rp_times(rp_times(x[0], s), rp_plus(ONE, rp_times(x[1], rp_minus(ONE, s))));
}

/* Kernels start from whichever end is nearer. */
static rp_estimate interpolate(const rp_estimate *x, rp_type type)
{
    (void)type;
    rp_estimate way = rp_minus(x[1], x[0]), it = rp_plus(x[0], rp_times(x[2], way));
    if (fabs(x[2].value) >= 0.5) it.error += 2 * it.unit * fabs(way.value);
    return it;
}

static rp_estimate power(const rp_estimate *x, rp_type type)
{
    double base = x[0].value, exponent = x[1].value, value = pow(base, exponent);
    /* These are multiplied out in the tensor's type, in which the square may overflow. */
    if (rp_type_size(type) == 2 && (exponent == 3 || exponent == -2)) {
        rp_estimate square = rp_stored_in(type, rp_times(x[0], x[0]));
        if (square.value > rp_float_largest(type))
            return (rp_estimate){value, exponent == 3 ? 0 : value, square.unit};
        return exponent == 3 ? rp_times(square, x[0]) : rp_over(ONE, square);
    }
    rp_estimate it = rp_function_of(x[0], value, exponent * value / base);
    if (x[1].error > 0) it.error += 2 * x[1].error * fabs(value * log(fabs(base)));
    return it;
}

FORMULA(same, x[0])
FORMULA(zero, ZERO)
FORMULA(add, rp_plus(x[0], x[2].value == 1 ? x[1] : rp_times(x[1], x[2])))
FORMULA(subtract, rp_minus(x[0], x[2].value == 1 ? x[1] : rp_times(x[1], x[2])))
FORMULA(multiply, rp_times(x[0], x[1]))
FORMULA(multiply_three, rp_times(rp_times(x[0], x[1]), x[2]))
FORMULA(divide, rp_scaled(rp_over(x[0], x[1]), 1)) /* perhaps through a reciprocal */
FORMULA(add_product, rp_plus(x[0], rp_times(x[3], rp_times(x[1], x[2]))))
FORMULA(add_quotient, rp_plus(x[0], rp_times(x[3], rp_over(x[1], x[2]))))
FORMULA(negate, rp_negated(x[0]))
FORMULA(magnitude, x[0].value < 0 ? rp_negated(x[0]) : x[0])
FORMULA(reciprocal, rp_over(ONE, x[0]))
FORMULA(square_root, rp_sqrt(x[0]))
FORMULA(reciprocal_root, rp_rsqrt(x[0]))
FORMULA(exponential, rp_exp(x[0]))
FORMULA(logarithm, rp_log(x[0]))
FUNCTION(logarithm_of_one_more, log1p(x), 1 / (1 + x))
FUNCTION(sine, sin(x), 1)
FUNCTION(cosine, cos(x), 1)
FUNCTION(error_function, erf(x), M_2_SQRTPI)
FORMULA(tangent, hyperbolic_tangent(x[0]))
FORMULA(sigmoid, logistic(x[0]))
/* These two round each step to the tensor's type. */
FORMULA(tangent_gradient,
        rp_times(x[0], rp_stored_in(type, rp_minus(ONE, rp_stored_in(type, rp_times(x[1], x[1]))))))
FORMULA(sigmoid_gradient,
        rp_times(rp_stored_in(type, rp_times(x[0], rp_stored_in(type, rp_minus(ONE, x[1])))), x[1]))
FORMULA(silu, rp_times(x[0], logistic(x[0])))
FORMULA(gelu, rp_times(x[0], normal_below(x[0])))
FORMULA(gelu_tanh, rp_times(rp_scaled(x[0], 0.5), rp_plus(ONE, gelu_tangent(x[0]))))
FORMULA(gelu_gradient,
        rp_times(x[0], rp_plus(normal_below(x[1]), rp_times(x[1], normal_density(x[1])))))
FORMULA(relu, larger(x[0], ZERO))
FORMULA(relu_gradient, CHOOSE(x[1], <=, x[2], ZERO, x[0]))
FORMULA(leaky_relu, x[0].value > 0 ? x[0] : rp_times(x[0], x[1]))
FORMULA(leaky_relu_gradient, x[1].value > 0 ? x[0] : rp_times(x[0], x[2]))
FORMULA(maximum, larger(x[0], x[1]))
FORMULA(minimum, smaller(x[0], x[1]))
FORMULA(clamp, smaller(larger(x[0], x[1]), x[2]))
FORMULA(select_by, x[0].value != 0 ? x[1] : x[2])
FORMULA(equal, CHOOSE(x[0], ==, x[1], ONE, ZERO))
FORMULA(unequal, CHOOSE(x[0], !=, x[1], ONE, ZERO))
FORMULA(less, CHOOSE(x[0], <, x[1], ONE, ZERO))
FORMULA(at_most, CHOOSE(x[0], <=, x[1], ONE, ZERO))
FORMULA(both, rp_exactly(x[0].value != 0 && x[1].value != 0))
FORMULA(either, rp_exactly(x[0].value != 0 || x[1].value != 0))
FORMULA(contrary, rp_exactly(x[0].value == 0))

#define OTHER "other|scalar|scalars"

static const rp_formula FORMULAS[] = {
    {"copy", "src", same, RP_ONLY_CONVERTED},
    {"fill", "value", same, RP_ONLY_CONVERTED},
    {"zero", "", .apply = zero},
    {"add", "self " OTHER " alpha=1", .apply = add},
    {"sub", "self " OTHER " alpha=1", .apply = subtract},
    {"rsub", "other self alpha=1", .apply = subtract},
    {"mul", "self " OTHER, .apply = multiply},
    {"div", "self " OTHER, .apply = divide},
    {"addcmul", "self tensor1 tensor2 value|scalars=1", .apply = add_product},
    {"addcdiv", "self tensor1 tensor2 value|scalars=1", .apply = add_quotient},
    {"lerp", "self end|tensors1 weight|weights", .apply = interpolate},
    {"neg", "self", .apply = negate},
    {"abs", "self", .apply = magnitude},
    {"reciprocal", "self", .apply = reciprocal},
    {"sqrt", "self", .apply = square_root},
    {"rsqrt", "self", .apply = reciprocal_root},
    {"pow", "self exponent", .apply = power},
    {"exp", "self", .apply = exponential},
    {"log", "self", .apply = logarithm},
    {"log1p", "self", .apply = logarithm_of_one_more},
    {"sin", "self", .apply = sine},
    {"cos", "self", .apply = cosine},
    {"erf", "self", .apply = error_function},
    {"tanh", "self", .apply = tangent},
    {"tanh_backward", "grad_output output", .apply = tangent_gradient},
    {"sigmoid", "self", .apply = sigmoid},
    {"sigmoid_backward", "grad_output output", .apply = sigmoid_gradient},
    {"silu", "self", .apply = silu},
    {"silu_backward", "grad_output self", .apply = silu_gradient},
    {"gelu gelu:none", "self", .apply = gelu},
    {"gelu:tanh", "self", .apply = gelu_tanh},
    {"gelu_backward gelu_backward:none", "grad_output self", .apply = gelu_gradient},
    {"gelu_backward:tanh", "grad_output self", .apply = gelu_tanh_gradient},
    {"relu", "self", .apply = relu},
    {"threshold_backward", "grad_output self threshold", .apply = relu_gradient},
    {"leaky_relu", "self negative_slope", .apply = leaky_relu},
    {"leaky_relu_backward", "grad_output self negative_slope self_is_result",
     .apply = leaky_relu_gradient},
    {"native_dropout_backward", "grad_output mask scale", .apply = multiply_three},
    {"maximum clamp_min", "self min|" OTHER, .apply = maximum},
    {"minimum clamp_max", "self max|" OTHER, .apply = minimum},
    {"clamp hardtanh", "self min|min_val=-inf max|max_val=inf", .apply = clamp},
    {"where", "condition self other", .apply = select_by},
    {"masked_fill", "mask value self", .apply = select_by},
    {"eq", "self other", .apply = equal},
    {"ne", "self other", .apply = unequal},
    {"lt", "self other", .apply = less},
    {"le", "self other", .apply = at_most},
    {"gt", "other self", .apply = less},
    {"ge", "other self", .apply = at_most},
    {"bitwise_and logical_and", "self other", both, RP_ONLY_OF_BOOL},
    {"bitwise_or logical_or", "self other", either, RP_ONLY_OF_BOOL},
    {"bitwise_not logical_not", "self", contrary, RP_ONLY_OF_BOOL},
};

const rp_formula *rp_formula_named(const char *name)
{
    for (size_t i = 0; i < RP_COUNT(FORMULAS); i++)
        if (rp_is_listed(name, FORMULAS[i].names)) return &FORMULAS[i];
    return NULL;
}
