/* What one output is held to, and what its runs have shown so far. */
#ifndef RP_JUDGE_OUTPUT_CHECK_H
#define RP_JUDGE_OUTPUT_CHECK_H

#include "exec/poison.h"
#include "ops/math/sweep.h"
#include "result/output.h"

typedef struct rp_output_check rp_output_check;
struct rp_output_check {
    const rp_program *program;
    rp_output output;
    const rp_values *truth, *golden; /* either may be NULL */
    const char *why_no_truth, *why_no_noise;
    rp_bound *bound;                 /* or NULL */
    const rp_output_check *expected; /* while the truth is made, of the buffer that it expects */
    const rp_sweep *sweep;           /* if it is a sweep's table */
    const rp_op_split *split;        /* if an operator writes it in bricks */
    bool truth_read_unwritten;       /* which is why it has no truth */
    bool makes_truth;                /* this is `ref`, recording */
    bool poisoned;                   /* its buffer starts so */
    bool captured;                   /* its truth, if any, is only what an application once got */
    bool of_oracle;         /* only operators make it, so their oracle says what to expect */
    bool chained;           /* some operator of the program reads what a step wrote */
    bool follows_variation; /* a step before it is known to vary */
    rp_type seldom_type;    /* as rp_seldom_varying_types gives it */

    bool seen, all_nan;
    bool inferred;    /* the output has no type of its own, and was given one to be judged */
    bool fault_found; /* a probe found a fault, which no review can excuse */
    bool far;         /* some run was plainly unlike what is expected, whatever its rule says */
    bool moved;       /* some probe changed its bits */
    bool racy;        /* on `ref`, so did running again */
    rp_verdict verdict;
    rp_tally tally;
    rp_values first;
    const char *reason;
    rp_output_check *as_read;   /* that tally again, in the type in which the application read it */
    rp_survey *survey;          /* of a tally that fails */
    rp_bad_bricks bad_bricks;   /* likewise */
    rp_bad_brick *source_brick; /* likewise; or NULL */
    rp_sweep_row swept;         /* all of a sweep's rows, merged */
    rp_drift drift;
    rp_poisoned_elements maybe_unwritten;
    rp_criterion criterion; /* the last that was used, against these: */
    const rp_values *criterion_values;

    rp_runs kept;           /* for review; the verdict is provisional while there are any */
    rp_variation *measured; /* in today's runs, or NULL */
    const char *doubt;      /* why it cannot be the truth, or NULL */
    rp_runs reordered;      /* the runs in other orders that raised the doubt */
};

static inline bool rp_values_have_bytes(const rp_values *values)
{
    return values && !values->omitted;
}

/* What tolerances apply against: the truth, else the golden, else NULL. */
const rp_values *rp_output_check_expected(const rp_output_check *check);
/* Whether that is an answer worked out apart from any device. */
bool rp_output_check_has_reference(const rp_output_check *check);
/* Neither the user nor an operator has given it one. */
bool rp_output_check_has_default_rule(const rp_output_check *check);
/* Some step before it varies, or seldom does. */
bool rp_output_check_follows_variation(const rp_output_check *check);

/* Unless it has a verdict as bad already. */
void rp_output_check_raise(rp_output_check *check, rp_verdict verdict, const char *reason);
void rp_output_check_note_fault(rp_output_check *check, const char *reason);

/* An element of this output, as results show it. */
rp_bad_element *rp_bad_element_new(rp_arena *arena, rp_type type, const rp_difference *difference);

#endif
