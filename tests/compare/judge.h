/* A whole comparison, as the engine makes it. */
#ifndef RP_TESTS_COMPARE_JUDGE_H
#define RP_TESTS_COMPARE_JUDGE_H

#include "compare/compare.h"
#include "compare/scale.h"

#define DEFAULT ((rp_rule){.kind = RP_RULE_DEFAULT})
#define EXACT ((rp_rule){.kind = RP_RULE_EXACT})
#define ULP(n) ((rp_rule){RP_RULE_ULP, .ulp = (n)})
#define NEAR(a, r) ((rp_rule){RP_RULE_NEAR, .atol = (a), .rtol = (r)})
#define RMS(x) ((rp_rule){RP_RULE_RMS, .rms = (x)})

static inline rp_criterion criterion_of(rp_type type, rp_rule rule, const void *expected,
                                        size_t count)
{
    rp_scale_sum sum = rp_scale_measure(type, expected, count);
    return (rp_criterion){type, rule, rp_scale_finish(&sum), .count = count};
}

static inline rp_tally judge(rp_type type, rp_rule rule, const void *expected, const void *actual,
                             size_t count)
{
    rp_criterion criterion = criterion_of(type, rule, expected, count);
    rp_tally tally = rp_compare(&criterion, expected, actual, count, 0);
    rp_tally_finish(&criterion, &tally);
    return tally;
}

#endif
