/* The math functions that operators test: their bounds, their true values and their kernels. */
#ifndef RP_OPS_MATH_FUNCTIONS_H
#define RP_OPS_MATH_FUNCTIONS_H

#include "kernels/ops/math_list.h"
#include "ops/device.h"
#include "target/host/math/math.h"

#define RP_MATH_NAME(name, ...) " " #name
#define RP_MATH_NAMES RP_MATH_LIST(RP_MATH_NAME)
#define RP_MATH_TYPES "f16 f32 f64"
#define RP_MATH_TYPE(index) ((const rp_type[]){RP_F16, RP_F32, RP_F64}[index])
enum { RP_MATH_MOST_ARGUMENTS = 3 };

/* One function in one type. */
typedef struct {
    const char *name;
    int code; /* in kernels/ops/math_list.h */
    unsigned arity;
    rp_type type;
    uint64_t ulp; /* its bound */
    int parity;   /* -1 if f(-x) is -f(x), 1 if it is f(x), else 0 */
    const rp_math_function *exact;
} rp_math_case;

/* The type is one of RP_MATH_TYPES. */
rp_error *rp_math_case_find(const char *name, rp_type type, rp_math_case *out_case);

/* The nearest value of the type to the true result, ties to even. The arguments are of that type.
 * Thread-safe. */
double rp_math_truth(const rp_math_case *what, const double *x);

/* Near the zeros of lgamma on the negative axis, large terms cancel, and no library is within a few
 * last places of the result. There this is a last place of those terms; elsewhere it is 0. */
double rp_math_coarser_unit(const rp_math_case *what, const double *x, double truth);

/* How far the true result moves if each argument is off by as much as its error. */
double rp_math_carried_error(const rp_math_case *what, const double *x, const double *errors);

rp_error *rp_math_compile(rp_op_call *call, const rp_math_case *what);

#endif
