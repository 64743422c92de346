/* What the tensor operators' shape rules share. */
#ifndef RP_OPS_TENSORS_SHAPES_H
#define RP_OPS_TENSORS_SHAPES_H

#include "kernels/ops/tensor_arguments.h"
#include "ops/op.h"

#define RP_REAL_TYPES "f16 bf16 f32 f64"
#define RP_SUM_TYPES RP_REAL_TYPES " i32 u32 i64 u64"
#define RP_INDEX_TYPES "i32 i64"

/* A set of axes, a bit for each. */
typedef uint64_t rp_axes;

static inline rp_axes rp_axes_between(size_t first, size_t end)
{
    return (1ULL << end) - (1ULL << first);
}

/* An axis of `x`, which counts from the end if it is negative. */
rp_error *rp_axis_resolve(const rp_operand *x, int64_t axis, size_t *out_axis);
/* The same for a list, in which none may come twice. `out_order` may be NULL. */
rp_error *rp_axes_resolve(const rp_operand *x, const int64_t *axes, size_t count, size_t *out_order,
                          rp_axes *out_set);

/* NumPy's broadcasting. */
rp_error *rp_shape_broadcast(rp_arena *arena, const rp_operand *a, const rp_operand *b,
                             rp_shape *out_shape);
/* With those axes of length 1, or else gone. */
rp_shape rp_shape_reduce(rp_arena *arena, rp_shape shape, rp_axes axes, bool keep);
/* The product of the lengths of those axes. */
uint64_t rp_shape_count(rp_shape shape, rp_axes axes);
rp_slabs rp_shape_slabs(rp_shape shape, size_t axis);

/* In `run` and `oracle`: the values of an input of RP_INDEX_TYPES, until the step ends. */
rp_error *rp_indices_read(rp_op_call *call, const rp_operand *input, int64_t **out_values);
/* A value that only the run could find wrong is an error of the case, not of its file. */
rp_error *rp_found_late(rp_error *error, const rp_operand *input);

#endif
