/* Every operator, and every grammar of tokens. */
#include "ops/grammar.h"
#include "ops/op.h"

extern const rp_op rp_op_math, rp_op_math_sweep, rp_op_gemm, rp_op_matmul, rp_op_fft, rp_op_spmv,
    rp_op_add, rp_op_sub, rp_op_mul, rp_op_div, rp_op_relu, rp_op_sigmoid, rp_op_reduce_sum,
    rp_op_reduce_mean, rp_op_reduce_max, rp_op_softmax, rp_op_layer_normalization, rp_op_transpose,
    rp_op_gather, rp_op_cumsum, rp_op_conv;

const rp_op *const rp_op_table[] = {
    &rp_op_math,
    &rp_op_math_sweep,
    &rp_op_gemm,
    &rp_op_matmul,
    &rp_op_fft,
    &rp_op_spmv,
    &rp_op_add,
    &rp_op_sub,
    &rp_op_mul,
    &rp_op_div,
    &rp_op_relu,
    &rp_op_sigmoid,
    &rp_op_reduce_sum,
    &rp_op_reduce_mean,
    &rp_op_reduce_max,
    &rp_op_softmax,
    &rp_op_layer_normalization,
    &rp_op_transpose,
    &rp_op_gather,
    &rp_op_cumsum,
    &rp_op_conv,
    NULL,
};

extern const rp_grammar rp_grammar_math, rp_grammar_gemm, rp_grammar_fft, rp_grammar_spmv;

const rp_grammar *const rp_grammar_table[] = {
    &rp_grammar_math, &rp_grammar_gemm, &rp_grammar_fft, &rp_grammar_spmv, NULL,
};
