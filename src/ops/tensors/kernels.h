/* Running the kernels of kernels/ops/tensors.hip. */
#ifndef RP_OPS_TENSORS_KERNELS_H
#define RP_OPS_TENSORS_KERNELS_H

#include "base/rounding.h"
#include "ops/device.h"
#include "ops/tensors/shapes.h"

/* Every tensor operator's `prepare`: the module for the type of its first input. */
rp_error *rp_tensor_prepare(rp_op_call *call);

#define RP_TENSOR_OPERATOR(...) RP_OPERATOR(__VA_ARGS__), .prepare = rp_tensor_prepare

/* RP_TENSOR_LAUNCH(call, "kernel", threads, RP_ARGUMENT(…), RP_ELEMENTS(operand), …) */
#define RP_TENSOR_LAUNCH(call, kernel, threads, ...)                                               \
    RP_OP_LAUNCH(call, rp_op_spread(kernel, threads), __VA_ARGS__)
#define RP_ELEMENTS(operand)                                                                       \
    ((rp_bytes){(const uint8_t *)(rp_elements[]){rp_elements_of(operand)}, sizeof(rp_elements)})
/* The operand may be NULL. */
rp_elements rp_elements_of(const rp_operand *operand);
/* NULL if it was left out. */
rp_operand *rp_optional(rp_operands operands, size_t index);

/* Room on the target for partial results, in the type in which the kernels compute. */
rp_error *rp_tensor_workspace(rp_op_call *call, uint64_t count, rp_operand *out_workspace);

/* Appends an axis of `shape` as the innermost. */
void rp_layout_append(rp_tensor_layout *layout, rp_shape shape, size_t axis);
/* From an index in `whole` to one in `part`, which broadcasts to it. */
rp_tensor_layout rp_layout_broadcast(rp_shape part, rp_shape whole);

typedef struct {
    int kind; /* RP_FOLD_SUM, … */
    rp_axes axes;
    const rp_operand *centres; /* or NULL */
    bool mean;
} rp_fold;

/* Reduces the first input into `y`. */
rp_error *rp_tensor_fold(rp_op_call *call, rp_fold fold, const rp_operand *y);

static inline uint64_t rp_fan_parts(uint64_t length)
{
    return RP_MAX(rp_divide_up(length, RP_FAN_IN), 1);
}

#endif
