/* The last word on the outputs that a trial could not judge alone: those that vary, and those that
 * need their noise measured on `ref`. The trial hands back their runs, after its golden. */
#ifndef RP_ENGINE_REVIEW_H
#define RP_ENGINE_REVIEW_H

#include "engine/case.h"
#include "judge/output_checks.h"

typedef struct rp_review rp_review;

/* Judges what varies. The trial archive's golden gets the variations that were measured. */
rp_error *rp_review_begin(const rp_case *it, rp_archive *trial_archive, rp_result *result,
                          rp_review **out_review);

/* The next case for `ref` to measure the noise of, or NULL if there is no more. */
rp_error *rp_review_next_question(rp_review *review, const rp_case **out_question);
/* What `ref` handed back for it; or NULL, and why. */
void rp_review_answer(rp_review *review, rp_archive *trial_archive, const char *why_not);

/* Judges the rest, and gives the result its verdict. `out_judged` is the case with the bounds that
 * were measured. */
rp_error *rp_review_end(rp_review *review, const rp_case **out_judged);

#endif
