/* The last word on the outputs that a trial could not judge alone: those that vary, and those that
 * need their noise measured on `ref`. The trial hands back their runs, after its golden. */
#ifndef RP_ENGINE_REVIEW_H
#define RP_ENGINE_REVIEW_H

#include "engine/case.h"
#include "result/result.h"

/* Has `ref` measure a case's noise. Gives what it handed back; or NULL, and why. */
typedef rp_error *rp_noise_measurer(void *context, const rp_case *question, rp_archive **out_answer,
                                    const char **out_why_not);

/* Gives the result its verdict, and the trial archive's golden the variations that were measured.
 * `out_judged` is the case with the bounds that were measured. */
rp_error *rp_review(const rp_case *it, rp_archive *trial_archive, rp_result *result,
                    rp_noise_measurer *measure, void *context, const rp_case **out_judged);

#endif
