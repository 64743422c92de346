/* Where in a run which pages are compared, and the table of them on the target. */
#ifndef RP_SOAK_CHECKS_H
#define RP_SOAK_CHECKS_H

#include "result/soak.h"
#include "soak/survey.h"

typedef enum {
    RP_CHECK_WRITES,  /* what a step has written; only a traced run has these */
    RP_CHECK_OUTPUTS, /* those that are taken after a step */
    RP_CHECK_END,     /* all that the run has written */
    RP_CHECK_KINDS
} rp_check_kind;

typedef struct rp_checks rp_checks;

/* Every buffer of the run must exist, and stay where it is. */
rp_error *rp_checks_new(rp_arena *arena, const rp_build *build, const rp_run *run,
                        const rp_write_survey *survey, rp_checks **out_checks);

/* Queues one. With `learns`, it takes the pages as they are for the right ones. The end's `step` is
 * the last. */
rp_error *rp_checks_queue(rp_checks *checks, uint64_t run, uint64_t step, rp_check_kind kind,
                          bool learns);

bool rp_checks_has_outputs(const rp_checks *checks, uint64_t step);

/* Whether one has failed. It does not wait, so it knows only of those that the target has come to.
 */
bool rp_checks_have_failed(const rp_checks *checks);

typedef struct {
    uint64_t run, step;
    rp_check_kind kind;
    uint64_t latest_step; /* that can have gone wrong first */
    rp_evidence evidence;
    const uint8_t *kept_bytes;
} rp_failed_check;

/* Once the target is idle: gives the first that failed, and makes room for another. */
rp_error *rp_checks_take_failure(rp_arena *arena, rp_checks *checks, rp_failed_check *out_failure);

/* Once a right run has come to the same place and stopped: adds the bits that differ. */
rp_error *rp_checks_find_bits(rp_arena *arena, const rp_checks *checks,
                              const rp_failed_check *failure, rp_wrong_run *wrong);

#endif
