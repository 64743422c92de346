/* Verdicts, and the result of one case on one target: a JSON object, as
 * format/result.schema.json describes it. */
#ifndef RP_RESULT_RESULT_H
#define RP_RESULT_RESULT_H

#include "base/json.h"
#include "program/program.h"

/* Best first. */
typedef enum {
    RP_VERDICT_IDENTICAL,
    RP_VERDICT_CLOSE,
    RP_VERDICT_DRIFT,
    RP_VERDICT_UNCHECKED,
    RP_VERDICT_SKIPPED,
    RP_VERDICT_SLOWER,
    RP_VERDICT_UNSTABLE,
    RP_VERDICT_MISMATCH,
    RP_VERDICT_ERROR,
    RP_VERDICT_HANG,
    RP_VERDICT_CRASH,
    RP_VERDICT_INVALID,
    RP_VERDICT_COUNT
} rp_verdict;

const char *rp_verdict_name(rp_verdict verdict);

static inline bool rp_verdict_passes(rp_verdict verdict)
{
    return verdict <= RP_VERDICT_DRIFT;
}

static inline bool rp_verdict_fails(rp_verdict verdict)
{
    return verdict > RP_VERDICT_SKIPPED;
}

/* Every key that results always have, and no verdict yet. */
json_t *rp_result_new(void);

/* An unfinished `error`, in place of results that should be there and are not. */
json_t *rp_result_missing(const char *name, const char *reason);

/* "cuda:3 on n17", or "cpu on n17 (rank 2)"; also of an entry of a document's "devices". */
const char *rp_result_place(rp_arena *arena, const json_t *result);

/* Of a result, or of one of its outputs. One with no verdict is an error. */
rp_verdict rp_result_verdict(const json_t *result);

typedef struct {
    bool exact, strict, skip_broken;
} rp_policy;

/* "--exact" or "--strict", if that fails a result whose verdict does not; else NULL. */
const char *rp_result_objection(const json_t *result, rp_policy policy);

/* Sets the verdict and the reason, unless the result has a worse verdict already. Lines after the
 * reason's first become its details. */
void rp_result_raise(json_t *result, rp_verdict verdict, const char *reason);

/* The same with the verdict for an error, which is freed. NULL does nothing. */
void rp_result_fail(json_t *result, rp_error *error);

/* Names the step at fault, and its kernel. RP_NONE does nothing. */
void rp_result_set_step(json_t *result, const rp_program *program, uint64_t step);

#endif
