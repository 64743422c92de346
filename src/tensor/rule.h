/* How near to the expected data an output must be. */
#ifndef RP_TENSOR_RULE_H
#define RP_TENSOR_RULE_H

#include "tensor/type.h"

typedef enum {
    RP_RULE_DEFAULT,
    RP_RULE_EXACT,
    RP_RULE_ULP,
    RP_RULE_NEAR, /* |actual - expected| <= atol + rtol * |expected| */
    RP_RULE_RMS,  /* rms(actual - expected) <= rms * max|expected| */
} rp_rule_kind;

typedef struct {
    rp_rule_kind kind;
    uint64_t ulp;
    double atol, rtol, rms;
    rp_bytes unknown;
} rp_rule;

/* What rules need to know of the whole of the expected data, over its finite elements. */
typedef struct {
    double rms, peak;
} rp_scale;

/* "exact", "2 ULP", "atol 0.001, rtol 0.01", "RMS 1e-05", "the default tolerance" */
const char *rp_rule_text(rp_arena *arena, const rp_rule *rule);

#endif
