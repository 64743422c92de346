/* The arguments of the kernels in tensors.hip. Compiled both as C and as device code. */
#ifndef RP_KERNELS_OPS_TENSOR_ARGUMENTS_H
#define RP_KERNELS_OPS_TENSOR_ARGUMENTS_H

typedef unsigned long long rp_count;

enum {
    RP_LAYOUT_RANK = 32,
    RP_FAN_IN = 16, /* the most that is added in a row; the error bounds rest on it */
    RP_CONV_RANK = 3,
};

/* The type is an argument, so that types with the same arithmetic share one compilation. */
typedef struct {
    void *data; /* null for an operand that was left out */
    unsigned size;
    unsigned short is_signed, is_brain;
} rp_elements;

/* Takes a row-major index over `lengths` to an offset, in elements. */
typedef struct {
    rp_count rank, lengths[RP_LAYOUT_RANK], strides[RP_LAYOUT_RANK];
} rp_tensor_layout;

/* A tensor as `count` rows of `length` terms. */
typedef struct {
    rp_count count, length;
    rp_tensor_layout starts, terms;
} rp_rows;

enum { RP_ADD, RP_SUBTRACT, RP_MULTIPLY, RP_DIVIDE };
enum { RP_RELU, RP_SIGMOID };
/* The last two sum a function of each term's distance from its row's centre. */
enum { RP_FOLD_SUM, RP_FOLD_MAX, RP_FOLD_EXPONENTIALS, RP_FOLD_SQUARES };

/* A tensor as [outer, length, inner]. */
typedef struct {
    rp_count outer, length, inner;
} rp_slabs;

typedef struct {
    long long input, output, taps, stride, dilation, pad;
} rp_conv_axis;

/* Fewer dimensions are given leading axes of length 1. */
typedef struct {
    rp_count channels, filters, groups;
    rp_conv_axis axes[RP_CONV_RANK];
} rp_convolution;

#endif
