/* What each elementwise operator computes. */
#ifndef RP_AUDIT_ORACLES_FORMULAS_H
#define RP_AUDIT_ORACLES_FORMULAS_H

#include "audit/estimate.h"

enum { RP_MOST_OPERANDS = 4 };

typedef struct {
    const char *names; /* with spaces between; a text argument follows a colon */
    /* With spaces between. Each is one or more names with '|' between, and perhaps "=DEFAULT". */
    const char *operands;
    /* `type` is the float that the operands became. */
    rp_estimate (*apply)(const rp_estimate *operands, rp_type type);
    enum {
        RP_COMPUTED_IN_F32, /* or in f64, for f64 */
        RP_ONLY_CONVERTED,  /* its operand is not rounded beforehand */
        RP_ONLY_OF_BOOL,
    } manner;
} rp_formula;

/* NULL if there is none. */
const rp_formula *rp_formula_named(const char *name);

#endif
