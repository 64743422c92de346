/* All the outputs of a trial, each with what it is held to. */
#ifndef RP_JUDGE_OUTPUT_CHECKS_H
#define RP_JUDGE_OUTPUT_CHECKS_H

#include "judge/judge.h"
#include "result/result.h"

typedef struct {
    /* The program's outputs; then, while the truth is made, the buffers that they `expect`. */
    rp_output_check *items;
    size_t count, outputs;
    rp_output_check **by_time;
    rp_output_check **truth_source; /* of each output; NULL where the truth is given already */
} rp_output_checks;

/* Whose runs are judged. */
typedef enum { RP_AS_DEVICE, RP_AS_REF, RP_AS_REF_MAKING_TRUTH } rp_run_role;

rp_output_checks rp_output_checks_new(rp_arena *arena, const rp_recording *recording,
                                      const rp_golden *golden, rp_run_role role);

/* Marks the outputs that are taken after a step which varied in this golden's runs. */
void rp_output_checks_note_variation(rp_output_checks *checks, const rp_golden *golden);

/* After the last run: a result in doubt is `unchecked`, and its bytes are not kept. */
void rp_output_checks_settle(rp_arena *arena, rp_output_checks *checks);
/* After that, on `ref`. */
rp_truth rp_output_checks_truth(const rp_output_checks *checks, size_t output);

/* An entry of a result's outputs. It refers to what the judge allocated. */
rp_output_result rp_output_check_result(rp_arena *arena, const rp_output_check *check);
/* Lists the outputs that were reached, and gives the result the worst of their verdicts. */
void rp_output_checks_report(const rp_output_checks *checks, rp_result *result);
/* The verdict alone, for a result that lists every output already. */
void rp_output_checks_conclude(const rp_output_checks *checks, rp_result *result);

#endif
