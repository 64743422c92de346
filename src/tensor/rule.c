#include "tensor/rule.h"

#include "tensor/element.h"

#include <inttypes.h>

const char *rp_rule_text(rp_arena *arena, const rp_rule *rule)
{
    switch (rule->kind) {
    case RP_RULE_EXACT: return "exact";
    case RP_RULE_ULP: return rp_format(arena, "%" PRIu64 " ULP", rule->ulp);
    case RP_RULE_NEAR:
        return rp_format(arena, "atol %s, rtol %s", rp_element_text(arena, RP_F64, &rule->atol),
                         rp_element_text(arena, RP_F64, &rule->rtol));
    case RP_RULE_RMS: return rp_format(arena, "RMS %s", rp_element_text(arena, RP_F64, &rule->rms));
    default: return "the default tolerance";
    }
}
