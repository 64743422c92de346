/* The step that a search ends on, and running it alone. */
#ifndef RP_BISECT_STEP_SUSPECT_H
#define RP_BISECT_STEP_SUSPECT_H

#include "bisect/step/experiment.h"
#include "bisect/step/flow.h"

/* Runs of a step that varies: enough to see both of two equally likely results. */
enum { RP_RUNS_TO_VARY = 8 };

typedef struct {
    uint64_t first, end; /* one step, unless an edit replaced or removed some */
    bool wrong;          /* else it only changed */
    bool varies, slow;
    bool confirmed; /* by a run with nothing watching */

    bool isolated;                   /* the rest is known */
    rp_snapshot inputs;              /* good ones */
    rp_expectations outputs;         /* of the buffers that it writes */
    const rp_run_config *known_good; /* that gave the inputs and the outputs, or NULL */
    const rp_golden *good;           /* its run */
    rp_observation alone;            /* the subject's, from those inputs */
} rp_suspect;

rp_experiment rp_suspect_experiment(const rp_suspect *suspect);
/* Sets `alone`, with what the step leaves in the buffers of its outputs. */
rp_error *rp_suspect_run_alone(rp_step_search *search, rp_suspect *suspect);

/* Takes inputs and results from the steps of `known_good` from `first` up to `end`. With `exact`,
 * any other bit fails. */
rp_error *rp_isolate_by_values(rp_step_search *search, const rp_run_config *known_good,
                               uint64_t first, uint64_t end, bool exact, rp_suspect *suspect);

/* For a step that breaks no usual rule, and yet makes later outputs fail. */
rp_error *rp_suspect_tighten(rp_step_search *search, rp_suspect *suspect);

/* Fills the search's `candidates`. */
void rp_list_candidates(rp_step_search *search);

/* Sets `*out_fails`. */
typedef rp_error *rp_place_test(void *context, size_t place, bool *out_fails);
/* The place that fails, after one that passes, given that `passing` and `failing` are such. */
rp_error *rp_binary_search(size_t passing, size_t failing, rp_place_test *test, void *context,
                           size_t *out_place);

#endif
