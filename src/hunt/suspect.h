/* A kernel that has failed, on its way to being a find. */
#ifndef RP_HUNT_SUSPECT_H
#define RP_HUNT_SUSPECT_H

#include "hunt/batch.h"

typedef struct {
    rp_arena *arena; /* that has it and all its parts */
    rp_gen_kernel kernel;
    rp_observation seen;
    uint64_t seed, number;    /* that it was drawn from */
    const char *goes_away_at; /* a compiler's flag; NULL if none helps, or before they are tried */
} rp_suspect;

rp_suspect *rp_suspect_new(const rp_gen_kernel *kernel, rp_observation seen, uint64_t seed,
                           uint64_t number);

/* Whether it has its symptom again, with no other kernel beside it. */
bool rp_suspect_repeats(rp_tester *tester, rp_suspect *suspect);
/* Until no smaller kernel has the symptom, or Ctrl-C. */
void rp_suspect_reduce(rp_tester *tester, rp_suspect *suspect);
/* This comes after all changes to its code, which may fail on other inputs than before. */
void rp_suspect_reduce_inputs(rp_tester *tester, rp_suspect *suspect);
void rp_suspect_try_levels(rp_tester *tester, rp_suspect *suspect);

/* Writes it as FOLDER/program.yaml, with a comment on where it came from. */
rp_error *rp_suspect_write(const rp_suspect *suspect, const char *name, const char *folder);

#endif
