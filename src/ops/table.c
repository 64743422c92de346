/* Every operator, and every grammar of tokens. */
#include "ops/grammar.h"
#include "ops/op.h"

// clang-format off
/* X(name) is rp_op_name. */
#define OPERATORS(X) \
    X(math) \
    X(math_sweep) \
    X(gemm) \
    X(matmul) \
    X(fft) \
    X(spmv) \
    X(add) \
    X(sub) \
    X(mul) \
    X(div) \
    X(relu) \
    X(sigmoid) \
    X(reduce_sum) \
    X(reduce_mean) \
    X(reduce_max) \
    X(softmax) \
    X(layer_normalization) \
    X(transpose) \
    X(gather) \
    X(cumsum) \
    X(conv) \
    /* the end */

/* X(name) is rp_grammar_name. */
#define GRAMMARS(X) \
    X(math) \
    X(gemm) \
    X(fft) \
    X(spmv) \
    /* the end */

#define DECLARE_OPERATOR(name) extern const rp_op rp_op_##name;
#define DECLARE_GRAMMAR(name) extern const rp_grammar rp_grammar_##name;
#define OPERATOR(name) &rp_op_##name,
#define GRAMMAR(name) &rp_grammar_##name,

OPERATORS(DECLARE_OPERATOR)
GRAMMARS(DECLARE_GRAMMAR)

const rp_op *const rp_op_table[] = {OPERATORS(OPERATOR) NULL};
const rp_grammar *const rp_grammar_table[] = {GRAMMARS(GRAMMAR) NULL};
// clang-format on
