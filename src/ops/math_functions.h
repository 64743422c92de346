/* The math functions that operators test: their bounds, their true values and their kernels. */
#ifndef RP_OPS_MATH_FUNCTIONS_H
#define RP_OPS_MATH_FUNCTIONS_H

#include "ops/device.h"
#include "target/host/math.h"

#define RP_MATH_TYPES "f16 f32 f64"
enum { RP_MATH_MOST_ARGUMENTS = 3 };

/* One function in one type. */
typedef struct {
    const char *name;
    int code; /* in kernels/ops/math_list.h */
    unsigned arity;
    rp_type type;
    uint64_t ulp; /* its bound */
    const rp_math_function *exact;
} rp_math_case;

/* The type is one of RP_MATH_TYPES. */
rp_error *rp_math_case_find(const char *name, rp_type type, rp_math_case *out_case);

/* The nearest value of the type to the true result, ties to even. The arguments are of that type.
 * Thread-safe. */
double rp_math_truth(const rp_math_case *what, const double *x);

/* How far the true result moves if each argument is off by as much as its error. */
double rp_math_sway(const rp_math_case *what, const double *x, const double *errors);

rp_error *rp_math_compile(rp_op_call *call, const rp_math_case *what, rp_op_module **out_module);

#endif
