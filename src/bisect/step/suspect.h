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

    bool isolated;    /* the rest is known */
    rp_state inputs;  /* good ones */
    rp_checks checks; /* of the buffers that it writes */
    const rp_runner *oracle;
    const rp_golden *good; /* the oracle's run, where there is one */
    rp_observation alone;  /* the subject's, from those inputs */
} rp_suspect;

rp_experiment rp_suspect_experiment(const rp_suspect *suspect);
/* Sets `alone`, with what the step leaves in the buffers of its checks. */
rp_error *rp_suspect_run_alone(rp_lab *lab, rp_suspect *suspect);

/* Takes inputs and results from an oracle. With `exact`, any other bit fails its checks. */
rp_error *rp_isolate_by_oracle(rp_lab *lab, const rp_runner *oracle, rp_cut from, rp_cut to,
                               bool exact, rp_suspect *suspect);

/* For a step that breaks no usual rule, and yet ruins what follows. */
rp_error *rp_suspect_tighten(rp_lab *lab, rp_suspect *suspect);

/* Where good values may come from, best first. They live in the lab's arena. */
typedef RP_LIST(rp_runner) rp_runners;
rp_runners rp_oracle_candidates(rp_lab *lab);

/* Sets `*out_fails`. */
typedef rp_error *rp_probe(void *context, size_t place, bool *out_fails);
/* The place that fails, after one that passes, given that `passing` and `failing` are such. */
rp_error *rp_halve(size_t passing, size_t failing, rp_probe *probe, void *context,
                   size_t *out_place);

#endif
