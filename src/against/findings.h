/* What a comparison has found so far, and the result that it comes to. */
#ifndef RP_AGAINST_FINDINGS_H
#define RP_AGAINST_FINDINGS_H

#include "against/host.h"
#include "result/result.h"

typedef struct {
    const char *reason; /* NULL if there is no fault; further lines are its details */
    uint64_t action;    /* the subject's, or RP_NONE */
    rp_output_result *tensor;
    double error, ratio;
    bool may_follow_flip; /* it is none if the host has read another choice */
} rp_fault;

/* What became of one of the subject's actions. */
typedef struct {
    bool compared; /* by itself, or in a stage with others */
    bool changed;  /* harmlessly */
    bool drifted;  /* in the recorded runs, its results may differ for harmless reasons */
    double error, ratio, allowance_used;
} rp_action_outcome;

/* Something that several actions have in common, and the text of the first. */
typedef struct {
    uint64_t count, action;
    const char *text;
} rp_remark;

typedef struct {
    rp_arena *arena; /* the result's */
    const rp_stages *stages;
    rp_action_outcome *outcomes;
    rp_fault fault;
    rp_remark uncovered, mended, flipped;
    uint64_t stopped_at; /* the stage from which the runs do not align, or RP_NONE */
} rp_findings;

rp_findings rp_findings_new(rp_arena *arena, const rp_stages *stages);

/* "<the action>: <text>" */
const char *rp_about_action(const rp_findings *findings, uint64_t action, const char *text);
void rp_remark_add(const rp_findings *findings, rp_remark *remark, uint64_t action,
                   const char *text);
/* It counts only if the action reaches an output. */
void rp_findings_not_covered(rp_findings *findings, uint64_t action, const char *why);
/* Blames an action for a tensor that is too far. See rp_distance_survey. */
rp_fault rp_fault_of(const rp_findings *findings, uint64_t action, const char *reason,
                     const rp_distance *distance, bool exactly);

void rp_findings_conclude(rp_findings *self, const rp_host_view *host, rp_result *result);

#endif
